"""Reports from the command that SEPARA_COMMAND names, opened in a browser."""

import json
import math
import random
import re
import string
import tempfile
from itertools import pairwise
from pathlib import Path
from statistics import NormalDist

import samples
from browser import DESKTOP, PHONE, SMALL_PHONE, resize
from report_page import ReportTest
from samples import DIGITS, IRIS, WDBC, clouds, numbered, renamed_iris
from selenium.webdriver.common.by import By

REFERENCE = Path(__file__).resolve().parents[1] / "data"


class Report(ReportTest):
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
        result = self.open("qda", WDBC, "--cv", "loo", "--shrinkage", "none", "--pooling", "none")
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
            self.assertLessEqual({"rare", "line 12347"}, set(self.texts(".name", "Principal components")))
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

    def test_the_scree_says_what_it_lacks(self) -> None:
        self.open("pca", DIGITS)
        self.assertIn("30 of 61 components", self.texts("figcaption", "Scree plot")[0])  # 3 pixels are constant.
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
            const boxes = selector => [...figure.querySelectorAll(selector)]
              .filter(e => e.checkVisibility()).map(e => e.getBoundingClientRect());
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


class Headline(ReportTest):
    def test_it_says_how_the_model_was_fitted(self) -> None:
        self.open("pca", IRIS)
        self.assertEqual(self.texts("header p"), ["data.csv · not standardized"])
        self.open("pca", IRIS, "--standardize", "--whiten", "--components", "2")
        for setting in ("· standardized", "whitened", "2 components"):
            self.assertIn(setting, self.texts("header p")[0])
        self.assert_legible_at_all_widths()

    def test_counts_and_rates_are_of_the_same_test_rows(self) -> None:
        header, *lines = IRIS.splitlines()
        with tempfile.TemporaryDirectory() as folder:
            test = Path(folder) / "test.csv"
            test.write_text("\n".join([header, *lines[50:90], *lines[100:125]]))
            self.open("lda", IRIS, "--test", str(test))
        self.assertEqual([self.headlines()[f"rows {which}"] for which in ("fitted", "tested")], ["150", "65"])
        self.assertEqual(self.texts(".matrix td")[:3], ["–"] * 3)
        heads = self.texts("thead th", "Classes")[1:]
        setosa, versicolor = (self.texts(f"tbody tr:nth-child({k}) td", "Classes") for k in (1, 2))
        self.assertRegex(setosa[heads.index("recall")], "^[-–]$")
        # LDA of all of iris mistakes rows 71 and 84, of versicolor, and row 134.
        self.assertEqual(versicolor[heads.index("recall")], "95.0%")
        self.assertIn("40", versicolor)
        self.assert_legible_at_all_widths()

    def test_with_weights_it_gives_both_accuracies_by_name(self) -> None:
        rows = [(0, 1, "a"), (1, 1, "a"), (2, 1, "a"), (9, 1, "a"), (8, 12, "b"), (9, 12, "b"), (10, 12, "b")]
        self.open("lda", samples.table("xw", rows), "--weights", "w", "--cv", "none")
        self.assertEqual(self.headlines()["correct on the training rows, unweighted, not validated"], f"{6 / 7:.1%}")
        self.assertEqual(self.headlines()["correct by weight"], f"{39 / 40:.1%}")
        self.assert_legible_at_all_widths()

    def test_a_line_on_the_first_screen_leads_to_the_findings(self) -> None:
        self.open("lda", clouds("AB", apart=0.4))
        self.assertEqual(self.texts("nav a"), [])
        name = "<img src=x> --<b>"
        result = self.open("lda", IRIS.replace("virginica", name))
        self.assertIn(name, self.texts("nav a")[0])
        self.assertEqual(self.browser.find_elements(By.CSS_SELECTOR, "img, b b, li b"), [])
        self.assertEqual(self.texts("#findings li"), result["findings"])
        for size in (SMALL_PHONE, DESKTOP):
            resize(self.browser, size)
            self.browser.execute_script("scrollTo(0, 0)")
            self.assertLess(self.boxes("nav a")[0]["bottom"], size[1])
            self.assertGreater(self.boxes("#findings")[0]["top"], size[1])
            self.browser.find_element(By.CSS_SELECTOR, "nav a").click()
            self.assertTrue(0 <= self.boxes("#findings")[0]["top"] < size[1] / 2)


class Figures(ReportTest):
    def test_among_many_components_the_leaders_can_be_counted_above_the_noise(self) -> None:
        self.open("pca", samples.factors(5, features=120, rows=150))
        self.assertEqual(self.headlines()["components above noise"], "5")
        resize(self.browser, SMALL_PHONE)
        bars, (noise,) = self.boxes("figure:has(.noise) rect"), self.boxes(".noise")
        self.assertGreater(min(bar["width"] for bar in bars), 5)
        self.assertGreater(min(bar["height"] for bar in bars[:5]), 60)
        self.assertEqual([bar["top"] < noise["top"] for bar in bars[:8]], [True] * 5 + [False] * 3)
        self.assert_legible_at_all_widths()

    def test_a_wild_cell_among_thousands_of_rows_is_drawn_and_labeled(self) -> None:
        lines = clouds("AB", features=4, rows_each=3000).splitlines()
        lines[4321] = "99999," + lines[4321].split(",", 1)[1]
        for flags in ((), ("--components", "1"), ("--robust",)):
            with self.subTest(flags=flags):
                self.open("pca", "\n".join(lines), *flags)
                self.assertRegex(" ".join(self.texts("section li")), r"lines? [\d, ]*4322")
                self.assertIn("line 4322", self.texts("figure:first-child .name"))
                (frame,) = self.boxes("figure:first-child .plot svg")
                rings = self.boxes("figure:first-child .outlier")
                self.assertTrue(any(frame["left"] < ring["right"] and ring["left"] < frame["right"] for ring in rings))
                self.assert_legible_at_all_widths()

    def test_the_labels_of_many_classes_leave_the_points_in_view_on_a_phone(self) -> None:
        for classes in (list(string.ascii_uppercase), numbered(26), numbered(12)):
            self.open("lda", clouds(classes, features=10, rows_each=40, apart=1))
            resize(self.browser, SMALL_PHONE)
            for card in (1, 2):
                within = f".cards:first-of-type figure:nth-child({card})"
                names, points = self.boxes(f"{within} .name"), self.boxes(f"{within} .point")
                self.assertGreaterEqual(len(names), len(classes))
                centers = [(point["x"] + point["width"] / 2, point["y"] + point["height"] / 2) for point in points]
                hidden = sum(
                    any(name["left"] < x < name["right"] and name["top"] < y < name["bottom"] for name in names)
                    for x, y in centers
                )
                self.assertLess(hidden / len(points), 0.1, f"{classes[-1]}, card {card}")
            self.assert_legible_at_all_widths()

    def test_a_spectrums_loadings_and_ranking_are_curves_that_peak_at_its_band(self) -> None:
        script = """const curve = document.querySelector(arguments[0]);
            const points = [...curve.getAttribute('d').matchAll(/[ML](\\S+) ([^ML]+)/g)];
            return points.reduce((a, b) => (+b[2] < +a[2] ? b : a))[1] / curve.ownerSVGElement.viewBox.baseVal.width"""
        for names in (
            [f"{1100 + 4 * j}" for j in range(101)],
            [f"X{1800 - 3.857 * j:.2f}" for j in range(101)],
            [f"{400 + j / 2} <nm>" for j in range(2001)],
        ):
            band = 3 * (len(names) - 1) // 10
            for method, card in (("pca", "Loadings"), ("lda", "Features that matter")):
                with self.subTest(name=names[0], method=method):
                    self.open(method, samples.spectra(names, band, rows=24))
                    self.assertEqual(self.texts(".bars"), [])
                    self.assertNotIn("Biplot", self.texts("h2"))
                    peak = self.texts(".peaks", card)[0].removeprefix("Peaks at ").split(", ")[0]
                    self.assertIn(peak, names[band - 1 : band + 2])
                    self.assertAlmostEqual(self.browser.execute_script(script, ".spectrum"), 0.3, delta=0.011)
                    self.assert_legible_at_all_widths()

    def test_the_shading_is_what_a_model_that_tuned_itself_predicts(self) -> None:
        header, *lines = clouds("ABC", features=30, rows_each=80, apart=0.2).splitlines()
        result = self.open("lda", "\n".join([header, *lines[:15], *lines[80:115], *lines[160:]]), "--cv", "none")
        script = """const figure = document.querySelector('figure');
            const regions = [...figure.querySelectorAll('.region')];
            return [...figure.querySelectorAll('.point')].map(point => {
              const [x, y] = point.getAttribute('d').match(/^M(\\S+) ([\\d.]+)/).slice(1).map(Number);
              return regions.findIndex(region => region.isPointInFill(new DOMPoint(x, y)));
            })"""
        shaded = self.browser.execute_script(script)
        for k, column in enumerate(zip(*result["confusion"]["counts"], strict=True)):
            self.assertAlmostEqual(shaded.count(k), sum(column), delta=1)  # A row may lie within a pixel of a border.

    def test_after_varimax_the_bars_are_the_rotated_loadings(self) -> None:
        result = self.open("pca", IRIS, "--standardize", "--components", "2", "--varimax")
        names = IRIS.split("\n", 1)[0].split(",")[:-1]
        card, panel = "Loadings after varimax", ".bars:nth-child(2)"
        self.assertRegex(self.texts(f"{panel} caption", card)[0], "^RC2 ")
        self.assertEqual(
            dict(zip(self.texts(f"{panel} th", card), self.texts(f"{panel} td:last-child", card), strict=True)),
            {name: f"{row[1]:.3f}" for name, row in zip(names, result["rotated_loadings"], strict=True)},
        )
        self.assert_legible_at_all_widths()

    def test_a_curve_skips_a_missing_band(self) -> None:
        self.open("pca", samples.spectra([f"{1000 + 2 * j + 200 * (j >= 20)}" for j in range(40)], band=5))
        path = self.browser.find_element(By.CSS_SELECTOR, ".spectrum").get_attribute("d")
        self.assertEqual([part.count("L") for part in str(path).split("M")[1:]], [19, 19])

    def test_counters_and_identifiers_are_no_spectrum(self) -> None:
        identifiers = sorted(random.Random(7).sample(range(10**5), 40))
        for names in (
            [f"q{j}" for j in range(1, 41)],
            [str(number) for number in identifiers],
            [f"{1000 + 2 * (j % 20)}.{j // 20}" for j in range(40)],
        ):
            self.open("pca", samples.spectra(names, band=5))
            self.assertEqual(self.texts(".spectrum"), [])
            self.assertEqual(self.texts("th", "Loadings")[0], names[5])

    def test_a_validated_classifier_sets_its_claims_beside_its_accuracy(self) -> None:
        card = "Claimed and observed accuracy"
        script = """const figure = document.querySelector('figure:has(.ideal)');
            const box = figure.querySelector('.ideal').getBBox();
            const dots = [...figure.querySelectorAll('circle')].map(dot => [dot.cx, dot.cy].map(c => c.baseVal.value));
            return dots.map(([x, y]) => [50 + 50 * (x - box.x) / box.width, 100 - 50 * (y - box.y) / box.height])"""
        # Two unit Gaussians, 2 apart: LDA's posteriors are true, and it is right in Phi(1) of the rows.
        gaussian = NormalDist()
        rows = [(gaussian.inv_cdf((i + 0.5) / 500) + 2 * k, k) for i in range(500) for k in (0, 1)]
        self.open("lda", samples.table("x", rows))
        dots = self.browser.execute_script(script)
        self.assertGreater(len(dots), 2)
        for claimed, observed in dots:
            self.assertAlmostEqual(claimed, observed, delta=2)
        for share in re.findall(r"(\d+\.\d)%", self.texts("figcaption", card)[0]):
            self.assertAlmostEqual(float(share), 100 * gaussian.cdf(1), delta=0.3)
        self.assert_legible_at_all_widths()

        # With priors of 19 to 1 for classes of equal size, it claims more than it achieves.
        self.open("lda", samples.table("x", rows), "--priors", "0.95,0.05")
        self.assertGreater(max(claimed - observed for claimed, observed in self.browser.execute_script(script)), 30)
        self.open("lda", IRIS, "--cv", "none")
        self.assertNotIn(card, self.texts("h2"))
