"""Reports from the command that SEPARA_COMMAND names, opened in a browser."""

import os
import subprocess
import tempfile
from pathlib import Path

from browser import BrowserTest, overflows, show
from selenium.webdriver.common.by import By

IRIS = (Path(__file__).resolve().parents[2] / "examples/data/iris.csv").read_text()


class Report(BrowserTest):
    def open(self, method: str, table: str, *flags: str, width: int = 1200) -> None:
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder) / "report.html"
            command = [os.environ["SEPARA_COMMAND"], method, "-", "--label", "label", "--report", str(page), *flags]
            subprocess.run(command, input=table.encode(), stdout=subprocess.DEVNULL, check=True)
            show(self.browser, page, width)

    def texts(self, selector: str) -> list[str]:
        return [element.text for element in self.browser.find_elements(By.CSS_SELECTOR, selector)]

    def centers(self, selector: str) -> list[float]:
        script = """return [...document.querySelectorAll(arguments[0])]
            .map(element => element.getBoundingClientRect()).map(box => box.x + box.width / 2)"""
        return list(self.browser.execute_script(script, selector))

    def test_an_lda_report_has_every_plot_and_the_right_counts(self) -> None:
        self.open("lda", IRIS)
        plots = ["Discriminant scores", "Principal components", "First discriminant", "Confusion matrix"]
        self.assertEqual(self.texts("figure h2"), [*plots, "Standardized coefficients", "Scree plot"])
        self.assertEqual(self.texts(".count"), ["50", "0", "0", "0", "48", "2", "0", "1", "49"])
        self.assertEqual(len(self.centers("figure:first-child .point")), 150)
        self.assertEqual(self.browser.execute_script("return performance.getEntriesByType('resource')"), [])

    def test_the_threshold_of_equal_classes_lies_midway_between_them(self) -> None:
        self.open("lda", "x,label\n0,a\n1,a\n2,a\n8,b\n9,b\n10,b\n")
        bars = self.centers("figure:has(.threshold) rect")
        (threshold,) = self.centers(".threshold")
        self.assertAlmostEqual(threshold, (min(bars) + max(bars)) / 2, delta=2)

    def test_with_two_features_each_class_mean_lies_in_its_own_region(self) -> None:
        for method in ("lda", "qda", "mda"):
            self.open(method, IRIS, "--features", "Petal.Length,Sepal.Width")
            self.assertEqual(self.texts("figure h2")[0], "Decision regions")
            script = """const figure = document.querySelector('figure');
                return [...figure.querySelectorAll('.ellipse')].map(ellipse => {
                  const box = ellipse.getBoundingClientRect();
                  const region = document.elementsFromPoint(box.x + box.width / 2, box.y + box.height / 2)
                    .find(element => element.matches('.region'));
                  return region.getAttribute('fill') === ellipse.getAttribute('stroke');
                })"""
            self.assertEqual(self.browser.execute_script(script), [True] * 3)

    def test_labels_and_names_stay_text(self) -> None:
        label = "<img src=x>&amp;'"
        self.open("lda", IRIS.replace("setosa", label).replace("Sepal.Length", "</svg><script>1</script>"))
        self.assertEqual(self.browser.find_elements(By.CSS_SELECTOR, "img, script"), [])
        self.assertIn(label, self.texts(".legend li"))

    def test_it_fits_a_phone(self) -> None:
        self.open("qda", IRIS, width=360)
        self.assertFalse(overflows(self.browser, 360))
