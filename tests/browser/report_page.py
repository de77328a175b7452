"""Opens a report from the command that SEPARA_COMMAND names in a browser, and reads it."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from browser import DESKTOP, PHONE, SMALL_PHONE, BrowserTest, resize, show
from selenium.webdriver import Chrome


class ReportTest(BrowserTest):
    browser: Chrome

    def open(self, method: str, table: str, *flags: str) -> Any:
        """Returns what --json says of the same fit."""
        with tempfile.TemporaryDirectory() as folder:
            data, page = Path(folder) / "data.csv", Path(folder) / "report.html"
            data.write_text(table, encoding="utf-8")
            command = [os.environ["SEPARA_COMMAND"], method, str(data), "--label", "label", "--json", *flags]
            run = subprocess.run([*command, "--report", str(page)], capture_output=True, check=False)
            self.assertEqual(run.returncode, 0, run.stderr)
            show(self.browser, page)
        return json.loads(run.stdout)

    def texts(self, selector: str, card: str = "") -> list[str]:
        """Of the elements that are shown, in the whole page or in the card with that heading."""
        script = """const [selector, heading] = arguments;
            const within = [...document.querySelectorAll('h2')].find(h => h.innerText === heading)?.parentElement;
            return [...(heading ? within : document).querySelectorAll(selector)]
              .filter(element => element.checkVisibility()).map(element => element.textContent)"""
        return list(self.browser.execute_script(script, selector, card))

    def assert_legible_at_all_widths(self) -> None:
        for size in (PHONE, SMALL_PHONE, DESKTOP):
            resize(self.browser, size)
            self.assert_legible(size[0])

    def matrix(self) -> dict[tuple[str, str], int]:
        """The counts that are shown and not 0, by the heads of their row and column."""
        script = """return [...document.querySelectorAll('.matrix td')].filter(cell => cell.checkVisibility())
            .map(cell => [cell.parentElement.cells[0], cell.closest('table').rows[0].cells[cell.cellIndex], cell]
              .map(element => element.textContent))"""
        cells = self.browser.execute_script(script)
        return {(actual, predicted): int(count) for actual, predicted, count in cells if count not in ("", "0", "–")}

    def centers(self, selector: str) -> list[float]:
        script = """return [...document.querySelectorAll(arguments[0])]
            .map(element => element.getBoundingClientRect()).map(box => box.x + box.width / 2)"""
        return list(self.browser.execute_script(script, selector))

    def boxes(self, selector: str) -> list[dict[str, float]]:
        """Of the elements that are shown."""
        script = """return [...document.querySelectorAll(arguments[0])].filter(element => element.checkVisibility())
            .map(element => element.getBoundingClientRect().toJSON())"""
        return list(self.browser.execute_script(script, selector))

    def headlines(self) -> dict[str, str]:
        return dict(zip(self.texts("dt"), self.texts("dd"), strict=True))
