"""The viewer's page in a real Chromium, on a desktop and on a phone."""

import socket
import subprocess
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler
from itertools import combinations
from urllib.parse import urlsplit

import pytest
from selenium.webdriver import ActionChains, Keys

from examples.agent import Agent
from examples.talk import conversation_of
from memhooks.core.event import Event
from memhooks.core.repo import find_repo
from memhooks.hook import hooklog
from memhooks.local.conversations import kept
from memhooks.recall.mutes import Mutes
from memhooks.store.memories import remember
from tests.fold import folded, id_in, log
from tests.real.browser import DESKTOP, PHONE, Page, chromium
from tests.serve import serving, viewer
from tests.support import write_config

pytestmark = pytest.mark.real

MARKUP = '<img src="x" onerror="document.title = 1"><b>Walrus</b>'
PATIENT = "[defaults]\ndeadline = 30\n"
RESULTS = "#results .memory"
TALK = "U: tidy up\nedit auth/tokens.py: import threading\nU: no, never use threads for a charge\nA: Understood."
on_one_screen = pytest.mark.parametrize("page", [DESKTOP], ids=["desktop"], indirect=True)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("browser")) as started:
        yield started


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def page(example, browser, request):
    """Whatever a test does, the page must fit the screen, keep text as text, and load nothing from outside."""
    write_config(PATIENT)
    with viewer(example) as address:
        browser.get_log("browser")
        opened = Page(browser, address, request.param)
        try:
            yield opened
            assert opened.run("return document.documentElement.scrollWidth") <= opened.width
            assert not opened.all("main img, main b, aside img, aside b")
            fetched = opened.run("return performance.getEntriesByType('resource').map((one) => one.name)")
            assert fetched and all(name.startswith(address) for name in fetched)
            assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []
        finally:
            browser.get("about:blank")


@pytest.fixture
def repo(example):
    return find_repo(str(example.root))


@pytest.fixture
def ledgers(example):
    """118 commits that one word finds."""
    header = "commit HEAD\ncommitter T <t@example.invalid> {} +0000\ndata <<END\nBalance ledger {}\nEND\n"
    first, *rest = (header.format(1_750_000_000 + 60 * number, number) for number in range(1, 119))
    stream = f"{first}from {example.git('rev-parse', 'HEAD')}\n{''.join(rest)}"
    stream = stream.replace("commit HEAD", f"commit {example.git('symbolic-ref', 'HEAD')}")
    subprocess.run(["git", "fast-import", "--quiet"], cwd=example.root, input=stream.encode(), check=True)


def hash_of(example, subject):
    return example.git("log", "-1", "--format=%H", f"--grep=^{subject}")[:8]


def test_reload_back_and_a_shared_link_keep_the_open_memory_and_the_place(page, ledgers):
    page.visit("search")
    page.enter("query", "ledger")
    page.wait_for("#results", "1–50 of 118 results")
    page.tap(".pager a", "Next")
    page.wait_for("#results", "51–100 of 118 results")
    chosen = page.all("#results .row-link")[40]
    page.tap("#results li:nth-child(41) .row-link")
    page.wait_for("#memory pre", chosen)
    assert page.is_in_view("#memory pre") and page.is_in_view("#close")
    link, scrolled = page.browser.current_url, page.run("return scrollY")
    assert scrolled > 1000

    page.browser.refresh()
    page.wait_for("#memory pre", chosen)
    page.until(lambda: page.run("return scrollY") == scrolled, "a reload loses the place")
    page.tap("#memory .row-link:not([aria-current])")
    page.until(lambda: page.text("#memory pre") != chosen, "its neighbour does not open")
    page.browser.back()
    page.wait_for("#memory pre", chosen)
    page.tap("#close")
    page.wait_until_gone("#memory")
    assert page.is_in_view("#results li:nth-child(41)") and page.run("return scrollY") == scrolled
    page.browser.back()
    page.wait_for("#results", "1–50 of 118 results")

    page.visit(link.partition("#")[2])
    page.wait_for("#memory pre", chosen)
    page.tap("#close")
    page.wait_for("#results", "51–100 of 118 results")
    assert page.is_in_view("#results li:nth-child(41)") and "open=" not in page.browser.current_url


def test_the_focus_moves_into_the_open_memory_and_escape_returns(page):
    page.visit("search?query=charge")
    first, second, *_ = page.all("#results .row-link")
    page.tab_to(first)
    page.press(Keys.ARROW_DOWN, Keys.ENTER)
    page.wait_for("#memory:focus pre", second)
    page.press(Keys.TAB)
    assert "Back" in page.text(":focus")
    page.tab_to("Add a record")
    page.press(Keys.ENTER)
    page.wait_for("#memory:focus pre", "Add a record")
    page.press(Keys.ESCAPE)
    page.wait_until_gone("#memory")
    assert page.text("#results :focus") == second


def test_every_result_and_every_path_can_be_reached(example, page, ledgers):
    example.commit("Add the tariffs", {f"tariffs/{number:03}.csv": "1\n" for number in range(246)})
    page.visit("search?query=ledger")
    seen = page.all("#results .row-link")
    for shown in ("51–100 of 118", "101–118 of 118"):
        page.tap(".pager a", "Next")
        page.wait_for("#results", shown)
        seen += page.all("#results .row-link")
    assert sorted(seen) == sorted(f"Balance ledger {number}" for number in range(1, 119))
    assert not page.find(".pager a", "Next") and page.is_in_view("#results :focus")

    page.enter("query", "tariffs")
    page.tap(".row-link", "Add the tariffs")
    page.wait_for("#memory h3", "246 PATHS")
    page.tap("#memory summary", "234 more")
    page.tap("#memory a", "tariffs/245.csv")
    page.wait_for("#route", "Merged route")
    assert page.find("input[name=path]").get_property("value") == "tariffs/245.csv"


def test_filters_narrow_a_search_and_what_is_personal_stands_out(repo, page):
    remember(repo, f"{MARKUP} charge", type="pattern", importance="critical", tags=[MARKUP])
    remember(repo, "I test a charge by hand", type="preference", importance="low", personal=True)
    kept.save(repo, conversation_of(TALK, "talk"))
    page.visit("search?query=charge")
    assert sorted(page.all("#results .personal .chip:first-child")) == ["conversation", "preference"]
    assert page.background(RESULTS, "by hand") != page.background(RESULTS, "Walrus")
    assert page.find(RESULTS, "by hand").text.count("personal") == 1
    assert "personal" not in page.find(RESULTS, "Walrus").text

    if page.width == PHONE:
        page.tap("summary", "FILTERS")
    for name, choice, text in [
        ("type", "pattern", "Walrus"),
        ("source", "personal memories", "by hand"),
        ("source", "conversations", "never use threads"),
        ("importance", "low", "by hand"),
        ("importance", "critical", "Walrus"),
    ]:
        page.choose(name, choice)
        page.until(lambda: [text in row for row in page.all(RESULTS)] == [True], f"{name} {choice}")  # noqa: B023
        page.choose(name, "any")
        page.wait_for(RESULTS, "Revert")
    page.tap(".row-link", "Walrus")
    page.wait_for("#memory pre", MARKUP)


def test_an_id_is_found_by_search_and_is_a_link_wherever_it_stands(example, page):
    attempt, revert = hash_of(example, "Raise"), hash_of(example, "Revert")
    page.visit("search")
    page.enter("query", f"commit {attempt}")
    page.wait_for(f"{RESULTS}:first-child", "Raise charge attempts to six")
    page.tap("#results .warn a", revert)
    page.wait_for("#memory pre", "locks a merchant out")
    page.tap("#memory pre a", attempt)
    page.wait_for("#memory .title", f"reverted by {revert}")
    for place, selector in (
        ("routes?path=billing/charge.py:5", "#pack a"),
        ("why?path=billing/charge.py:5", "#story a"),
    ):
        page.visit(place)
        page.tap(selector, revert)
        page.wait_for("#memory pre", "locks a merchant out")


def test_a_folded_output_opens_by_its_id(example, page):
    write_config(PATIENT + "fold = true\n")
    ref = id_in(folded(example, log()))
    page.visit(f"search?query={ref}:100-101")
    page.tap(".row-link", "unit 100")
    page.wait_for("#memory pre", "unit 101")
    assert "unit 102" not in page.text("#memory pre") and not page.find("#memory button", "Mute")
    page.visit("search?query=output-0123456789")
    page.wait_for(".problem", "is not in the archive")


def test_a_mistyped_path_says_so_and_a_range_of_lines_can_be_searched(page):
    page.visit("routes?path=biling")
    page.wait_for("#missing", "There is no biling in the work tree. Did you mean billing?")
    page.visit("search")
    page.enter("path", "billing/chrage.py")
    page.tap("#results .warning a", "billing/charge.py")
    page.wait_for(RESULTS, "Idempotency-Key")
    page.enter("path", "billing/charge.py:4-5")
    page.wait_until_gone(RESULTS, "Idempotency-Key")
    assert page.find(RESULTS, "Raise charge attempts") and not page.find(RESULTS, "clock skew")
    page.enter("path", "billing/chrage.py:4-5")
    page.wait_for(".problem", "did you mean billing/charge.py?")


def test_the_keyboard_alone_leads_to_a_route_and_a_live_pack(page):
    page.visit("routes")
    if page.width == PHONE:
        assert page.box("form")["bottom"] <= page.box("#hook-files")["top"]
        page.tab_to("HOOK FILES")
        page.press(Keys.ENTER)
    page.tab_to("auth/")
    page.press(Keys.ARROW_DOWN, Keys.ENTER)
    page.wait_for("#route", "Which outage billed customers twice?")
    assert "Kiosk clocks" not in page.text("#pack")
    cost = page.text("#cost")
    page.press("/", Keys.TAB, "clock skew")
    page.wait_for("#pack", "Kiosk clocks drift")
    assert page.text("#cost") != cost
    page.browser.refresh()
    page.wait_for("#pack", "Kiosk clocks drift")
    page.press("/", Keys.END, "/../..")
    page.wait_for(".problem", "not in the work tree")


def test_hooks_say_what_set_them_off_and_they_and_the_tree_are_live(example, repo, page):
    page.visit("hooks")
    page.wait_for("#log", "No hook has run")
    agent = Agent(example.root)
    agent.read("billing/charge.py", offset=3, limit=4)
    page.tap("#log summary", "read billing/charge.py:3-6")
    agent.prompt("why do kiosk clocks drift")
    page.wait_for("#log summary", "a prompt")
    assert "why do kiosk" not in page.text("#log")
    write_config(PATIENT + "capture = true\n")
    agent.prompt(f"what is {MARKUP}")
    hooklog.append(repo, Event("tool", runtime="claude", name="AfterTool", cwd=""), time.monotonic(), delay="too slow")
    page.wait_for("#log q", MARKUP)
    page.wait_for("#log summary", "too slow")
    assert page.find("#log [open] pre", "locks a merchant out") and "charge.py" in page.text(":focus")
    name = page.box(".event", "UserPromptSubmit")
    assert name["height"] < 25 and name["width"] > 90 and page.is_in_view(".event", "UserPromptSubmit")

    page.run("document.querySelector('#log [open] pre').scrollIntoView()")
    top, listed = page.box("#log [open] pre")["top"], len(page.all(".hook"))
    agent.prompt("and now?")
    page.until(lambda: len(page.all(".hook")) > listed, "no new hook")
    assert page.box("#log [open] pre")["top"] == pytest.approx(top, abs=1)

    page.tap("nav a", "Routes")
    if page.width == PHONE:
        page.tap("summary", "HOOK FILES")
    example.write("kiosk/MEMHOOKS.md", "---\nrecall_queries: [Who wipes the screens?]\n---\n")
    page.tap("#tree button", "kiosk/")
    page.wait_for("#route", "Who wipes the screens?")
    example.write("kiosk/MEMHOOKS.md", "---\nrecall_queries: [Who refills the paper?]\n---\n")
    page.wait_for("#route", "Who refills the paper?")


def test_a_memory_is_muted_from_the_hook_that_brought_it_and_unmuted_again(example, repo, page):
    remember(repo, f"Rotate {MARKUP} keys", paths=["auth/tokens.py"], personal=True)
    assert "Walrus" in Agent(example.root).read("auth/tokens.py")
    page.visit("hooks")
    page.tap("#log summary")
    page.wait_for("#log pre", MARKUP)
    page.tap("#log .personal button", "Mute")
    page.wait_for("#mutes", MARKUP)
    page.wait_for("#log .personal :focus", "Unmute")
    assert "Walrus" not in Agent(example.root).read("auth/tokens.py")
    page.tap("#mutes button", "Unmute")
    page.wait_for("#mutes", "0 memories")
    assert "Walrus" in Agent(example.root).read("auth/tokens.py")


@on_one_screen
def test_another_page_cannot_mute(example, repo, page, tmp_path):
    ref = hash_of(example, "Revert")
    target = f"{page.address}api/mute?ref={ref}"
    (tmp_path / "index.html").write_text(f'<form method="post" action="{target}"><button>Send</button></form>')
    with serving(partial(SimpleHTTPRequestHandler, directory=tmp_path)) as elsewhere:
        page.browser.get(elsewhere)
        page.run("return fetch(arguments[0], {method: 'POST', mode: 'no-cors'}).catch(() => {})", target)
        page.tap("button", "Send")
        page.wait_for("body", "Only the viewer's own page")
    assert Mutes(repo).entries == []
    page.browser.get_log("browser")  # the other page's
    page.visit(f"search?open={ref}")
    page.tap("#memory button", "Mute")
    page.wait_for("#memory button", "Unmute")
    assert [mute["ref"] for mute in Mutes(repo).entries] == [ref]


def test_a_memory_server_that_is_down_is_named_and_costs_nothing_else(page):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        server = f'[backends.team]\nkind = "mem0"\nurl = "http://127.0.0.1:{closed.getsockname()[1]}"\nbank = "shop"\n'
        write_config(f'{PATIENT}backends = ["local", "team"]\n{server}')
        page.visit("search?query=gateway")
        page.wait_for("#results .warning", "could not ask team")
        page.tap(".row-link", "Revert")
        page.wait_for("#memory pre", "locks a merchant out")
        page.visit("search?query=gateway&source=team")
        page.wait_for("#results", "Nothing could be searched")
        page.visit("search?open=team:7f9c2e")
        page.wait_for("#memory .problem", "could not ask team")
        page.visit("routes?path=billing/charge.py:5")
        page.wait_for("#pack .warning", "could not ask team")
        assert "locks a merchant out" in page.text("#pack")


def test_a_viewer_that_has_stopped_says_so_and_the_page_goes_on_once_it_is_back(example, page):
    with viewer(example) as address:
        Page(page.browser, address, page.width).visit("search?query=gateway")
    page.wait_for("#offline", 'Is "memhooks view" still running?')
    assert page.is_in_view("#offline") and page.find(RESULTS, "Revert")
    page.enter("query", "kiosk")
    page.wait_for(".problem", "No answer")
    with viewer(example, "--port", str(urlsplit(address).port)):
        page.wait_for(RESULTS, "clock skew")
        assert not page.text("#offline") and not any(page.all(".problem"))
    page.visit("search")


def test_the_story_of_a_line_is_shown_as_text(example, page):
    file = example.root / "billing/charge.py"
    file.write_text(file.read_text().replace("ATTEMPTS = 2", f"ATTEMPTS = 2  # {MARKUP}"))
    example.commit(f"Explain {MARKUP}")
    page.visit("why")
    page.wait_for("#story", "Name a file")
    page.press("/", "billing/charge.py:5")
    page.wait_for("#story h2", "billing/charge.py:5")
    story = page.text("#story")
    assert story.index("Initial commit") < story.index("reverted by") < story.index("locks a merchant out")
    assert f"Explain {MARKUP}" in story and f"+ ATTEMPTS = 2  # {MARKUP}" in story and "Idempotency" not in story
    page.press("00")
    page.wait_for(".problem", "has 16 lines")


def test_the_graph_is_a_picture_that_leads_to_its_evidence(example, repo, page):
    odd = "<b>a rather long name for a kiosk's file.py"
    example.commit("Add it", {odd: ""})
    remember(repo, "Charges wait in Redis before Postgres has them.", paths=["billing/charge.py", odd])
    page.visit("graph")
    page.tap(".node", "Redis")
    page.wait_for(".node.centre", "Redis")
    listed = example.json("graph", "Redis")
    assert len(page.all(".node")) == 1 + len(listed["neighbours"]) > 3 and page.find(".node", "<b>a rather")
    assert len(page.all("line")) == len(listed["links"])
    boxes = page.run("return [...document.querySelectorAll('.node')].map((one) => one.getBoundingClientRect())")
    for a, b in combinations(boxes, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
    ActionChains(page.browser).move_to_element(page.find(".node", "charge.py")).perform()
    assert len(page.all("line.lit")) == sum("billing/charge.py" in link.values() for link in listed["links"]) > 0
    page.tap(".evidence .row-link", "Charges wait")
    page.wait_for("#memory pre", "before Postgres has them")
    page.press(Keys.ESCAPE)
    page.enter("entity", "Reddis")
    page.wait_for("#graph .warning", "Reddis is not in the graph")
    assert page.find("#graph a", "Redis")


def test_the_week_is_a_chart_of_what_stats_counts(example, repo, page):
    Agent(example.root).read("billing/charge.py")
    today = example.json("stats")
    then = int(time.time()) - 3 * 86_400
    with open(repo.state("usage", f"{then // 86_400}.costs"), "w") as costs:
        costs.write(f"{then}\t20\t{4 * today['tokens']}\n" * 2)
    page.visit("week")
    assert page.all("figcaption strong")[:2] == [f"{3 * today['tokens']:,} tokens", "3 hooks"]
    bars = page.run("return [...document.querySelectorAll('figure:first-child .bar')].map((bar) => bar.offsetHeight)")
    *empty, lower, higher = sorted(bars)
    assert set(empty) == {1} and higher == pytest.approx(2 * lower, abs=2) and bars.index(higher) < bars.index(lower)
    assert len(page.all("#week .memory")) == len(today["memories"]) > 0


@on_one_screen
def test_light_and_dark_follow_the_system_until_one_is_chosen(page):
    def prefer(scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        return page.background("body")

    page.visit("routes")
    dark, light = prefer("dark"), prefer("light")
    assert dark != light
    page.wait_for("#theme[aria-pressed=false]", "Dark")
    page.tab_to("Dark")
    page.press(Keys.SPACE)
    page.browser.refresh()
    page.wait_for("#route", "legacy invoicing")
    assert page.background("body") == dark
