"""Files as spectrometers, sequencers and surveys write them. The variances are scikit-learn's."""

import gzip
import json
import random
import re
import struct
import zlib
from pathlib import Path

from command import FILES, IRIS, ROOT, WDBC, iris, join, parse, reference
from test_layouts import LayoutTest


def bgzip_block(text: bytes) -> bytes:
    packer = zlib.compressobj(wbits=-15)
    packed = packer.compress(text) + packer.flush()
    header = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + struct.pack("<H", len(packed) + 25)
    return header + packed + struct.pack("<II", zlib.crc32(text), len(text))


class InstrumentTest(LayoutTest):
    def assert_first_variance(self, name: str, variance: float, *flags: object) -> None:
        self.assert_close([self.pca(FILES / name, *flags)["variances"][0] / variance], [1], 2e-4)

    def notes(self, data: Path, *flags: object) -> str:
        return " ".join(self.pca(data, *flags)["notes"])

    def iris_with(self, name: str, values: list[object]) -> Path:
        return self.write(join([value, *row] for value, row in zip([name, *values], iris(), strict=True)))


class MissingMarks(InstrumentTest):
    def test_one_message_names_every_mark_and_the_model_remembers_them(self) -> None:
        data = FILES / "other-missing-words.csv"
        flags = self.advice(data, r"give (--na .*)", "--drop-missing")
        self.assert_first_variance(data.name, 22.776, "--drop-missing", "--save", "model.json", *flags)
        self.assertEqual(parse(self.output("transform", "model.json", data, "--drop-missing"))[8], ["", "", ""])

    def test_a_column_that_is_mostly_one_mark_is_no_category(self) -> None:
        data = self.iris_with("lead", [i / 7 if i % 4 == 0 else "< LOD" for i in range(150)])
        message = self.separa("pca", data, "--label", "label").stderr
        self.assertEqual(("--na '< LOD'" in message, "--categorical" in message), (True, False))

    def test_a_code_gets_a_note_and_is_matched_in_any_spelling(self) -> None:
        self.assertIn("--na -999.", self.notes(FILES / "sentinel-999.csv"))
        self.assert_first_variance("sentinel-999.csv", 22.776, "--na", -999, "--drop-missing")
        answers = self.iris_with("answer", [99 if i % 3 == 0 else 1 + i * i % 7 for i in range(150)])
        self.assertIn("--na 99.", self.notes(answers, "--label", "label"))

    def test_clean_files_get_no_note(self) -> None:
        for data in (IRIS, WDBC, ROOT / "examples/data/digits.csv"):
            self.assertEqual(self.fit("pca", data, "--standardize")["notes"], [])
        generator = random.Random(1)
        skewed = [[round(generator.lognormvariate(2, 2)) for _ in range(50)] for _ in range(300)]
        answers = [[generator.randint(1, 5) for _ in range(50)] for _ in range(300)]
        for rows in (skewed, answers):
            table = [[f"x{j}" for j in range(50)], *([str(value) for value in row] for row in rows)]
            self.assertNotRegex(self.notes(self.write(join(table))), "--na|--exclude|--data-line")


class Layouts(InstrumentTest):
    def test_annotations_are_dropped_before_a_table_is_transposed(self) -> None:
        data, flags = FILES / "counts-with-annotation.tsv", ["--transpose", "--exclude"]
        self.assert_refused(["pca", data, "--transpose"], "--exclude Chr,Strand")
        self.assertIn("first observation", self.notes(data, *flags, "Chr,Strand"))
        for columns in ("Chr,Strand,Length", "chr:length"):
            self.assert_first_variance(data.name, 113_507.8, *flags, columns, "--save", "model.json")
        self.assertEqual(len(parse(self.output("transform", "model.json", data, *flags, "Chr:Length"))), 7)
        self.assertEqual(self.pca(data, *flags, "g0,Chr:Length")["features"][0], "g1")

    def test_distinct_counts_are_not_taken_for_the_names_of_genes(self) -> None:
        rows = [[j * j % 101 * 50 + j + k for k in range(4)] for j in range(40)]
        self.assertEqual(self.pca(self.write(join([list("abcd"), *rows])), "--transpose")["rows"], 4)

    def test_neither_an_index_nor_wavelengths_become_a_sample(self) -> None:
        self.assert_first_variance("wavelength-column.csv", 8968.9, "--transpose")
        header, *rows = parse((FILES / "wavelength-column.csv").read_text())
        for table, flags in (
            ([["n", *header[1:]], *rows], []),
            ([row[1:] for row in [header, *rows[:5]]], []),
            ([row[1:] for row in rows], ["--no-header"]),
        ):
            result = self.pca(self.write(join(table)), "--transpose", *flags)
            self.assertEqual((result["rows"], result["features"][0]), (8, "900.5"))

    def test_a_second_header_is_named_and_can_be_passed_over(self) -> None:
        flags = ["--header-line", 1, "--exclude", 1]
        self.assertRegex(self.notes(FILES / "two-numeric-headers.csv", *flags), "line 2 .*--data-line 3")
        self.assert_first_variance("two-numeric-headers.csv", 0.04235, *flags, "--data-line", 3)
        advice = self.advice(FILES / "survey-two-headers.csv", r"give (--data-line \d+)")
        self.assertEqual(self.pca(FILES / "survey-two-headers.csv", *advice)["features"], ["Q1", "Q2", "Q3"])
        self.assert_first_variance("survey-two-headers.csv", 2.7024, *advice)
        numbered = self.write(join([iris()[0], [1, 2, 3, 4, 5], *iris()[1:]]))
        self.assertIn("--data-line 3", self.notes(numbered, "--label", "label"))
        self.assert_refused(["pca", numbered, "--header-line", 2, "--data-line", 2], "below the names")

    def test_counters_sample_numbers_and_times_are_named(self) -> None:
        self.assert_first_variance("counter-with-gaps.txt", 3.3915, "--no-header")
        self.assertIn("--exclude 1", self.notes(FILES / "counter-with-gaps.txt", "--no-header"))
        columns: list[tuple[list[object], str]] = [
            ([7 * i + i % 5 for i in range(150)], "--exclude t"),
            ([i / 10 for i in range(150)], "--exclude t"),
            ([1_700_000_000 + i * i % 151 * 977 for i in range(150)], "--exclude t"),
            ([i // 3 * 37 % 101 for i in range(150)], "--groups"),
            ([1 + i % 50 for i in range(150)], "--groups"),
        ]
        for values, phrase in columns:
            self.assertIn(phrase, self.notes(self.iris_with("t", values), "--label", "label"))

    def test_thousands_are_read_once_the_decimal_mark_is_given(self) -> None:
        for text, mark in (
            ('a,b\n"1,234.5",1\n"2,000",2\n5,3\n', "point"),
            ("a;b\n1.234,5;1\n2 000;2\n5;3\n", "comma"),
        ):
            self.assert_refused(["pca", self.write(text)], "--decimal")
            self.assert_close(self.pca(self.write(text), "--decimal", mark)["mean"], [3239.5 / 3, 2])
        self.assert_refused(["pca", self.write('a,b\n"1,23",1\n5,3\n'), "--decimal", "point"], "line 2")

    def test_gzip_may_be_padded_but_bgzip_must_have_its_last_block(self) -> None:
        lines = join(iris()).encode().splitlines(keepends=True)
        blocks = bgzip_block(b"".join(lines[:100])) + bgzip_block(b"".join(lines[100:]))
        self.assert_has_iris_variances(blocks + bgzip_block(b""), "--label", "label")
        self.assert_has_iris_variances(gzip.compress(b"".join(lines)) + bytes(200_000), "--label", "label")
        self.assert_refused(["pca", self.write(blocks), "--label", "label"], "cut short")


class Flags(InstrumentTest):
    def test_brackets_belong_to_a_name(self) -> None:
        data = self.write("Na,[Na],K\n1,2,3\n4,6,5\n")
        self.assertEqual(self.pca(data, "--exclude", "[Na]")["features"], ["Na", "K"])

    def test_a_category_is_selected_whole(self) -> None:
        flags = ["--label", "y", "--categorical", "site", "--select", 1, "--json"]
        result = json.loads(self.output("lda", FILES / "select-first-level.csv", *flags))
        self.assertEqual((result["confusion"]["errors"], result["selected"]), (35, ["site=b", "site=c", "site=d"]))

    def test_square_roots_take_zeros(self) -> None:
        data = self.write("a,b\n0,5\n4,7\n49,4\n")
        self.assert_refused(["pca", data, "--log", "a"], "--sqrt")
        self.assert_close(self.pca(data, "--sqrt", "a", "--save", "model.json")["mean"], [3, 16 / 3])
        self.assert_refused(["transform", "model.json", self.write("a,b\n-1,1\n")], "line 2", "square root")

    def test_classes_that_are_numbers_are_shown_in_their_order(self) -> None:
        text = join(iris()).replace("setosa", "9").replace("versicolor", "10").replace("virginica", "100")
        shown = self.output("lda", self.write(text), "--label", "label", "--cv", "none", "--report", "page.html")
        rows = [line.split() for line in re.findall(r"(?m)^(?:9|10|100) .*", shown)]
        self.assertEqual([row[0] for row in rows], ["9", "10", "100"] * 2)
        self.assertEqual([list(map(int, row[1:])) for row in rows[:3]], reference("iris")["lda"]["train"]["confusion"])
        self.assertEqual([row[3:] for row in rows[3:]], [["100.0%", "100.0%"], ["96.0%", "98.0%"], ["98.0%", "96.1%"]])
        self.assertRegex(self.read("page.html"), r"(?s)class='legend'.*?>9<.*?>10<.*?>100<")

    def test_the_table_of_classes_is_about_the_tested_rows(self) -> None:
        test = self.write(join(iris()[:61]))
        shown = self.output("lda", IRIS, "--label", "label", "--test", test)
        self.assertRegex(shown, r"versicolor +10 +0.3333 +100.0% +100.0%\nvirginica +0 +0.3333 +– +–\n")
