"""The viewer's page in a real Chromium."""

import os
import shutil
import subprocess
import time
from types import SimpleNamespace

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from examples.agent import Agent
from memhooks.core.repo import find_repo
from memhooks.hook import hooklog
from tests.serve import viewer
from tests.store import remember
from tests.support import write_config

pytestmark = pytest.mark.real

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
FLAGS += " disable-sync disable-dev-shm-usage no-proxy-server window-size=1280,800" + " no-sandbox" * IS_ROOT
MARKUP = '<img src="x" onerror="document.title = 1"><b>Walrus</b>'


@pytest.fixture(scope="session")
def programs():
    """Chromium and its driver, from PATH or else from Debian's packages."""
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        apt = [*(() if IS_ROOT else ("sudo", "-n")), "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"]
        for step in (["update"], ["install", "-y", "--no-install-recommends", "chromium", "chromium-driver"]):
            done = subprocess.run([*apt, *step], capture_output=True, text=True)
            assert done.returncode == 0, f"put chromium and chromedriver on PATH; apt said: {done.stderr}"
    return shutil.which("chromium"), shutil.which("chromedriver")


class Page:
    def __init__(self, browser):
        self.browser = browser

    def text(self, selector):
        return self.browser.execute_script("return document.querySelector(arguments[0])?.innerText ?? ''", selector)

    def wait_for(self, selector, text):
        WebDriverWait(self.browser, 30, 0.1).until(lambda _: text in self.text(selector), f"no {text} in {selector}")

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def tab_to(self, text):
        for _ in range(30):
            self.press(Keys.TAB)
            if text in self.text(":focus"):
                return
        pytest.fail(f"Tab never reaches {text}")

    def background(self):
        return self.browser.execute_script("return getComputedStyle(document.body).backgroundColor")


@pytest.fixture
def page(example, programs):
    options = webdriver.ChromeOptions()
    options.binary_location = programs[0]
    for flag in FLAGS.split():
        options.add_argument(f"--{flag}")
    with viewer(example) as address, webdriver.Chrome(options, webdriver.ChromeService(programs[1])) as browser:
        browser.get(address)
        opened = Page(browser)
        opened.wait_for("#route", "legacy invoicing")
        yield opened
        fetched = browser.execute_script("return performance.getEntriesByType('resource').map((one) => one.name)")
        assert fetched and all(name.startswith(address) for name in fetched)
        assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []


def test_the_keyboard_alone_leads_to_a_route_and_a_live_pack(page):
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
    page.wait_for("#problem", "not in the work tree")


def test_search_filters_and_hooks_show_memory_as_text(example, page):
    remember(example, f"{MARKUP} charge", "--type", "pattern", "--path", "auth", "--tag", MARKUP)
    write_config("[defaults]\ndeadline = 30\n")
    Agent(example.root).read("auth/tokens.py")
    page.tab_to("Search")
    page.press(Keys.ENTER)
    page.wait_for("#results", "Newest")
    page.press("/", "charge", Keys.TAB, "pattern")
    page.wait_for("#results", "1 result")
    page.tab_to("Walrus")
    page.press(Keys.ENTER)
    page.wait_for("#memory pre", MARKUP)
    page.tab_to("Recent hooks")
    page.press(Keys.ENTER)
    page.wait_for("#log", "PostToolUse")
    page.tab_to("PostToolUse")
    page.press(Keys.ENTER)
    page.wait_for("#log pre", MARKUP)
    assert not page.browser.find_elements("css selector", "main img, main b")


def test_the_story_of_a_line_is_shown_as_text(example, page):
    file = example.root / "billing/charge.py"
    file.write_text(file.read_text().replace("ATTEMPTS = 2", f"ATTEMPTS = 2  # {MARKUP}"))
    example.commit(f"Explain {MARKUP}")
    page.tab_to("Why")
    page.press(Keys.ENTER)
    page.wait_for("#story", "Name a file")
    page.press("/", "billing/charge.py:5")
    page.wait_for("#story h2", "billing/charge.py:5")
    story = page.text("#story")
    assert story.index("Initial commit") < story.index("reverted by") < story.index("locks a merchant out")
    assert f"Explain {MARKUP}" in story and f"+ ATTEMPTS = 2  # {MARKUP}" in story and "Idempotency" not in story
    assert not page.browser.find_elements("css selector", "main img, main b")
    page.press("00")
    page.wait_for("#problem", "has 16 lines")


def test_a_hook_that_was_silent_for_a_delay_says_so(example, page):
    repo = find_repo(str(example.root))
    event = SimpleNamespace(runtime="claude", name="PostToolUse", moment="tool")
    hooklog.append(repo, event, time.monotonic(), delay="time ran out")
    page.tab_to("Recent hooks")
    page.press(Keys.ENTER)
    page.wait_for("#log summary", "time ran out")


def test_light_and_dark_follow_the_system_until_one_is_chosen(page):
    def prefer(scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        return page.background()

    dark, light = prefer("dark"), prefer("light")
    assert dark != light
    page.wait_for("#theme[aria-pressed=false]", "Dark")
    page.tab_to("Dark")
    page.press(Keys.SPACE)
    page.browser.refresh()
    page.wait_for("#route", "legacy invoicing")
    assert page.background() == dark
