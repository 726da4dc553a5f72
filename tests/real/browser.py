"""A real Chromium, used as a person would: with taps and keys."""

import os
import shutil
import subprocess

import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
FLAGS += " disable-sync disable-dev-shm-usage no-proxy-server window-size=1280,1000" + " no-sandbox" * IS_ROOT
DESKTOP, PHONE, HEIGHT = 1280, 360, 740
_FIND = """return [...document.querySelectorAll(arguments[0])]
    .find((one) => one.checkVisibility() && !one.closest('[inert]') && one.innerText.includes(arguments[1]))"""


def chromium(home):
    """It and its driver come from PATH, or else from Debian's packages."""
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        apt = [*(() if IS_ROOT else ("sudo", "-n")), "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"]
        for step in (["update"], ["install", "-y", "--no-install-recommends", "chromium", "chromium-driver"]):
            done = subprocess.run([*apt, *step], capture_output=True, text=True)
            assert done.returncode == 0, f"put chromium and chromedriver on PATH; apt said: {done.stderr}"
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS.split():
        options.add_argument(f"--{flag}")
    env = {"HOME": str(home), "PATH": os.environ["PATH"]}
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"), env=env))


class Page:
    def __init__(self, browser, address, width):
        self.browser, self.address, self.width = browser, address, width
        screen = {"width": width, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": width == PHONE}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)

    def visit(self, place):
        """As from a link elsewhere."""
        self.browser.get("about:blank")
        self.browser.get(f"{self.address}#{place}")
        self.until(lambda: self.all("section:not([hidden])") and not self.all("[aria-busy]"), "the page does not load")

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def all(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map((one) => one.innerText)", selector)

    def text(self, selector):
        return next(iter(self.all(selector)), "")

    def find(self, selector, text=""):
        return self.run(_FIND, selector, text)

    def until(self, condition, message):
        return WebDriverWait(self.browser, 30, 0.05, [StaleElementReferenceException]).until(
            lambda _: condition(), message
        )

    def wait_for(self, selector, text=""):
        return self.until(lambda: self.find(selector, text), f"no {text} in {selector}")

    def wait_until_gone(self, selector, text=""):
        self.until(lambda: not self.find(selector, text), f"still {text} in {selector}")

    def tap(self, selector, text=""):
        self.until(lambda: self.wait_for(selector, text).click() or True, f"cannot tap {text} in {selector}")

    def enter(self, name, text):
        self.tap(f"input[name={name}]")
        self.run("document.activeElement.select()")
        self.press(text or Keys.DELETE)

    def choose(self, name, choice):
        Select(self.wait_for(f"select[name={name}]")).select_by_visible_text(choice)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def tab_to(self, text):
        for _ in range(40):
            self.press(Keys.TAB)
            if text in self.text(":focus"):
                return
        pytest.fail(f"Tab never reaches {text}")

    def box(self, selector, text=""):
        return self.run("return arguments[0].getBoundingClientRect()", self.wait_for(selector, text))

    def is_in_view(self, selector, text=""):
        box = self.box(selector, text)
        return -1 <= box["top"] < HEIGHT and box["left"] >= 0 and box["right"] <= self.width

    def background(self, selector, text=""):
        return self.wait_for(selector, text).value_of_css_property("background-color")
