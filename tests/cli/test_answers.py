"""How many components there are, what they mean, and which rows are strangers."""

import json
import random
import statistics
from collections.abc import Sequence

from command import IRIS, WDBC, CommandTest, join, noise, parse

HEADER = [f"x{j}" for j in range(12)] + ["label"]


def factor_rows(count: int, seed: int, shift: float = 0) -> list[list[float]]:
    """Three factors, each behind four columns, and two classes that differ in the first."""
    generator = random.Random(seed)
    rows = []
    for i in range(count):
        factors = [generator.gauss(3 * (i % 2), 1), generator.gauss(0, 1.5), generator.gauss(0, 1.2)]
        rows.append([factors[j // 4] + generator.gauss(shift * (j == 5), 0.4) for j in range(12)] + [i % 2])
    return rows


class Components(CommandTest):
    def test_planted_factors_are_counted_and_kept(self) -> None:
        data = self.write(join([HEADER, *factor_rows(300, 1)]))
        self.assertIn("3 components stand above noise", self.output("pca", data, "--label", "label"))
        self.assertEqual(len(self.fit("pca", data, "--components", "auto", "--standardize")["variances"]), 3)
        result = self.fit("lda", data, "--pca", "auto")
        self.assertEqual(result["model_features"], ["PC1", "PC2", "PC3"])
        self.assertAlmostEqual(result["confusion"]["accuracy"], 0.93, delta=0.04)  # Phi(3 / 2.04).
        self.assertEqual(self.fit("pca", self.write(noise(300, 12)), "--standardize")["components_above_noise"], 0)

    def test_varimax_gives_each_factor_its_columns_and_is_saved(self) -> None:
        data = self.write(join([HEADER, *factor_rows(300, 2)]))
        result = self.fit("pca", data, "--standardize", "--varimax", "--save", "model.json", "--loadings", "l.csv")
        homes = [max(range(3), key=lambda k: abs(row[k])) for row in result["rotated_loadings"]]
        self.assertEqual([len(set(homes[j : j + 4])) for j in (0, 4, 8)] + [len(set(homes))], [1, 1, 1, 3])
        self.assertAlmostEqual(sum(result["rotated_variances"]), sum(result["variances"]))
        self.assertEqual(parse(self.read("l.csv"))[0][-3:], ["RC1", "RC2", "RC3"])
        header, *rows = parse(self.output("transform", "model.json", data))
        scores = [list(map(float, column)) for column in zip(*rows, strict=True)]
        first = [row[0] for row in factor_rows(300, 2)]
        self.assertEqual(header, ["RC1", "RC2", "RC3"])
        self.assert_close([statistics.correlation(first, column) for column in scores], result["rotated_loadings"][0])
        self.assert_refused(["export", "model.json"], "--varimax")


class Strangers(CommandTest):
    def share_marked(self, command: str, rows: Sequence[Sequence[object]]) -> float:
        header, *lines = parse(self.output(command, "model.json", "-", stdin=join([HEADER, *rows])))
        self.assertEqual(header[-1], "stranger")
        return statistics.mean(int(line[-1]) for line in lines)

    def test_a_limit_marks_few_new_rows_and_nearly_all_strangers(self) -> None:
        data = self.write(join([HEADER, *factor_rows(600, 3)]))
        for method, command, flags, share in (
            ("lda", "predict", [], 0.05),
            ("lda", "transform", ["--robust"], 0.05),
            ("qda", "predict", ["--select", 12, "--seed", 1], None),
            ("pca", "transform", ["--components", "auto"], 1 - 0.95**2),  # Past either of two limits.
        ):
            with self.subTest(method, flags=flags):
                self.output(
                    method, data, "--label", "label", "--limit", 0.95, "--quiet", "--save", "model.json", *flags
                )
                self.assertAlmostEqual(self.share_marked(command, factor_rows(2000, 4)), share or 0.05, delta=0.03)
                if share:
                    self.assertGreater(self.share_marked(command, factor_rows(200, 5, 4)), 0.95)

    def test_replicates_must_stay_together(self) -> None:
        generator = random.Random(6)
        rows = [
            [*(x + generator.gauss(0, 0.01) for x in row[:-1]), row[-1], f"s{i}"]
            for i, row in enumerate(factor_rows(40, 7))
            for _ in range(5)
        ]
        data = self.write(join([[*HEADER, "sample"], *rows]))
        for method, key, flags in (("lda", "distance_limit", []), ("pca", "q_limit", ["--components", 6])):
            apart = self.fit(method, data, "--limit", 0.9, "--exclude", "sample", *flags)[key]
            self.assertGreater(self.fit(method, data, "--limit", 0.9, "--groups", "sample", *flags)[key], 1.1 * apart)

    def test_rows_with_holes_are_judged_and_gaps_keep_their_width(self) -> None:
        rows: list[list[object]] = [[*row] for row in factor_rows(200, 8)]
        for i in range(0, 200, 5):
            rows[i][i % 12] = "NA"
        data = self.write(join([HEADER, *rows]))
        for method, command in (("lda", "predict"), ("pca", "transform")):
            self.fit(method, data, "--missing", "estimate", "--limit", 0.95, "--save", "model.json")
            self.assertLess(self.share_marked(command, rows), 0.1)
            self.assertEqual(len(set(map(len, parse(self.output(command, "model.json", data, "--drop-missing"))))), 1)

    def test_a_header_takes_the_saved_limit(self) -> None:
        self.fit("lda", IRIS, "--limit", 0.95, "--save", "model.json")
        self.assertIn("model_is_stranger(", self.output("export", "model.json"))
        self.fit("lda", IRIS, "--save-covariance", "--save", "model.json")
        self.assertNotIn("model_distance(", self.output("export", "model.json"))
        self.assertIn("model_distance(", self.output("export", "model.json", "--distances"))
        self.assert_refused(["lda", IRIS, "--label", "label", "--limit", 0.9999], "--limit")

    def test_a_covariance_that_holds_a_row_is_saved_only_on_request(self) -> None:
        header, *rows = parse(WDBC.read_text())
        towns = ["Abla" if i == 7 else "BC"[i % 2] for i in range(len(rows))]
        rows[3][0] = "NA"
        data = self.write(join([["town", *header], *([town, *row] for town, row in zip(towns, rows, strict=True))]))
        fit = ["lda", data, "--label", "label", "--categorical", "town", "--cv", "none", "--save", "model.json"]
        self.assert_refused([*fit, "--drop-missing", "--limit", 0.9], '"town"', "--save-covariance")
        notes = json.loads(self.output(*fit, "--missing", "estimate", "--json"))["notes"]
        self.assertRegex(" ".join(notes), '"town".*--save-covariance')
        self.output(*fit, "--missing", "estimate", "--save-covariance")
        self.assertEqual(len(parse(self.output("predict", "model.json", data))), 570)
