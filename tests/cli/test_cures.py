"""Outliers, holes, selection, components, kernels, weights and priors: fitted in each fold, and saved."""

import math
import random
import statistics
from pathlib import Path

from command import IRIS, WDBC, CommandTest, iris, join, noise, parse, wdbc_with_sites


def rings(rows: int) -> str:
    generator = random.Random(7)
    points = ((generator.gauss(1 + 2 * (i % 2), 0.2), generator.uniform(0, 7), i % 2) for i in range(rows))
    return join([["x", "y", "label"], *([r * math.cos(t), r * math.sin(t), k] for r, t, k in points)])


def iris_with_holes() -> str:
    rows = iris()
    for i in range(3, 150, 7):
        rows[i][i % 4] = "NA"
    return join(rows)


class Cures(CommandTest):
    def errors_of_saved_model(self, data: Path) -> int:
        rows = parse(self.output("predict", "model.json", data, "--keep", "label"))[1:]
        return sum(row[0] != row[1] for row in rows)

    def test_pca_then_a_classifier_gives_scikit_learns_errors(self) -> None:
        data = self.write(wdbc_with_sites())
        for method, flags, errors in (("lda", [], 36), ("lda", ["--standardize"], 29), ("qda", ["--standardize"], 24)):
            result = self.fit(method, data, "--groups", "site", "--pca", 5, *flags)
            self.assertEqual((result["confusion"]["errors"], result["model_features"][-1]), (errors, "PC5"))
            self.assertEqual(len(result["ranking"]), 30)

    def test_coefficients_after_all_components_are_those_of_the_features(self) -> None:
        plain, reduced = self.fit("lda", IRIS), self.fit("lda", IRIS, "--pca", 9)
        self.assertIn("only 4 components", " ".join(reduced["notes"]))
        for ours, theirs in zip(reduced["directions"], plain["directions"], strict=True):
            self.assert_close([abs(value) for value in ours], [abs(value) for value in theirs])

    def test_selection_follows_stepdisc_and_is_repeated_in_each_fold(self) -> None:
        self.assertEqual(self.fit("lda", IRIS, "--select", 2)["selected"], ["Petal.Length", "Sepal.Width"])
        self.assertEqual(len(self.fit("lda", IRIS, "--select")["selected"]), 4)
        data = self.write(noise(60, 300))
        self.assertGreater(self.fit("lda", data, "--select", 10, "--cv", "none")["confusion"]["accuracy"], 0.9)
        self.assertLess(self.fit("lda", data, "--select", 10)["confusion"]["accuracy"], 0.7)

    def test_a_kernel_parts_two_rings(self) -> None:
        data = self.write(rings(240))
        self.assertGreater(self.fit("lda", data)["confusion"]["errors"], 80)
        self.assertLess(self.fit("lda", data, "--kernel", "--report", "page.html")["confusion"]["errors"], 3)
        variances = self.fit("pca", data, "--kernel", "--components", 3, "--save", "model.json")["variances"]
        scores = parse(self.output("transform", "model.json", data))[1:]
        self.assert_close([statistics.variance(map(float, column)) for column in zip(*scores, strict=True)], variances)

    def test_typos_are_left_out_and_named(self) -> None:
        rows = iris()
        for i in (5, 60, 61, 120):
            rows[i][2] = str(10 * float(rows[i][2]) + 50)
        data = self.write(join(rows))
        self.fit("lda", data, "--save", "model.json")
        self.assertGreater(self.errors_of_saved_model(IRIS), 4)
        self.assertEqual(self.fit("lda", data, "--robust", "--save", "model.json")["outlier_lines"], [6, 61, 62, 121])
        self.assertLessEqual(self.errors_of_saved_model(IRIS), 3)
        self.assertLess(self.fit("pca", data, "--robust")["variances"][0], 5)

    def test_holes_in_rare_flags_make_no_outliers(self) -> None:
        generator = random.Random(3)

        def row(label: int) -> list[object]:
            cells = [*(generator.gauss(label, 1) for _ in range(4)), *(int(generator.random() < 0.08) for _ in "abc")]
            return [*("NA" if generator.random() < 0.1 else cell for cell in cells), label]

        data = self.write(join([[*"abcdefg", "label"], *(row(i % 2) for i in range(600))]))
        for method in ("pca", "lda"):
            for flags in ([], ["--robust"]):
                found = self.fit(method, data, "--missing", "estimate", *flags)
                self.assertLessEqual(len(found.get("outlier_lines", [])), 1, (method, flags))

    def test_a_weight_counts_as_copies_in_memory_and_streamed(self) -> None:
        header, *rows = iris()
        rows *= 40
        weighted = self.write(join([["w", *header], *([i % 3, *row] for i, row in enumerate(rows))]), "weighted.csv")
        copies = self.write(join([header, *(row for i, row in enumerate(rows) for _ in range(i % 3))]))
        for method, key in (("pca", "variances"), ("lda", "eigenvalues"), ("qda", "log_determinants")):
            expected = self.fit(method, copies)[key]
            for memory in (16, 0):
                self.assert_close(self.fit(method, weighted, "--weights", "w", "--memory", memory)[key], expected)
        by_weight = self.fit("lda", weighted, "--weights", "w", "--cv", "none")["confusion"]["weighted_accuracy"]
        self.assertAlmostEqual(by_weight, self.fit("lda", copies, "--cv", "none")["confusion"]["accuracy"])
        self.assert_refused(["pca", self.write("w,x\n1,2\n-1,3\n"), "--weights", "w"], "line 3", "weight")

    def test_equal_priors_need_no_count_of_the_classes(self) -> None:
        equal = self.fit("lda", WDBC, "--priors", "equal")
        self.assertEqual(equal["priors"], [0.5, 0.5])
        self.assertEqual(equal["confusion"], self.fit("lda", WDBC, "--priors", "1,1")["confusion"])

    def test_a_missing_cell_names_both_remedies_and_any_plain_model_can_estimate_it(self) -> None:
        data = self.write(iris_with_holes())
        self.assert_refused(["lda", data, "--label", "label"], "--drop-missing", "--missing estimate")
        self.fit("lda", IRIS, "--save", "model.json")
        self.assert_refused(["predict", "model.json", data, "--missing", "estimate"], "--save-covariance")
        self.fit("lda", IRIS, "--save", "model.json", "--save-covariance")
        self.fit("lda", IRIS, "--features", "1-3", "--save", "three.json")
        marginal = parse(self.output("predict", "model.json", data, "--missing", "estimate"))[59]
        self.assert_close(marginal[1:], [float(p) for p in parse(self.output("predict", "three.json", IRIS))[59][1:]])
        empty = self.write("a,b,label\n1,,x\n2,,x\n3,,y\n5,,y\n")
        self.assert_refused(["lda", empty, "--label", "label", "--missing", "estimate"], 'column "b" has no values')

    def test_cures_combine_and_the_saved_model_needs_none_of_their_flags(self) -> None:
        holes = self.write(iris_with_holes())
        estimate = ["--missing", "estimate"]
        for method, data, flags in (
            ("lda", holes, [*estimate, "--robust", "--log", "1-2", "--priors", "equal"]),
            ("qda", holes, [*estimate, "--pca", "3", "--standardize"]),
            ("mda", holes, [*estimate, "--subclasses", "2"]),
            ("lda", holes, [*estimate, "--pca", "3", "--kernel", "--landmarks", "10"]),
            ("qda", IRIS, ["--robust", "--select", "3", "--pca", "4", "--log", "1"]),
            ("mda", IRIS, ["--select", "--weights", "2", "--subclasses", "2"]),
        ):
            with self.subTest(method, flags=flags):
                result = self.fit(method, data, *flags, "--cv", 3, "--report", "page.html")
                self.assertLess(result["confusion"]["errors"], 15)
                training = self.fit(method, data, *flags, "--cv", "none", "--save", "model.json")
                self.assertEqual(self.errors_of_saved_model(data), training["confusion"]["errors"])

    def test_what_does_not_combine_is_refused_with_the_reason(self) -> None:
        fit = ["lda", IRIS, "--label", "label"]
        self.assert_refused([*fit, "--missing", "estimate", "--select"], "complete rows", "--drop-missing")
        self.assert_refused([*fit, "--missing", "estimate", "--kernel"], "complete rows", "--pca")
        self.assert_refused([*fit, "--kernel", "--coefficients", "c.csv"], "no coefficients")
        self.assert_refused([*fit, "--cv", "none", "--predictions", "p.csv"], "--cv none")
        self.output(*fit, "--select", 2, "--save", "model.json")
        self.assert_refused(["predict", "model.json", IRIS, "--missing", "estimate"], "--drop-missing")
