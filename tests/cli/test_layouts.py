"""Tables as public archives and other programs write them. The variances are scikit-learn's."""

import gzip
import json
import re
import shlex
import statistics
from pathlib import Path
from typing import Any

from command import FILES, IRIS, CommandTest, iris, join, parse, reference

VARIANCES = [0.86913, 0.69675, 0.44497]


class LayoutTest(CommandTest):
    def pca(self, data: Path, *flags: object) -> Any:
        return json.loads(self.output("pca", data, "--json", *flags))

    def assert_has_iris_variances(self, content: str | bytes, *flags: object) -> None:
        variances = self.pca(self.write(content), *flags)["variances"]
        self.assert_close(variances, reference("iris")["pca"]["unscaled"]["variances"])

    def advice(self, data: Path, pattern: str, *flags: object) -> list[str]:
        """The flags in the message that refuses the file."""
        found = re.search(pattern, self.separa("pca", data, *flags).stderr)
        assert found
        return shlex.split(found[1])


class Layouts(LayoutTest):
    def test_each_sample_file_gives_its_variances(self) -> None:
        files: list[tuple[str, list[object], list[float]]] = [
            ("spaces.data", ["--no-header", "--label", 4], VARIANCES),
            ("aligned.txt", ["--no-header", "--label", 4], VARIANCES),
            ("write-table.txt", ["--label", "kind"], VARIANCES),
            ("packed.csv.gz", ["--label", "kind"], VARIANCES),
            ("repeated-names.csv", ["--exclude", "gene,call"], VARIANCES),
            ("repeated-names.csv", ["--features", "2,4,6"], VARIANCES),
            ("attributes.arff", ["--skip", 6, "--no-header", "--label", 4], VARIANCES),
            ("attributes.arff", ["--no-header", "--label", 4], VARIANCES),
            ("percent.csv", [], [81.82941, 0.73766, 0.44640]),
            ("genes.csv", ["--transpose"], [13.1865, 10.3878, 4.11976]),
        ]
        for name, flags, variances in files:
            with self.subTest(name, flags=flags):
                self.assert_close(self.pca(FILES / name, *flags)["variances"], variances, 1e-5)

    def test_blanks_part_cells_only_where_nothing_else_does(self) -> None:
        header, *rows = iris()
        spaced = [[*row[:4], f"{row[4]} 1 2"] for row in rows]
        variants = {
            "spaces": join(iris(), " "),
            "aligned, with CRLF": join(([f"{cell:>13}" for cell in row] for row in iris()), " ", " \r\n"),
            "spaces and tabs": join([header], " ") + join(([" ".join(row[:3]), *row[3:]] for row in rows), "\t"),
            "decimal commas": join([header], " ") + join(rows, " ").replace(".", ","),
            "quoted labels": join([header, *([*row[:4], f'"{row[4]}, a"'] for row in rows)], " "),
            "repeated tabs": join([header, *spaced], "\t").replace("\t3", "\t\t3"),
            "numbers in labels, between tabs": join([header, *spaced], "\t"),
            "numbers in labels, between commas": join([header, *spaced], ", "),
        }
        for name, content in variants.items():
            with self.subTest(name):
                self.assert_has_iris_variances(content, "--label", "label")
        self.assert_has_iris_variances(join(spaced, "\t"), "--no-header", "--label", 5)
        self.assert_has_iris_variances(join(spaced), "--no-header", "--label", 5)

    def test_an_empty_cell_between_tabs_is_missing(self) -> None:
        rows = iris()
        rows[6][1] = ""
        self.assert_refused(["pca", self.write(join(rows, "\t")), "--label", "label"], "line 7", "missing")

    def test_a_first_column_of_labels_needs_no_name(self) -> None:
        header, *rows = iris()
        for code in (str, len):
            text = join([header[:4], *([code(row[4]), *row[:4]] for row in rows)], " ")
            result = json.loads(self.output("lda", self.write(text), "--label", 1, "--json"))
            self.assertEqual((result["features"], result["confusion"]["errors"]), (header[:4], 3))

    def test_skipped_lines_may_hold_anything_and_keep_their_numbers(self) -> None:
        above = 'half a " quote\r\n"1,2,3,4,5,6\r\n'
        self.assert_has_iris_variances(above + join(iris()), "--skip", 2, "--label", "label")
        self.assert_refused(["pca", self.write(above + "a,b\n1,2\n3,x\n4,5\n"), "--skip", 2], "line 5")

    def test_a_transposed_file_fits_and_predicts_as_the_plain_one(self) -> None:
        turned = list(zip(*([f"s{i}", *row] for i, row in enumerate(iris())), strict=True))
        data = self.write(join(turned, "\t"))
        self.assertEqual(self.fit("lda", data, "--transpose", "--save", "model.json")["confusion"]["errors"], 3)
        predicted = parse(self.output("predict", "model.json", data, "--transpose", "--keep", 1))
        self.assertEqual(predicted[150][:2], ["s150", "virginica"])
        self.assert_has_iris_variances(join(row[1:] for row in turned[1:5]), "--transpose", "--no-header")
        self.assert_has_iris_variances(join(row[1:] for row in turned[:5]), "--transpose")

    def test_a_row_of_totals_is_skipped_where_its_name_and_its_number_agree(self) -> None:
        header, *rows = ([f"s{i}", *row[:4]] for i, row in enumerate(iris()))
        sums = [sum(float(row[j]) for row in rows) for j in range(1, 5)]
        rows[100][0] = "Total"
        table = [header, *rows, ["Total", *(f"{s:.1f}" for s in sums)], ["Mean:", *(f"{s / 150:.2f}" for s in sums)]]
        self.assert_has_iris_variances(join(table), "--exclude", 1)
        turned = self.pca(self.write(join(table)), "--transpose")
        self.assertEqual(len(turned["features"]), 150)
        self.assertIn("lines 152, 153", " ".join(turned["notes"]))

    def test_other_formats_are_named(self) -> None:
        self.assert_refused(["pca", FILES / "counts.mtx"], "Matrix Market")
        self.assert_refused(["pca", FILES / "pairs.svm", "--no-header"], "LIBSVM")
        self.assert_refused(["pca", self.write(b"PK\3\4" + bytes(40), "a.xlsx")], "workbook", "CSV")
        self.assert_refused(["pca", self.write(b"\xd0\xcf\x11\xe0" + bytes(40), "a.xls")], "workbook", "CSV")

    def test_the_last_character_of_an_encoding_that_holds_one_back_is_read(self) -> None:
        data = self.write(join(iris()).rstrip().encode("cp1258"))
        self.assertEqual(len(self.fit("lda", data, "--encoding", "windows-1258")["classes"]), 3)


class Gzip(LayoutTest):
    def test_members_are_joined_and_read_twice(self) -> None:
        header, *lines = join(iris()).encode().splitlines(keepends=True)
        packed = gzip.compress(header) + gzip.compress(b"".join(lines)) * 100
        result = self.fit("lda", self.write(packed, "a.gz"), "--memory", 0)
        self.assertEqual((result["rows"], result["confusion"]["errors"]), (15_000, 300))

    def test_damage_is_named(self) -> None:
        packed = gzip.compress(join(iris()).encode())
        self.assert_refused(["pca", self.write(packed[:-9])], "cut short")
        self.assert_refused(["pca", self.write(packed[:-8] + bytes(8))], "damaged")

    def test_a_file_that_unpacks_without_end_is_refused(self) -> None:
        block = gzip.compress((b" " * 65_000 + b"1,2\n") * 160)
        bomb = self.write(gzip.compress(b"a,b\n" + b"1,2\n" * 30) + block * 200)
        self.assert_refused(["pca", bomb], "32 MiB", "250 times")


class Values(LayoutTest):
    def test_signs_are_dropped_and_truth_is_one(self) -> None:
        text = 'a,b,c,d\n5%,"$1,200.50",3 €,TRUE\n-1.5 %,-$0.50,4 €,False\n1%,$3,-1 €,true\n'
        result = self.pca(self.write(text))
        self.assert_close(result["mean"], [1.5, 401, 2, 2 / 3])
        for phrase in ("sign %", "sign $", "sign €", "TRUE as 1"):
            self.assertIn(phrase, " ".join(result["notes"]))

    def test_numbers_in_another_spelling_are_not_taken_for_a_column_to_exclude(self) -> None:
        for cell in ("(1.5)", "1.5-", '"1,234.5"'):
            message = self.separa("pca", self.write(f"a,b\n{cell},1.5\n{cell},2\n3,4\n")).stderr
            self.assertEqual(("line 2" in message, "--exclude" in message), (True, False))

    def test_a_column_is_written_one_way(self) -> None:
        for cells in (("5%", "0.06"), ("$5", "€6"), ("5", "6%"), ("2.5", "TRUE")):
            self.assert_refused(["pca", self.write(f"a,b\n{cells[0]},1\n{cells[1]},2\n")], "line 3", cells[1])
        self.output("pca", FILES / "percent.csv", "--save", "model.json")
        self.assert_refused(["transform", "model.json", self.write("rate,share,price\n5,0.53,4\n")], '"0.53"', "%")


class Columns(LayoutTest):
    def test_positions_and_ranges_reach_columns(self) -> None:
        names = iris()[0]
        for flags, expected in (
            (["--features", "2-4"], names[1:4]),
            (["--features", "3-"], names[2:4]),
            (["--features", "Sepal.Width:Petal.Length,1"], [names[1], names[2], names[0]]),
            (["--features", "1-5", "--exclude", "2"], [names[0], *names[2:4]]),
            (["--exclude", "1-2"], names[2:4]),
        ):
            self.assertEqual(self.pca(IRIS, "--label", 5, *flags)["features"], expected)
        self.assert_refused(["pca", IRIS, "--features", "3-1"], "ends before")
        self.assert_refused(["pca", IRIS, "--features", "1,9"], '"9"', "position")

    def test_a_model_finds_repeated_names_again(self) -> None:
        data = self.write(join([["x", "x", "y", "x", "label"], *iris()[1:]]))
        flags = self.advice(data, r"(--features \S+) to use all", "--label", "label")
        self.output("lda", data, "--label", "label", "--save", "model.json", *flags)
        predicted = parse(self.output("predict", "model.json", data, "--keep", "label"))[1:]
        self.assertEqual(sum(row[0] != row[1] for row in predicted), 3)

    def test_one_message_names_all_text_columns_and_its_advice_works(self) -> None:
        header, *rows = iris()
        table = [["full name", "site", *header], *([f"n{i}", "ab"[i % 2], *row] for i, row in enumerate(rows))]
        data = self.write(join(table))
        self.assert_refused(["pca", data], '"full name", "site", "label"')
        self.assert_has_iris_variances(join(table), *self.advice(data, r"Give (--exclude \S+)"))
        flags = self.advice(data, r"(--categorical \S+ --exclude \S+)", "--label", "label")
        self.assertEqual(self.pca(data, "--label", "label", *flags)["features"], ["site=b", *header[:4]])
        self.assertNotIn("--categorical", self.separa("pca", data, "--exclude", "site,label").stderr)

    def test_advice_leads_to_the_right_result(self) -> None:
        for name, pattern, more in (
            ("repeated-names.csv", r"Give (--exclude \S+)", []),
            ("attributes.arff", r"Give (.*) if it is data", ["--label", "4"]),
            ("spaces.data", r"Give (.*) if it is data", ["--label", "4"]),
        ):
            flags = self.advice(FILES / name, pattern, *more)
            self.assert_close(self.pca(FILES / name, *more, *flags)["variances"], VARIANCES, 1e-5)
        self.assert_refused(["pca", FILES / "genes.csv"], "--exclude gene", "--transpose")

    def test_an_identifier_is_no_feature_unless_it_is_asked_for(self) -> None:
        fit = ["lda", FILES / "id-column.csv", "--label", "kind", "--cv", "loo", "--json"]
        result = json.loads(self.output(*fit))
        self.assertEqual(result["confusion"]["errors"], 13)
        self.assertRegex(" ".join(result["notes"]), '"id".*--features')
        self.assertEqual(json.loads(self.output(*fit, "--features", "1-4"))["confusion"]["errors"], 1)

    def test_identifiers_are_known_by_their_count_or_their_name(self) -> None:
        scattered, repeated = [i * i % 151 + 151 * i for i in range(150)], [i % 7 for i in range(150)]
        for name, values, is_identifier in (
            ("n", list(range(101, 251)), True),
            ("row.names", scattered, True),
            ("PassengerId", scattered, True),
            ("site_id", repeated, True),
            ("No.", scattered, True),
            ("NO", repeated, False),
            ("lipid", scattered, False),
            ("id", [value / 2 for value in scattered], False),
        ):
            with self.subTest(name):
                table = [[value, *row] for value, row in zip([name, *values], iris(), strict=True)]
                features = self.pca(self.write(join(table)), "--label", "label")["features"]
                self.assertEqual(name not in features, is_identifier)

    def test_a_flag_for_a_column_that_is_no_feature_is_refused(self) -> None:
        for flag in ("--categorical", "--log"):
            self.assert_refused(["pca", IRIS, "--features", "1-3", flag, "Petal.Width"], flag, "--features")
        self.assert_refused(["lda", IRIS, "--label", 5, "--groups", 5], "--label and --groups")

    def test_numbers_in_flags_are_decimal_and_finite(self) -> None:
        digits = IRIS.with_name("digits.csv")
        self.assertEqual(len(self.pca(digits, "--label", "label", "--components", "010")["variances"]), 10)
        self.assertIn("10 folds", self.fit("lda", IRIS, "--cv", "010")["confusion"]["basis"])
        for flag, value in (("--cv", "0x10"), ("--memory", "nan"), ("--shrinkage", "nan"), ("--priors", "1,inf,1")):
            run = self.separa("lda", IRIS, "--label", "label", flag, value)
            self.assertEqual((run.returncode, flag in run.stderr), (2, True))

    def test_logarithms_are_taken_in_the_fit_and_by_the_model(self) -> None:
        data = self.write("a,b\n1,5\n10,7\n1000,4\n")
        result = self.pca(data, "--log", "a", "--save", "model.json")
        self.assertEqual(result["features"], ["log(a)", "b"])
        self.assert_close(result["mean"], [9.210340371976184 / 3, 16 / 3])
        scores = [float(row[0]) for row in parse(self.output("transform", "model.json", data))[1:]]
        self.assert_close([statistics.variance(scores)], result["variances"][:1])
        self.assert_refused(["transform", "model.json", self.write("a,b\n0,1\n")], "line 2", "logarithm")
