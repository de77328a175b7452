"""A headless browser from the PATH, through Selenium: Chromium, or Firefox if SEPARA_BROWSER_NAME says "firefox"."""

import os
import shutil
import unittest
from pathlib import Path

from selenium.webdriver import Chrome, ChromeOptions, Firefox, FirefoxOptions
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.support.wait import WebDriverWait

Browser = Chrome | Firefox
DESKTOP = (1280, 860)
PHONE = (390, 664)  # What a phone of 390 x 844 leaves to the page.
SMALL_PHONE = (360, 640)
LEGIBILITY = (Path(__file__).parent / "legibility.js").read_text()


def find(program: str) -> str:
    path = shutil.which(program)
    if path is None:
        raise FileNotFoundError(f"{program} is not on the PATH; see ./dev test --all and ./dev matrix firefox")
    return path


def start_chromium() -> Chrome:
    options = ChromeOptions()
    options.binary_location = find("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-sync hide-scrollbars"
    for flag in f"{flags} disable-background-networking disable-component-update".split():
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium refuses to start as root without it.
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return Chrome(service=ChromeService(find("chromedriver")), options=options)


def start_firefox() -> Firefox:
    options = FirefoxOptions()
    options.binary_location = find("firefox")
    options.add_argument("--headless")
    return Firefox(service=FirefoxService(find("geckodriver"), log_path=os.devnull), options=options)


def start() -> Browser:
    return start_firefox() if os.environ.get("SEPARA_BROWSER_NAME") == "firefox" else start_chromium()


def resize(browser: Chrome, size: tuple[int, int]) -> None:
    is_phone = min(size) <= PHONE[0]
    metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": is_phone}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": is_phone})


def show(browser: Browser, page: Path, size: tuple[int, int] = DESKTOP) -> None:
    if isinstance(browser, Chrome):
        resize(browser, size)
        browser.get(page.resolve().as_uri())
        return
    # Firefox's window cannot be as narrow as a phone, so the page goes into a frame. Its driver keeps no log.
    browser.set_window_size(DESKTOP[0] + 100, DESKTOP[1] + 200)
    browser.get(page.resolve().parent.as_uri())
    script = """const [src, width, height, done] = arguments;
        const frame = Object.assign(document.createElement('iframe'), {src, width, height, onload: () => done()});
        frame.style = 'position: fixed; left: 0; top: 0; border: 0';
        document.body.append(frame);"""
    browser.execute_async_script(script, page.resolve().as_uri(), *size)
    browser.switch_to.frame(0)
    browser.execute_script("window.errors = []; addEventListener('error', (event) => errors.push(event.message))")


def show_playground(browser: Browser, page: Path, size: tuple[int, int] = DESKTOP) -> None:
    show(browser, page, size)
    WebDriverWait(browser, 30, 0.02).until(lambda _: browser.execute_script("return 'playground' in window"))


class BrowserTest(unittest.TestCase):
    """One browser for a class of tests. An error on its console fails the test."""

    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = start()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self) -> None:
        if isinstance(self.browser, Chrome):
            self.assertEqual(self.browser.execute("getLog", {"type": "browser"})["value"], [])
        else:
            self.assertEqual(self.browser.execute_script("return errors"), [])

    def assert_legible(self, width: int) -> None:
        self.assertEqual(self.browser.execute_script(LEGIBILITY, width)[:10], [], f"at {width} px")
