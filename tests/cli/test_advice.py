"""The advice of findings and notes: it names the cause, and following it runs and helps."""

import random
import re
import shlex
from collections.abc import Sequence

from command import WDBC, CommandTest, iris, join


def transforms_in(findings: Sequence[str]) -> list[str]:
    """The flags with which the findings end, as a shell would split them."""
    found = (re.search(r": (--(log|sqrt).*)$", finding) for finding in findings)
    return [word for match in found if match for word in shlex.split(match[1])]


def lognormal(names: Sequence[str], rows: int = 600) -> list[list[object]]:
    generator = random.Random(1)
    body: list[list[object]] = [
        [*(round(generator.lognormvariate(0.3 * (i % 2), 0.8), 5) for _ in names), "ab"[i % 2]] for i in range(rows)
    ]
    return [[*names, "label"], *body]


class AdviceTest(CommandTest):
    def test_one_wild_cell_in_a_pca_is_blamed_on_its_row_and_not_on_units(self) -> None:
        table = iris()
        table[40][1] = "99999"
        data = self.write(join(table))
        result = self.fit("pca", data, "--report", "page.html")
        self.assertEqual(result["outlier_lines"], [41])
        self.assertRegex(" ".join(result["findings"]), "line 41 .*--robust")
        self.assertIn("class='outlier'", self.read("page.html"))
        for flags in ([], ["--quiet", "--save", "model.json"]):
            done = self.separa("pca", data, "--label", "label", *flags)
            text = " ".join((done.stdout + done.stderr).split())
            self.assertRegex(text, "because of the row on line 41.*--robust")
            self.assertNotIn("--standardize", text)
        robust = self.fit("pca", data, "--robust")
        self.assertAlmostEqual(robust["variances"][0], 4.228, delta=0.05)  # That of all of iris, by prcomp.

    def test_units_are_still_blamed_where_a_whole_column_is_large(self) -> None:
        header, *rows = iris()
        done = self.separa(
            "pca", self.write(join([header, *([r[0] + "e3", *r[1:]] for r in rows)])), "--label", "label"
        )
        self.assertIn("--standardize", done.stdout + done.stderr)
        self.assertNotIn("--robust", done.stdout + done.stderr)

    def test_the_transforms_advised_for_wdbc_give_a_better_fit(self) -> None:
        plain = self.fit("lda", WDBC, "--cv", "loo")
        flags = transforms_in(plain["findings"])
        self.assertEqual(flags[::2], ["--log", "--sqrt"])
        self.assertIn("worst_concavity", flags[3].split(","))  # It holds zeros.
        advised = self.fit("lda", WDBC, "--cv", "loo", *flags)
        self.assertLess(advised["confusion"]["errors"], plain["confusion"]["errors"])
        self.assertFalse(set(",".join(transforms_in(advised["findings"])[1::2]).split(",")) & set(flags[1].split(",")))

    def test_advised_flags_take_awkward_names_and_pass_over_zeros_that_the_check_did_not_see(self) -> None:
        table = lognormal(["-a", "my b", '"c,d"', "e"])
        table[5][0], table[5][3] = "NA", 0
        data = self.write(join(table))
        flags = transforms_in(self.fit("lda", data, "--missing", "estimate")["findings"])
        features = self.fit("lda", data, "--missing", "estimate", *flags)["features"]
        self.assertEqual(features, ["log(-a)", "log(my b)", "log(c,d)", "e"])

    def test_many_skewed_columns_are_advised_as_one_range(self) -> None:
        table = lognormal([f"g{j}" for j in range(60)])
        table[1][7] = 1e-9  # Alone, this column would be advised a root.
        data = self.write(join(table))
        flags = transforms_in(self.fit("lda", data)["findings"])
        self.assertEqual(set(flags), {"--log", "g0:g59"})
        self.assertNotRegex(" ".join(self.fit("lda", data, *flags)["findings"]), "are badly skewed")

    def test_a_class_that_is_never_predicted_is_found_and_equal_priors_mend_it(self) -> None:
        generator = random.Random(2)
        rows = ([generator.gauss(i < 50, 1), generator.gauss(0, 1), "fraud" if i < 50 else "ok"] for i in range(5050))
        data = self.write(join([["a", "b", "label"], *rows]))
        self.assertRegex(self.fit("lda", data)["findings"][0], "fraud is never predicted.*--priors equal")
        advised = self.fit("lda", data, "--priors", "equal")
        self.assertEqual(advised["findings"], [])
        self.assertGreater(advised["confusion"]["counts"][0][0], 25)

    def test_replicates_that_groups_names_are_not_taken_for_subclasses(self) -> None:
        generator = random.Random(3)
        samples = [[generator.gauss(s % 2, 1) for _ in range(4)] for s in range(16)]
        rows = (
            [*(generator.gauss(value, 0.05) for value in samples[s]), "ab"[s % 2], f"s{s}"]
            for s in range(16)
            for _ in range(12)
        )
        data = self.write(join([["a", "b", "c", "d", "label", "sample"], *rows]))
        self.assertIn("distinct groups", " ".join(self.fit("lda", data, "--exclude", "sample")["findings"]))
        self.assertNotIn("distinct groups", " ".join(self.fit("lda", data, "--groups", "sample")["findings"]))

    def test_a_column_that_gives_the_label_away_is_advised_out_by_name(self) -> None:
        header, *rows = iris()
        data = self.write(join([[*header, "code"], *([*row, len(row[-1]) + 0.5] for row in rows)]))
        self.assertRegex(self.fit("lda", data)["findings"][-1], "--exclude code$")
