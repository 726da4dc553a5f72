"""Recalling kept conversations, through the real hook and commands."""

import os
import stat
from contextlib import closing
from pathlib import Path

import pytest

from examples.agent import Agent
from examples.talk import conversation_of
from memhooks.core.repo import find_repo
from memhooks.local.conversations import kept
from memhooks.local.conversations.rejections import rejected_in
from memhooks.local.health import unreadable_files
from memhooks.local.source import Sources
from tests.support import write_config

FETCH = (
    "def fetch_all(urls):\n    pages = [download(url) for url in urls]\n    return [parse(page) for page in pages]\n"
)
THREADS = """
U: Make the download step faster
A: I'll run the requests in a pool of eight workers.
edit app/fetch.py: with ThreadPoolExecutor(8) as pool: | pages = list(pool.map(download, urls))
U: no, never use threads here, because the vendor bans our key
A: Understood. One request at a time, over one connection.
edit app/fetch.py: -with ThreadPoolExecutor(8) as pool: | -pages = list(pool.map(download, urls)) | pages = [download(url) for url in urls] | return [parse(page) for page in pages]
U: commit this
A: Committed.
"""  # noqa: E501
REJECTION = "> User: no, never use threads here, because the vendor bans our key"
MUTED = "no, never name it x{}, because legal told us so. We must always spell names out."
CHORES = "".join(
    f"U: add a docstring to helper number {number}\nA: Added it.\nedit app/util.py: the docstring {'x' * number}\n"
    for number in range(1, 13)
)


@pytest.fixture
def app(project):
    write_config("[defaults]\ndeadline = 30\n")
    files = {"app/fetch.py": FETCH, "app/util.py": "def slugify(text): ...\n", "app/db.py": "import sqlite3\n"}
    project.commit("wip", files | {"MEMHOOKS.md": "---\n---\n"}, date="2020-01-01T00:00:00Z")
    return project


def keep(project, script, id="talk-one", days_ago=9):
    return kept.save(find_repo(str(project.root)), conversation_of(script, id, days_ago))


def said(project, *arguments):
    return [one for one in project.json("recall", *arguments)["memories"] if one["type"] == "conversation"]


def test_a_correction_comes_once_when_its_file_is_read_whatever_the_prompt(app):
    keep(app, THREADS)
    agent = Agent(app.root)
    assert "vendor" not in agent.prompt("the nightly import is slow")
    assert "vendor" not in agent.read("app/util.py")
    given = agent.read("app/fetch.py")
    assert REJECTION in given
    assert "> Agent: I'll run the requests in a pool of eight workers." in given
    assert "[later undone: an edit of app/fetch.py: with ThreadPoolExecutor(8)" in given
    assert "commit this" not in given
    agent.prompt("now speed up the parser")
    assert "vendor" not in agent.read("app/fetch.py")


def test_a_start_never_shows_an_approach_without_its_rejection(app):
    keep(app, THREADS, days_ago=1)
    agent = Agent(app.root)
    given = agent.send("SessionStart", source="startup")
    assert REJECTION in given
    assert "pool" not in given
    assert "pool" in agent.read("app/fetch.py")


def test_a_routine_conversation_is_found_by_a_search_but_never_injected(app):
    keep(app, CHORES, days_ago=1)
    agent = Agent(app.root)
    given = agent.send("SessionStart") + agent.prompt("add a docstring to helper number 3") + agent.read("app/util.py")
    assert "docstring" not in given
    assert not said(app, "app/util.py")
    assert app.json("search", "docstring")["memories"][0]["type"] == "conversation"


def test_its_own_rule_comes_only_after_a_compaction_however_long_ago_it_was_said(app):
    agent = Agent(app.root)
    script = "U: Store the orders. And never use SQLAlchemy\nA: Plain sqlite3, then.\nedit app/db.py: import sqlite3\n"
    keep(app, script + CHORES, agent.fields["session_id"], days_ago=0.01)
    assert "SQLAlchemy" not in agent.prompt("add an index to the orders") + agent.read("app/db.py")
    assert "never use SQLAlchemy" in agent.send("SessionStart", source="compact")
    assert "never use SQLAlchemy" in Agent(app.root).read("app/db.py")
    assert "never use SQLAlchemy" in Agent(app.root).prompt("switch to SQLAlchemy")


def test_the_lines_name_the_conversation_that_wrote_them_and_not_the_last_editor(app):
    keep(app, THREADS)
    keep(app, "U: add a comment\nedit app/fetch.py: # fetches every page of the feed", "talk-two", days_ago=2)
    first, *rest = said(app, "app/fetch.py:2-3")
    assert first["id"].startswith("talk-one#")
    assert first["why"] == "wrote app/fetch.py:2-3"
    assert not rest
    assert not any(one["why"].startswith("wrote") for one in said(app, "app/fetch.py:1"))


def test_a_kept_file_that_is_gone_leaves_no_trace_and_none_is_ever_in_the_repository(app):
    file = keep(app, THREADS)
    keep(app, CHORES, "talk-two")
    assert REJECTION in Agent(app.root).read("app/fetch.py")
    cache = Path(os.environ["HOME"], ".cache/memhooks/conversations")

    def holders(folder):
        return [path for path in folder.rglob("*") if path.is_file() and b"vendor" in path.read_bytes()]

    assert not holders(app.root)
    assert [stat.S_IMODE(path.stat().st_mode) for path in holders(cache)] == [0o600]
    os.remove(file)
    assert "vendor" not in Agent(app.root).read("app/fetch.py")
    assert not holders(cache)
    assert app.json("search", "docstring")["memories"]


def test_conversations_stay_out_of_a_pack_that_is_written_to_a_file(app):
    keep(app, THREADS)
    assert "vendor" in app.run("pack", "app/fetch.py").stdout
    app.run("pack", "app/fetch.py", "--into", "CLAUDE.md")
    assert "vendor" not in (app.root / "CLAUDE.md").read_text()


WANDERING = f"""
U: what should fetch_all do when a page fails?
A: It could skip the page, or abort the whole run. I'd abort, since a partial import looks complete. Shall I?
U: yep
A: Good.
{CHORES}
U: Oh and the supplier's maintenance window ends at four, pages failing before that get another go.
A: Noted.
"""


def test_the_pieces_of_a_decision_come_together_without_the_talk_between(app):
    keep(app, WANDERING)
    given = Agent(app.root).read("app/fetch.py")
    assert "It could skip the page, or abort the whole run. I'd abort, since a partial import looks complete." in given
    assert "> User: yep\n> Agent: Good.\n> […]\n" in given
    assert "maintenance window ends at four" in given
    assert "helper number 5" not in given


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_correction_follows_its_file_through_a_rename_and_is_not_marked_as_rewritten(app, is_committed):
    keep(app, THREADS)
    app.git("mv", "app/fetch.py", "app/client.py")
    if is_committed:
        app.commit("wip")
    app.run("recall", "app/client.py")  # waits for blame, which a hook would race
    given = Agent(app.root).read("app/client.py")
    assert REJECTION in given and "a correction about app/client.py" in given and "its lines" not in given


def test_a_rejected_edit_is_warned_of_after_its_file_was_renamed(app):
    keep(app, THREADS)
    app.git("mv", "app/fetch.py", "app/client.py")
    app.commit("wip")
    app.write("app/client.py", FETCH.replace("    pages", "    pool = ThreadPoolExecutor(4)\n    pages"))
    assert [one["kind"] for one in app.json("check", status=1)["warnings"]] == ["rejected"]


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        ("And the pages that time out?", "list them at the end, with no second attempt"),
        ("Pages stay in order.", "The archive. No merge dialog, people click whatever makes it go away."),
    ],
    ids=["an answer that sounds like an order", "a remark with a word of the workflow"],
)
def test_what_is_said_next_stays_with_a_decision(app, asked, answer):
    rule = "U: no, never use threads here, because the vendor bans our key"
    keep(app, f"U: speed it up\nread app/fetch.py\nA: I'll add workers.\n{rule}\nA: {asked}\nU: {answer}\n{CHORES}")
    given = Agent(app.root).read("app/fetch.py")
    assert REJECTION in given and answer in given and "helper number" not in given


def test_what_others_demand_is_no_aside_although_it_changes_the_subject(app):
    demand = "legal cornered me about minors. Their pages are held until the 25th birthday"
    keep(app, f"U: why is this slow?\nread app/fetch.py\nA: It waits on the network.\nU: {demand}\nA: {'I see. ' * 10}")
    assert demand in Agent(app.root).read("app/fetch.py")


def test_a_long_excerpt_comes_whole_after_a_read_and_within_1000_tokens(app):
    reason = "The vendor counts every connection against our key, so a second one is never safe. " * 4
    keep(app, THREADS + "".join(f"U: Rule {n}: {reason}End {n}.\nA: Noted.\nread app/fetch.py\n" for n in range(12)))
    first = max(said(app, "app/fetch.py"), key=lambda one: len(one["text"]))
    assert 2400 < len(first["text"].encode()) <= 3600
    assert "\n> ".join(first["text"].split("\n")) in Agent(app.root).read("app/fetch.py")


def test_an_amendment_comes_with_what_it_amends_and_says_which_is_newer(app):
    keep(app, THREADS, days_ago=30)
    keep(app, "U: The vendor lifted the ban on our key, so two threads are fine now.\nA: Understood.", "talk-two")
    older, newer = said(app, "app/fetch.py")
    assert older["status"] == f"older; the newer {newer['id']} of {newer['date']} may amend it"
    assert "two threads are fine" in newer["text"]
    assert "two threads are fine" in Agent(app.root).read("app/fetch.py")


def test_the_last_word_comes_too_where_an_amendment_was_amended(app):
    keep(app, THREADS, days_ago=30)
    lifted = "The vendor lifted the ban on our key, so two threads are fine now, on the premium quota in Frankfurt."
    keep(app, f"U: {lifted}\nA: Understood.", "talk-two", days_ago=20)
    keep(app, "U: Our premium quota in Frankfurt has expired, so we no longer use it.\nA: Understood.", "talk-three")
    given = Agent(app.root).read("app/fetch.py")
    assert "the newer talk-two#" in given and "the newer talk-three#" in given
    assert given.index("bans our key") < given.index("two threads are fine") < given.index("has expired")


COUPONS = """
U: marketing asked how coupons should combine
A: We could apply every coupon in the basket, largest first.
U: people stacked five last spring and we paid them to shop
U: so one coupon per basket, and the discount tops out at 40 percent
A: Understood.
"""


def test_a_decision_made_with_no_file_at_hand_comes_with_the_file_that_it_is_about(app):
    code = "def total(basket):\n    return basket.price - sum(coupon.discount for coupon in basket.coupons)\n"
    app.commit("wip", {"app/checkout.py": code})
    keep(app, COUPONS)
    agent = Agent(app.root)
    assert not agent.prompt("Somebody was refunded more than they paid") + agent.read("app/fetch.py")
    given = agent.read("app/checkout.py")
    assert "one coupon per basket" in given
    assert "apply every coupon in the basket" in given  # what was turned down


PAGING = """
U: The report log is too noisy
edit app/reports/log.py: level = WARNING
A: Quieter now. Most lines came from exports that ran out of memory.
U: from now on exports never hold more than 500 rows at once, because the box has 1 GB
A: Understood.
"""


def test_a_decision_made_in_a_quiet_folder_comes_with_a_neighbour_on_its_subject(app):
    code = "def write(table):\n    for row in table.rows: print(row)  # the export\n"
    app.commit("wip", {"app/reports/csv.py": code, "app/reports/logo.py": "colour = 'teal'\n", "web/csv.py": code})
    keep(app, PAGING)
    assert "(said about app/reports/)" in Agent(app.root).read("app/reports/csv.py")
    assert not Agent(app.root).read("app/reports/logo.py")
    for number in range(2):
        keep(app, THREADS.replace("app/fetch.py", f"app/reports/pdf{number}.py"), f"busy-{number}")
    assert "(said about app/reports/)" not in Agent(app.root).read("app/reports/csv.py")


def test_one_of_many_files_that_were_read_brings_the_decision_only_if_it_is_on_its_subject(app):
    code = "def write(table):\n    for row in table.rows: print(row)  # all in memory\n"
    app.commit("wip", {"csv.py": code, "logo.py": "colour = 'teal'\n", "unread.py": code})
    reads = "".join(f"read {name}.py\n" for name in ("csv", "logo", "a", "b", "c", "d", "e"))
    keep(app, f"U: look around\n{reads}A: Done.\n{CHORES}{PAGING}")
    keep(app, "U: never print a csv table, because legal said so\nA: Noted.", "closer-in-words")
    given = {path: Agent(app.root).read(path) for path in ("csv.py", "logo.py", "unread.py")}
    assert [path for path in given if "500 rows" in given[path]] == ["csv.py"]


def test_words_that_a_prompt_shares_by_chance_do_not_crowd_out_what_was_said_about_the_file(app):
    keep(app, "U: open it\nread app/db.py\nA: Done.\nU: we must keep timestamps in UTC\nA: Noted.", "wanted")
    animals = ("walrus", "heron", "gecko", "lemur", "bison", "otter", "viper", "egret")
    for animal in animals:
        keep(app, f"U: never feed the {animal}, because the vendor told us so\nA: Understood.", f"zoo-{animal}")
    agent = Agent(app.root)
    assert "timestamps in UTC" in agent.prompt(f"Wrong dates for {' '.join(animals)}") + agent.read("app/db.py")


def test_a_figure_that_is_changed_in_passing_comes_with_the_decision_that_set_it(app):
    keep(app, f"read app/db.py\n{COUPONS}", days_ago=30)
    keep(app, THREADS, "talk-two", days_ago=20)
    keep(app, f"{CHORES}U: let the discount go up to 50 percent for the sale\nA: Fine, the rest stays.", "talk-three")
    given = Agent(app.root).read("app/db.py")
    assert "[older; the newer talk-three#" in given
    assert "go up to 50 percent" in given
    assert "threads" not in given


def test_in_a_much_corrected_file_a_long_excerpt_is_whole_only_for_a_task_on_its_subject(app):
    detail = "U: Also {}: the vendor suspends a quota after parallel connections, and support must restore it by fax.\n"
    keep(app, THREADS + "".join(detail.format(f"case {n} " * 20) + "A: Noted.\n" for n in range(8)))
    for number in range(4):
        script = f"read app/fetch.py\nU: Each page of kind {number} should stay as it is, since it is cited.\nA: Noted."
        keep(app, script, f"other-{number}")
    agent = Agent(app.root)
    agent.prompt("Rename the helpers")
    given = agent.read("app/fetch.py")
    assert REJECTION in given
    assert "by fax" not in given
    assert "by fax" in agent.prompt("The vendor suspended our quota after parallel connections") + agent.read(
        "app/fetch.py"
    )


@pytest.mark.parametrize(
    "words",
    [
        "the vendor suspended us the last time we opened two connections",
        "Der Anbieter sperrt unseren Schlüssel bei mehr als einer Verbindung",
        "供应商只允许一个连接",
    ],
)
def test_what_follows_a_refused_edit_is_a_correction_in_any_words(app, words):
    keep(app, f"U: speed it up\nA: A pool will do.\nrefused app/fetch.py: pool = ThreadPoolExecutor(8)\nU!: {words}")
    assert said(app, "app/fetch.py")[0]["why"] == "a correction about app/fetch.py"
    with closing(Sources(find_repo(str(app.root))).open()) as sources:
        [rejection] = rejected_in(sources, "app/fetch.py")
        assert (rejection.lines, rejection.words) == (["pool = ThreadPoolExecutor(8)"], words)
        assert not rejected_in(sources, "app/db.py")


def test_lines_are_marked_when_they_never_landed_were_reverted_or_were_rewritten(app):
    line = "time.sleep(ONE_SECOND_BETWEEN_CALLS)"
    keep(app, f"U: We must never call them twice in a second.\nA: Understood.\nedit app/fetch.py: {line}")

    def status():
        return said(app, "app/fetch.py")[0]["status"]

    assert status() == "its lines never landed on this branch"
    app.write("app/fetch.py", FETCH + line)
    assert status() == ""
    app.commit("Pause")
    app.git("revert", "--no-edit", "HEAD")
    assert status() == f"its lines were reverted by {app.git('rev-parse', 'HEAD')[:8]}"
    app.commit("Pause again", {"app/fetch.py": FETCH + line})
    rewrite = app.commit("Use a limiter", {"app/fetch.py": FETCH + "limiter.wait()"})
    assert f"[its lines were rewritten by {rewrite[:8]}]" in Agent(app.root).read("app/fetch.py")


def test_a_failure_seen_before_brings_its_fix_and_another_failure_does_not(app):
    script = """
    U: run the import
    fail make import: /home/a/app/db.py:12: sqlite3.OperationalError: database is locked
    A: The viewer holds a write lock. I'll open the file in WAL mode.
    edit app/db.py: db.execute("PRAGMA journal_mode = WAL")
    pass make import
    """
    keep(app, script)
    agent = Agent(app.root)

    def fail(output):
        given = {"tool_name": "Bash", "tool_input": {"command": "make all"}, "error": f"Exit code 2\n{output}"}
        return agent.send("PostToolUseFailure", **given)

    assert fail("/srv/app/db.py:14: sqlite3.OperationalError: no such table: orders") == ""
    given = fail("Importing\n/srv/app/db.py:14: sqlite3.OperationalError: database is locked")
    assert "The viewer holds a write lock" in given
    assert '> [edited app/db.py: db.execute("PRAGMA journal_mode = WAL")]\n> [`make import` passed]' in given


def test_search_timeline_and_show_cover_excerpts_and_whole_conversations(app):
    keep(app, THREADS, "0a1b2c3d-4e5f")
    [found] = app.json("search", "vendor", "--type", "conversation")["memories"]
    assert "commit this" not in app.run("show", found["ref"]).stdout
    assert "User: commit this" in app.run("show", "0a1b2c3d").stdout
    titles = [one["title"] for one in app.json("timeline", found["ref"])["memories"]]
    assert titles[-2:] == [found["title"], "commit this"]
    assert "no memory has the id" in app.run("show", "0a1b2c3d-4e5f#99", status=1).stderr
    assert not app.json("search", "vendor", "--since", "2d")["memories"]


def test_a_damaged_index_is_rebuilt_and_a_damaged_conversation_costs_no_other(app):
    keep(app, THREADS)
    Path(keep(app, CHORES, "talk-two")).write_text("{")
    assert said(app, "app/fetch.py")
    [index] = Path(os.environ["HOME"]).rglob("conversations/*/index.db")
    index.write_bytes(b"x" * 5000)
    assert REJECTION in Agent(app.root).read("app/fetch.py")


def test_suggest_drafts_a_cue_that_repeats_nothing_that_was_said(app):
    keep(app, THREADS)
    [file] = app.json("suggest", "--write")["hook_files"]
    [cue] = file["recall_queries"]
    assert cue["value"] == "What was ruled out for fetch.py, and why?"
    assert cue["evidence"][0]["id"].startswith("talk-one#")
    written = (app.root / file["path"]).read_text()
    assert cue["value"] in written
    assert not any(word in written for word in ("vendor", "thread", "talk-one"))


@pytest.mark.parametrize("place", [0, 1, -1])
@pytest.mark.parametrize("damage", [b'{"speaker":"us', b"\xff\x00", b'{"speaker":"user","time":"noon"}'])
def test_a_damaged_line_hides_no_other_turn(app, place, damage):
    file = Path(keep(app, THREADS))
    lines = file.read_bytes().splitlines()
    lines[place] = damage
    file.write_bytes(b"\n".join(lines))
    assert "the vendor bans our key" in app.run("show", "talk-one").stdout
    assert [*unreadable_files(find_repo(str(app.root)))] == [f"{file} is damaged"]


def test_muted_excerpts_take_no_place_among_those_that_a_hook_is_offered(app):
    keep(app, THREADS.replace("our key", "our oldest key"), "wanted", days_ago=30)
    for number in range(7):
        script = f"U: Tidy up\nA: Here.\nrefused app/fetch.py: x = {number}\nU: {MUTED.format(number)}\nA: Understood."
        keep(app, script, f"muted-{number}")
    for number in range(7):
        app.run("mute", f"muted-{number}")
    given = Agent(app.root).read("app/fetch.py")
    assert "our oldest key" in given and "legal" not in given
