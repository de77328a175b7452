"""Reports from the command that SEPARA_COMMAND names, opened in a browser."""

import json
import math
import os
import random
import re
import string
import subprocess
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Any

import samples
from browser import DESKTOP, PHONE, BrowserTest, resize, show
from samples import DIGITS, IRIS, WDBC, clouds, numbered, renamed_iris
from selenium.webdriver import Chrome
from selenium.webdriver.common.by import By

REFERENCE = Path(__file__).resolve().parents[1] / "data"
SMALL_PHONE = (360, 640)


class Report(BrowserTest):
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
        return {(actual, predicted): int(count) for actual, predicted, count in cells if count not in ("", "0")}

    def centers(self, selector: str) -> list[float]:
        script = """return [...document.querySelectorAll(arguments[0])]
            .map(element => element.getBoundingClientRect()).map(box => box.x + box.width / 2)"""
        return list(self.browser.execute_script(script, selector))

    def test_an_lda_report_has_every_plot_and_the_right_counts(self) -> None:
        self.open("lda", IRIS)
        plots = {"Discriminant scores", "Principal components", "First discriminant", "Confusion matrix"}
        self.assertLessEqual({*plots, "Standardized coefficients", "Scree plot"}, set(self.texts("figure h2")))
        self.assertEqual(self.texts(".matrix td"), ["50", "0", "0", "0", "48", "2", "0", "1", "49"])
        self.assertEqual(len(self.centers(".cards:first-of-type figure:first-child .point")), 150)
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

    def test_a_pca_names_each_components_own_leaders(self) -> None:
        self.open("pca", WDBC, "--standardize")
        names = WDBC.split("\n", 1)[0].split(",")[:-1]
        leaders = []
        for k, loadings in enumerate(json.loads((REFERENCE / "wdbc.json").read_text())["pca"]["scaled"]["loadings"]):
            largest = sorted(zip(loadings, names, strict=True), key=lambda pair: -abs(pair[0]))[:8]
            panel = f".bars:nth-child({k + 1})"
            self.assertEqual(self.texts(f"{panel} th", "Loadings"), [name for _, name in largest])
            self.assertEqual(self.texts(f"{panel} td:last-child", "Loadings"), [f"{value:.3f}" for value, _ in largest])
            leaders += [name for _, name in largest[:4]]
        self.assertCountEqual([item.split(": ")[1] for item in self.texts(".key li", "Biplot")], leaders)
        self.assert_legible_at_all_widths()

    def test_among_thousands_of_features_it_names_those_that_were_planted(self) -> None:
        data = samples.planted(2308, 24)
        factor, label = ({f"x{first + j}" for j in range(8)} for first in (10, 2300))
        self.open("pca", data)
        self.assertEqual([set(self.texts(f".bars:nth-child({k}) th", "Loadings")) for k in (1, 2)], [factor, label])
        self.assertEqual(self.texts("h2").count("Loadings"), 1)
        self.assert_legible_at_all_widths()
        self.open("lda", data)
        self.assertEqual(set(self.texts("th", "Features that matter")[:8]), label)
        self.assert_legible_at_all_widths()

    def test_a_feature_on_the_third_direction_ranks_near_the_top(self) -> None:
        self.open("lda", samples.third_direction())
        self.assertEqual(self.texts("th", "Features that matter")[2], "key")
        # With unit covariance, a feature's share is that of the variance of its class means: 27, 27 and 4.5.
        self.assertAlmostEqual(float(self.texts("td:last-child", "Features that matter")[2][:-1]), 7.7, delta=1.5)
        self.assertEqual(self.texts(".bars:nth-child(3) th", "Standardized coefficients")[0], "key")

    def test_qda_ranks_a_feature_whose_classes_differ_only_in_spread(self) -> None:
        generator = random.Random(4)
        rows = ([*(generator.gauss(0, 1 + 3 * (i % 2) * (j == 2)) for j in range(5)), i % 2] for i in range(200))
        self.open("qda", samples.table("abcde", rows))
        self.assertEqual(self.texts("th", "Features that matter")[0], "c")

    def test_two_classes_have_a_validated_figure_its_baseline_a_roc_curve_and_tests(self) -> None:
        reference = json.loads((REFERENCE / "wdbc.json").read_text())
        result = self.open("qda", WDBC, "--cv", "loo")
        self.assertEqual(
            self.texts("dd")[3:], [f"{1 - reference['qda']['loo']['errors'] / 569:.1%}", f"{357 / 569:.1%}"]
        )
        self.assertRegex(self.texts("dt")[3], ", validated$")
        self.assertEqual(len(self.texts("th", "Features that matter")), 16)
        self.assertIn(
            f"{reference['manova']['wilks']['statistic']:.4f}", self.texts("td", "Tests of equal class means")
        )
        script = """const [curve, chance] = ['.curve', '.chance']
              .map(selector => document.querySelector(`figure:has(.chance) ${selector}`));
            const box = chance.getBBox();
            return [...curve.points].map(({x, y}) => [(x - box.x) / box.width, 1 - (y - box.y) / box.height])"""
        area = sum((x2 - x1) * (y1 + y2) / 2 for (x1, y1), (x2, y2) in pairwise(self.browser.execute_script(script)))
        self.assertAlmostEqual(area, result["confusion"]["auc"], delta=0.001)
        self.assert_legible_at_all_widths()
        self.open("lda", IRIS, "--cv", "none")
        self.assertRegex(self.texts("dt")[3], ", not validated$")

    def test_a_stream_keeps_its_rare_class_and_its_wild_row(self) -> None:
        lines = clouds("ABC", features=3, rows_each=2000).splitlines()
        rows = [line.split(",") for line in lines[1:]] * 10
        rows += [[f"{9 + math.sin(i * j):.2f}" for j in (1, 2, 3)] + ["rare"] for i in range(20)]
        rows[12_345] = ["99999", *rows[12_345][1:]]
        for method in ("lda", "pca"):
            self.open(method, samples.table("xyz", rows), "--memory", "0")
            self.assertEqual(self.texts("dd")[:3], ["60,020", "3", "4"])
            self.assertIn("rare", self.texts(".name", "Principal components"))
            if method == "lda":
                self.assertRegex(" ".join(self.texts("li", "Assumptions")), r"lines? [\d, ]*12347")
                self.assertTrue(self.texts(".outlier", "Discriminant scores"))

    def test_it_shows_the_selected_features_and_the_rows_that_were_left_out(self) -> None:
        self.open("lda", IRIS.replace("5.1,3.5", "5.1,999", 1), "--robust", "--select", "2")
        # Stepwise selection on iris enters these two first, with or without its first row.
        self.assertIn(": Petal.Length, Sepal.Width.", self.texts("li", "Selected features")[0])
        self.assertRegex(" ".join(self.texts("li", "The fit")), r"line 2\b")
        self.assertEqual(len(self.texts(".outlier", "Decision regions")), 1)
        self.assertLess(max(map(float, self.texts(".x, .y", "Decision regions"))), 10)
        self.assert_legible_at_all_widths()

    def test_a_kernels_landmarks_are_not_shown_as_features(self) -> None:
        for method in ("pca", "lda"):
            self.open(method, IRIS, "--kernel")
            self.assertFalse({"Biplot", "Loadings", "Standardized coefficients"} & set(self.texts("h2")))
        self.assertEqual(len(self.texts("rect", "Scree plot")), 4)
        self.assert_legible_at_all_widths()

    def test_a_biplots_arrows_follow_the_loadings(self) -> None:
        self.open("pca", IRIS, "--standardize")
        pca = json.loads((REFERENCE / "iris.json").read_text())["pca"]["scaled"]
        script = """return [...document.querySelectorAll('.arrow')]
            .map(arrow => [arrow.getPointAtLength(0), arrow.getPointAtLength(1e9)])
            .map(([from, to]) => [to.x - from.x, from.y - to.y])"""
        for reaches, loadings in zip(
            zip(*self.browser.execute_script(script), strict=True), pca["loadings"], strict=True
        ):
            for reach, loading in zip(reaches, loadings, strict=True):
                self.assertAlmostEqual(reach / math.hypot(*reaches), loading, delta=0.002)

    def test_the_scree_is_whole_or_says_what_it_lacks(self) -> None:
        self.open("pca", DIGITS)
        self.assertEqual(len(self.texts("rect", "Scree plot")), 61)  # 3 of the 64 pixels are constant.
        self.assertIn("90% with 21 components, and 95% with 29", self.texts("figcaption", "Scree plot")[0])
        self.assert_legible_at_all_widths()
        self.open("pca", IRIS, "--components", "1")
        self.assertIn("the other 7.5%", self.texts("figcaption", "Scree plot")[0])

    def test_axes_are_written_as_people_write_numbers(self) -> None:
        def axis(scale: float, offset: float = 0) -> list[str]:
            rows = ([offset + scale * (i % 10), scale * (i * i % 11), i % 2] for i in range(40))
            self.open("lda", samples.table(["x", "y"], rows))
            self.assert_legible_at_all_widths()
            return self.texts(".x, .y, .x-title", "Decision regions")

        self.assertIn("800,000", axis(1e5))
        for scale, offset in ((1e-12, 0), (1e20, 0), (1, 1e12)):
            self.assertNotRegex(" ".join(axis(scale, offset)), r"\de")

    def test_many_classes_have_a_whole_matrix_and_their_worst_pairs_in_words(self) -> None:
        for classes in (numbered(10), list(string.ascii_uppercase), numbered(31), numbered(40), numbered(41)):
            with self.subTest(classes=len(classes)):
                counts = self.open("lda", clouds(classes))["confusion"]["counts"]
                cells = [(count, i, j) for i, row in enumerate(counts) for j, count in enumerate(row) if count]
                errors = sorted((-count, i, j) for count, i, j in cells if i != j)
                pairs = [f"{-n} rows of “{classes[i]}” were taken for “{classes[j]}”." for n, i, j in errors[:5]]
                self.assertEqual(self.texts("li", "Confusion matrix"), pairs)
                caption = self.texts("figcaption", "Confusion matrix")[0]
                self.assertIn(f"{-sum(n for n, _, _ in errors)} errors", caption)
                self.assert_legible_at_all_widths()
                if len(classes) > 40:
                    self.assertIn("--json", caption)
                    self.assertIn("draw all rows alike", self.texts(".legend")[0])
                    continue
                tags = [item.split(": ")[0] for item in self.texts(".legend li")]
                self.assertEqual(self.texts(".name", "Discriminant scores"), tags)
                self.assertEqual(len(self.texts(".ellipse", "Discriminant scores")), 10 if len(classes) == 10 else 0)
                for size in (DESKTOP, PHONE):
                    resize(self.browser, size)
                    self.assertEqual(self.matrix(), {(tags[i], tags[j]): count for count, i, j in cells})

    def test_labels_leave_the_tight_classes_of_wide_data_in_view(self) -> None:
        self.open("lda", clouds("ABCD", features=2308, rows_each=6))
        script = """const figure = document.querySelector('figure');
            const boxes = selector => [...figure.querySelectorAll(selector)].map(e => e.getBoundingClientRect());
            return boxes('.point').map(point => boxes('.name').some(name =>
              name.left < point.right && point.left < name.right &&
              name.top < point.bottom && point.top < name.bottom))"""
        for size in (DESKTOP, PHONE):
            resize(self.browser, size)
            self.assertEqual(self.browser.execute_script(script), [False] * 24)
        self.assert_legible_at_all_widths()

    def test_long_names_can_be_told_apart(self) -> None:
        for features, classes in (
            (samples.LONG_FEATURES, samples.LONG_CLASSES),
            (samples.JAPANESE_FEATURES, samples.JAPANESE_CLASSES),
            ([f"{'W' * 60}{j}{'M' * 60}" for j in range(4)], [f"{'W' * 40}{k}{'M' * 40}" for k in range(3)]),
        ):
            with self.subTest(name=features[0]):
                self.open("pca", renamed_iris(features, classes))
                self.assertEqual(len(set(self.texts(".name", "Biplot"))), 4)
                self.assertEqual(set(self.texts("th", "Loadings")), set(features))
                self.assert_legible_at_all_widths()
                self.open("lda", renamed_iris(features, classes))
                self.assertEqual(len(set(self.texts(".name", "Discriminant scores"))), 3)
                self.assertEqual(len(set(self.texts(".y", "First discriminant"))), 3)
                self.assertCountEqual([re.sub(r"^\d: ", "", item) for item in self.texts(".legend li")], classes)
                self.assert_legible_at_all_widths()

    def test_it_is_legible_on_paper(self) -> None:
        self.open("lda", clouds(string.ascii_uppercase))
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.setEmulatedMedia", {"media": ""})
        resize(self.browser, (703, 1032))  # A4, less its margins.
        self.assert_legible(703)
