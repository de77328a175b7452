"""Headless Chromium, from the PATH, through Selenium."""

import os
import shutil
import unittest
from pathlib import Path

from selenium.webdriver import Chrome, ChromeOptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.wait import WebDriverWait


def find(program: str) -> str:
    path = shutil.which(program)
    if path is None:
        raise FileNotFoundError(f"{program} is not on the PATH (Debian: chromium and chromium-driver)")
    return path


def start() -> Chrome:
    options = ChromeOptions()
    options.binary_location = find("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-sync hide-scrollbars"
    for flag in f"{flags} disable-background-networking disable-component-update".split():
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium refuses to start as root without it.
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return Chrome(service=Service(find("chromedriver")), options=options)


def show(browser: Chrome, page: Path, width: int = 1200, height: int = 860, phone: bool = False) -> None:
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": phone}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": phone})
    browser.get(page.resolve().as_uri())


def show_playground(browser: Chrome, page: Path, width: int = 1200, phone: bool = False) -> None:
    show(browser, page, width, phone=phone)
    WebDriverWait(browser, 30, 0.05).until(lambda _: browser.execute_script("return 'playground' in window"))


def overflows(browser: Chrome, width: int) -> bool:
    return bool(browser.execute_script("return document.documentElement.scrollWidth") > width)


class BrowserTest(unittest.TestCase):
    """One browser for a class of tests. An error on its console fails the test."""

    browser: Chrome

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = start()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.execute("getLog", {"type": "browser"})["value"], [])
