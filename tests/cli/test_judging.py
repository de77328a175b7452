"""The headline, the tables and the files of results. Counts on wdbc are scikit-learn's, on the same folds."""

import json
import math
import random

from command import FILES, IRIS, ROOT, TEXTBOOK, WDBC, CommandTest, iris, join, noise, parse, reference, wdbc_with_sites


class Headline(CommandTest):
    def test_noise_scores_at_chance_by_default(self) -> None:
        data = self.write(noise(60, 200))
        for method in ("lda", "qda", "mda"):
            confusion = self.fit(method, data)["confusion"]
            self.assertTrue(confusion["validated"])
            self.assertLess(confusion["accuracy"], 0.7)
        self.assertIn("10 folds", self.fit("lda", data, "--shrinkage", "none")["confusion"]["basis"])
        self.assertRegex(self.output("lda", data, "--label", "label", "--cv", "none"), "correct, not validated")

    def test_a_default_that_tuned_itself_says_so_and_is_validated_in_folds(self) -> None:
        result = self.fit("lda", self.write(noise(90, 30)), "--report", "page.html")
        sentences = [remark for remark in result["remarks"] if "left" in remark and "shr" in remark.lower()]
        self.assertEqual((len(sentences), result["confusion"]["basis"]), (1, "left-out rows (10 folds)"))
        self.assertIn(sentences[0][:20], self.read("page.html"))
        self.assertEqual(sum(part["rows"] for part in result["confusion"]["calibration"]), 90)

    def test_a_model_that_cannot_be_validated_says_so(self) -> None:
        result = self.fit("lda", self.write("x,label\n1,a\n2,a\n4,b\n"), "--priors", "equal", "--robust")
        self.assertFalse(result["confusion"]["validated"])
        self.assertIn("could not be validated", " ".join(result["notes"]))

    def test_many_classes_are_judged_without_holding_every_posterior(self) -> None:
        rows = [[i % 1000 * 10 + i % 3, f"c{i % 1000}"] for i in range(110_000)] + [[11, "c0"]]
        text = self.output("lda", self.write(join([["x", "label"], *rows])), "--label", "label")
        self.assertRegex(text, r"1 error in 110,001 rows: .* not validated")

    def test_one_error_in_many_rows_is_not_rounded_away(self) -> None:
        rows = [[i % 2 * 100 + i % 7, i % 2] for i in range(4999)] + [[3, 1]]
        text = self.output("lda", self.write(join([["x", "label"], *rows])), "--label", "label")
        self.assertIn("1 error in 5,000 rows: 99.98% correct, against 50.0%", text)

    def test_a_test_file_gives_the_confusion_and_its_measures(self) -> None:
        header, *rows = parse(WDBC.read_text())
        train = self.write(join([header, *rows[::2]]))
        test = self.write(join(row[::-1] for row in [header, *rows[1::2]]), "test.csv")
        for method, counts, auc in (
            ("qda", [[164, 10], [10, 100]], 0.9767502612330199),
            ("lda", [[172, 2], [14, 96]], 0.9919540229885058),
        ):
            confusion = self.fit(method, train, *TEXTBOOK[method], "--test", test, "--predictions", "out.csv")[
                "confusion"
            ]
            self.assertEqual((confusion["counts"], confusion["validated"]), (counts, True))
            self.assert_close([confusion["auc"], confusion["baseline"]], [auc, 174 / 284])
        self.assert_close(confusion["recall"] + confusion["precision"], [172 / 174, 96 / 110, 172 / 186, 96 / 98])
        self.assertEqual(sum(row[1] != row[2] for row in parse(self.read("out.csv"))[1:]), 16)
        strange = self.write(join([header, [*rows[0][:-1], "unsure"]]), "strange.csv")
        self.assert_refused(["lda", train, "--label", "label", "--test", strange], "strange.csv: line 2", '"unsure"')

    def test_groups_are_left_out_whole(self) -> None:
        data = self.write(wdbc_with_sites())
        for method in ("lda", "qda"):
            result = self.fit(method, data, *TEXTBOOK[method], "--groups", "site")
            self.assertEqual((result["confusion"]["errors"], len(result["features"])), (25, 30))
            self.assertEqual(
                self.fit(method, data, *TEXTBOOK[method], "--groups", "site", "--cv", 5)["confusion"]["errors"], 27
            )

    def test_groups_expose_a_model_that_only_knows_the_subjects(self) -> None:
        generator = random.Random(6)
        subjects = [[generator.gauss(0, 1) for _ in range(30)] for _ in range(30)]
        rows = ([x + generator.gauss(0, 0.1) for x in subjects[i % 30]] + [f"s{i % 30}", i % 2] for i in range(300))
        data = self.write(join([[f"x{j}" for j in range(30)] + ["who", "label"], *rows]))
        self.assertGreater(self.fit("lda", data, "--exclude", "who")["confusion"]["accuracy"], 0.95)
        self.assertLess(self.fit("lda", data, "--groups", "who")["confusion"]["accuracy"], 0.75)

    def test_pca_warns_of_units_and_of_too_few_components(self) -> None:
        self.assertRegex(" ".join(self.fit("pca", WDBC)["notes"]), "worst_area.*--standardize")
        self.assertEqual(self.fit("pca", WDBC, "--standardize")["notes"] + self.fit("pca", IRIS)["notes"], [])
        notes = self.fit("pca", ROOT / "examples/data/digits.csv", "--components", 64)["notes"]
        self.assertIn("only 61 components", " ".join(notes))


class Tables(CommandTest):
    def test_the_statistics_are_those_of_r_and_scikit_learn(self) -> None:
        result, expected = self.fit("lda", IRIS), reference("iris")
        for key, wanted in {**expected["manova"], "box_m": expected["box_m"]}.items():
            for field in result.get(key, []):
                self.assertTrue(math.isclose(result[key][field], wanted[field], rel_tol=1e-7), (key, field))
        self.assertEqual(len(result["wilks"]) + len(result["pillai"]) + len(result["box_m"]), 14)
        eigenvalues = [s * s * 2 / 147 for s in expected["lda"]["svd"]]
        self.assert_close(result["canonical_correlations"], [math.sqrt(e / (1 + e)) for e in eigenvalues])
        self.assert_close([result["direction_tests"][1]["chi_square"]], [145.5 * math.log1p(eigenvalues[1])])
        self.assert_close(result["univariate_f"], [119.2645021845, 49.1600400896, 1180.161182253, 960.007146802])
        # The figures that SPSS and SAS print for these data.
        self.assert_close(result["f_to_remove"], [4.721, 21.936, 35.590, 24.904], 1e-4)
        self.assert_close([row[0] for row in result["standardized_coefficients"]], [-0.427, -0.521, 0.947, 0.575], 5e-4)
        self.assert_close([row[0] for row in result["structure_correlations"]], [0.223, -0.119, 0.706, 0.633], 5e-4)
        self.assert_close(result["classification_constants"], [-86.308, -72.853, -104.368], 1e-5)

    def test_the_default_is_brief_and_details_has_every_table(self) -> None:
        brief = self.output("lda", WDBC, "--label", "label")
        self.assertLess(brief.index("Ranking"), brief.index("Confusion"))
        self.assertLess(brief[: brief.index("Assumptions")].count("\n"), 32)
        details = self.output("lda", WDBC, "--label", "label", "--details")
        for title in (
            "Wilks",
            "canonical",
            "Box's M",
            "Standardized",
            "Structure",
            "Univariate",
            "F-to-remove",
            "functions",
        ):
            self.assertEqual((title in brief, title in details), (False, True), title)

    def test_a_test_that_the_data_do_not_allow_is_named(self) -> None:
        result = self.fit("lda", self.write(noise(20, 50)))
        self.assertEqual(("wilks" in result, len(result["univariate_f"])), (False, 50))
        self.assertIn("degrees of freedom", " ".join(result["omissions"]))

    def test_a_feature_on_the_third_direction_ranks_among_those_that_matter(self) -> None:
        for method in ("lda", "qda", "mda"):
            ranking = self.fit(method, FILES / "third-direction.csv", "--cv", "none")["ranking"]
            self.assertEqual({entry["feature"] for entry in ranking[:3]}, {"f0", "f1", "key"})


class ResultFiles(CommandTest):
    def test_validated_predictions_keep_their_ids(self) -> None:
        table = [[f"=p{i}" if i else "name", *row] for i, row in enumerate(iris())]
        self.output(
            "lda", self.write(join(table)), "--label", "label", "--keep", "name", "--quiet", "--predictions", "p.csv"
        )
        header, *rows = parse(self.read("p.csv"))
        self.assertEqual(header[:5], ["name", "line", "actual", "predicted", "p_setosa"])
        # The flowers that MASS gets wrong when it leaves one out.
        self.assertEqual(
            [row[:2] for row in rows if row[2] != row[3]], [[f"'=p{i}", str(i + 1)] for i in (71, 84, 134)]
        )

    def test_the_coefficients_file_has_the_directions_and_functions(self) -> None:
        self.fit("lda", IRIS, "--coefficients", "c.csv")
        header, *rows, constants = parse(self.read("c.csv"))
        self.assert_close(
            [row[header.index("LD1")] for row in rows], [r[0] for r in reference("iris")["lda"]["scaling"]]
        )
        self.assert_close([constants[header.index("function_setosa")]], [-86.308], 1e-5)
        self.fit("pca", WDBC, "--standardize", "--loadings", "c.csv")
        header, *rows = parse(self.read("c.csv"))
        self.assert_close([sum(float(cell) ** 2 for cell in row[1:]) for row in rows], [1] * 30)

    def test_the_penguins_go_from_the_published_file_to_predictions(self) -> None:
        data = ROOT / "examples/data/palmer_penguins.csv"
        self.assert_refused(["lda", data, "--label", "species"], "--categorical island,sex", "--missing estimate")
        flags = ["--categorical", "island,sex", "--missing", "estimate", "--save", "model.json", "--json"]
        result = json.loads(self.output("lda", data, "--label", "species", *flags))
        self.assertEqual((result["confusion"]["total"], result["confusion"]["validated"]), (344, True))
        self.assertLess(result["confusion"]["errors"], 4)
        predicted = parse(self.output("predict", "model.json", data, "--keep", "species,island"))
        self.assertEqual((len(predicted), predicted[4][:3]), (345, ["Adelie", "Torgersen", "Adelie"]))
