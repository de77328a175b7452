"""predict and transform."""

import json
import statistics

from command import IRIS, CommandTest, Table, iris, join, parse, reference


class SavedModels(CommandTest):
    def apply(self, command: str, text: str, *flags: str) -> Table:
        return parse(self.output(command, "model.json", "-", *flags, stdin=text))

    def test_posteriors_match_mass(self) -> None:
        for method, flags in (("lda", []), ("qda", []), ("mda", ["--subclasses", "1"])):
            with self.subTest(method):
                self.fit(method, IRIS, "--save", "model.json", *flags)
                header, *rows = self.apply("predict", join(iris()))
                expected = reference("iris")["qda" if method == "qda" else "lda"]
                self.assertEqual(header, ["predicted", "p_setosa", "p_versicolor", "p_virginica"])
                self.assertEqual(sum(new[0] != old[4] for new, old in zip(rows, iris()[1:], strict=True)), 3)
                for row, posteriors in zip(rows[:20], expected["posteriors"], strict=True):
                    self.assert_close(
                        [float(cell) / p for cell, p in zip(row[1:], posteriors, strict=True)], [1, 1, 1], 1e-6
                    )

    def test_pc_scores_have_prcomps_variances(self) -> None:
        self.fit("pca", IRIS, "--save", "model.json", "--components", 2)
        header, *rows = self.apply("transform", join(iris()))
        self.assertEqual(header, ["PC1", "PC2"])
        variances = [statistics.variance(map(float, column)) for column in zip(*rows, strict=True)]
        self.assert_close(variances, reference("iris")["pca"]["unscaled"]["variances"][:2])

    def test_ld_scores_have_unit_variance_within_classes(self) -> None:
        self.fit("lda", IRIS, "--save", "model.json")
        header, *rows = self.apply("transform", join(iris()))
        self.assertEqual(header, ["LD1", "LD2"])
        for scores in zip(*rows, strict=True):
            within = [statistics.variance(map(float, scores[start : start + 50])) for start in (0, 50, 100)]
            self.assertAlmostEqual(statistics.mean(within), 1)

    def test_columns_are_matched_by_name(self) -> None:
        self.fit("lda", IRIS, "--save", "model.json")
        header, *rows = (["a note", *reversed(row[:4])] for row in iris())
        shuffled = join([[name.upper() for name in header], *rows], ";")
        self.assertEqual(self.apply("predict", shuffled), self.apply("predict", join(iris())))
        self.assert_refused(["predict", "model.json", self.write(join(row[1:] for row in iris()))], '"Sepal.Length"')

    def test_a_row_with_a_missing_value_keeps_its_place(self) -> None:
        self.fit("lda", IRIS, "--save", "model.json")
        rows = iris()
        rows[2][0] = rows[150][1] = "NA"
        expected = self.apply("predict", join(iris()))
        expected[2] = expected[150] = [""] * 4
        self.assertEqual(
            [row[0] for row in self.apply("predict", join(rows), "--drop-missing")], [row[0] for row in expected]
        )
        self.assert_refused(["predict", "model.json", self.write(join(rows))], "line 3", "--drop-missing")

    def test_a_row_of_empty_cells_keeps_its_place_and_its_kept_cells(self) -> None:
        self.fit("lda", IRIS, "--features", "3-4", "--save", "model.json")
        for flags in ([], ["--drop-missing"]):
            rows = self.apply("predict", "Petal.Length,Petal.Width\n1.4,0.2\n,\n\n6,2.5\n", *flags)
            self.assertEqual([row[0] for row in rows[1:]], ["setosa", "", "virginica"])
        text = 'id,Petal.Length,Petal.Width\n"a, b",1.4,0.2\n007,,\n@c,6,2.5\n'
        rows = self.apply("transform", text, "--keep", "id", "--drop-missing")
        self.assertEqual([(row[0], row[1] != "") for row in rows[1:]], [("a, b", True), ("007", False), ("'@c", True)])
        self.fit("lda", IRIS, "--features", 3, "--save", "model.json")
        rows = self.apply("predict", 'Petal.Length\n1.4\n\n""\n6\n')
        self.assertEqual([row[0] for row in rows[1:]], ["setosa", "", "", "virginica"])

    def test_a_binary_model_predicts_the_same(self) -> None:
        self.fit("qda", IRIS, "--save", "model.json")
        self.fit("qda", IRIS, "--save", "model.msgpack")
        self.assertNotEqual((self.folder / "model.msgpack").read_bytes()[:1], b"{")
        self.assertEqual(self.output("predict", "model.msgpack", IRIS), self.output("predict", "model.json", IRIS))

    def test_categories_are_remembered_and_a_new_one_is_named(self) -> None:
        data = self.write("site,label\n" + "east,a\nwest,b\n" * 9 + "west,a\neast,b\n")
        self.fit("lda", data, "--categorical", "site", "--save", "model.json")
        self.assertEqual(self.apply("predict", "site\nwest\n")[1][0], "b")
        self.assert_refused(["predict", "model.json", self.write("site\nnorth\n")], "line 2", '"north"', '"east"')

    def test_labels_stay_text_in_a_spreadsheet(self) -> None:
        labels = ["=1+1", "@SUM(A1)", "-1", '"a, ""b"""']
        data = self.write("x,label\n" + join([10 * k + i, label] for k, label in enumerate(labels) for i in range(3)))
        self.fit("lda", data, "--save", "model.json")
        predicted = [row[0] for row in self.apply("predict", "x\n1\n11\n21\n31\n")[1:]]
        self.assertEqual(predicted, ["'=1+1", "'@SUM(A1)", "-1", 'a, "b"'])

    def test_a_model_that_cannot_do_the_job_says_what_can(self) -> None:
        self.fit("pca", IRIS, "--save", "pca.json")
        self.assert_refused(["predict", "pca.json", IRIS], "transform")
        self.fit("qda", IRIS, "--save", "qda.json")
        self.assert_refused(["transform", "qda.json", IRIS], "predict")

    def test_a_damaged_model_is_named(self) -> None:
        self.fit("lda", IRIS, "--save", "model.json")
        text = (self.folder / "model.json").read_text()
        model = json.loads(text)
        too_few = json.dumps({**model, "columns": model["columns"][1:]})
        for damaged in (text[: len(text) // 2], "[" * 100_000, "{}", too_few, json.dumps({**model, "columns": 3})):
            self.assert_refused(["predict", self.write(damaged, "damaged.json"), IRIS], "damaged.json")
