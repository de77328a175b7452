"""Files as people save them give the clean file's result, or a message that names the cause."""

import json

from command import IRIS, CommandTest, Table, iris, join, reference


def with_cell(line: int, column: int, text: str) -> str:
    rows = iris()
    rows[line - 1][column] = text
    return join(rows)


def with_column(name: str, values: list[str]) -> Table:
    return [[value, *row] for value, row in zip([name, *values], iris(), strict=True)]


def quoted(rows: Table) -> Table:
    return [[f'"{cell}"' for cell in row] for row in rows]


NUMBERS = [str(i) for i in range(150)]


class OrdinaryFiles(CommandTest):
    def assert_is_iris(self, content: str | bytes, *flags: str) -> list[str]:
        result = self.fit("lda", self.write(content), "--cv", "none", *flags)
        self.assertEqual(result["confusion"]["counts"], reference("iris")["lda"]["train"]["confusion"])
        self.assert_close(result["eigenvalues"], [s * s * 2 / 147 for s in reference("iris")["lda"]["svd"]])
        self.assert_close(result["means"][0], [5.006, 3.428, 1.462, 0.246])
        return list(result["notes"])

    def test_the_way_a_file_is_saved_changes_nothing(self) -> None:
        header, *rows = iris()
        text = join(iris())
        commas = [[cell.replace(".", ",") for cell in row] for row in rows]
        variants = {
            "semicolons": join(iris(), ";"),
            "tabs": join(iris(), "\t"),
            "decimal commas": join([header, *commas], ";"),
            "decimal commas between tabs": join([header, *commas], "\t"),
            "decimal commas in quotes": join(quoted([header, *commas])),
            "commas in names too": join([[f"{name}, cm" for name in header[:4]] + ["label"], *commas], ";"),
            "quotes": join(quoted(iris())),
            "byte-order mark": "\ufeff" + join(row[4:] + row[:4] for row in iris()),
            "CRLF": join(iris(), end="\r\n"),
            "CR": join(iris(), end="\r"),
            "no last line end": text.rstrip(),
            "spaces": join(iris(), " , ", " \n"),
            "no-break spaces": join(iris(), "\u00a0,"),
            "empty rows": join(iris(), end="\n\n,,,,\n  \n"),
            "trailing separators": join(iris(), end=",\n"),
            "trailing separators below the header": join([header]) + join(rows, end=",\n"),
            "upper-case header": join([[name.upper() for name in header], *rows]),
            "numbers for names": join([[400, 410, 420, 430, "label"], *rows]),
            "plus signs": join([header, *(["+" + row[0], *row[1:]] for row in rows)]),
        }
        for name, content in variants.items():
            with self.subTest(name):
                self.assertEqual(self.assert_is_iris(content), [])

    def test_titles_and_index_columns_are_skipped_with_a_note(self) -> None:
        text = join(iris())
        variants = [
            ('The "iris" data, 1936\n\n' + text, "starts on line 3"),
            ("Iris,,,,\nRows:,150,,,\n,,,,\n" + text, "2 rows"),
            ("Sepal,,Petal,,Kind\n" + text, "1 row"),
            ("sep=;\n" + join(iris(), ";"), "1 row"),
            (join(with_column("", NUMBERS)), "index"),
            (join(quoted(with_column("", NUMBERS))), "index"),
            (join(with_column("Unnamed: 0", NUMBERS)), "index"),
            (join(with_column("", NUMBERS), "\t").removeprefix("\t"), "index"),
        ]
        for content, note in variants:
            with self.subTest(content[:30]):
                self.assertIn(note, *self.assert_is_iris(content))

    def test_an_array_saved_by_pandas_is_read(self) -> None:
        rows = [["", "0", "1", "2", "3"], *(row[:5] for row in with_column("", NUMBERS)[1:])]
        result = json.loads(self.output("pca", self.write(join(rows)), "--json"))
        self.assert_close(result["variances"], reference("iris")["pca"]["unscaled"]["variances"])

    def test_flags_settle_what_is_not_guessed(self) -> None:
        self.assert_is_iris(join(iris()).encode("utf-16"), "--encoding", "utf-16")
        self.assert_is_iris(join(iris(), "|"), "--separator", "pipe")
        self.assert_is_iris("a,b,c,d,e\n" + join(iris()), "--header-line", "2")
        self.assert_is_iris(join(with_column("id, as given", NUMBERS), ";"), "--exclude", "ID, as given")
        self.assertIn(
            '"rows": 150', self.output("lda", self.write(join(iris()[1:])), "--no-header", "--label", 5, "--json")
        )

    def test_a_character_may_straddle_any_chunk_of_an_encoded_file(self) -> None:
        rows = [[i % 7 + i % 2, "猫犬"[i % 2] * 9] for i in range(30_000)]
        data = self.write(join([["x", "label"], *rows]).encode("shift_jis"))
        result = self.fit("lda", data, "--encoding", "shift_jis")
        self.assertEqual((result["rows"], result["classes"]), (30_000, ["犬" * 9, "猫" * 9]))

    def test_composed_and_decomposed_accents_are_one_label(self) -> None:
        text = join(iris()).replace("setosa", "se\u0301tosa", 1).replace("setosa", "s\u00e9tosa")
        self.assertEqual(self.fit("lda", self.write(text))["classes"], ["s\u00e9tosa", "versicolor", "virginica"])

    def test_dropped_rows_are_counted_even_when_quiet(self) -> None:
        data = self.write(join(iris()) + "1,NA,3,4,setosa\n1,2,3,4,\n")
        self.assertIn("Dropped 2 rows", *self.assert_is_iris(data.read_text(), "--drop-missing"))
        run = self.separa("lda", data, "--label", "label", "--drop-missing", "--quiet", "--save", "model.json")
        self.assertEqual(run.stdout, "")
        self.assertIn("Dropped 2 rows", run.stderr)

    def test_a_categorical_column_equals_its_indicators(self) -> None:
        levels = ["west", "east", "north", "east", "east", "west"] * 25
        by_hand = [["n", "w", *iris()[0]]]
        by_hand += [
            [str(int(s == "north")), str(int(s == "west")), *row] for s, row in zip(levels, iris()[1:], strict=True)
        ]
        result = self.fit("lda", "-", "--categorical", "site", stdin=join(with_column("site", levels)))
        self.assertEqual(result["features"][:2], ["site=north", "site=west"])
        self.assert_close(result["eigenvalues"], self.fit("lda", self.write(join(by_hand)))["eigenvalues"])


class FaultyFiles(CommandTest):
    def test_the_message_names_the_cause(self) -> None:
        text = join(iris())
        header, *rows = iris()
        faults: list[tuple[str | bytes, list[str]]] = [
            (with_cell(7, 1, "3.9cm"), ["line 7", '"Sepal.Width"', '"3.9cm"']),
            (with_cell(7, 1, "oops").replace("\n", "\r\n\r\n"), ["line 13,"]),
            (with_cell(7, 1, "oops").replace("setosa", '"set\nosa"', 1), ["line 8,"]),
            (with_cell(7, 1, "1e999"), ["line 7", "finite"]),
            (with_cell(7, 1, "10²"), ["line 7", "10²"]),
            (with_cell(7, 1, '"1,234"'), ["line 7", "thousands"]),
            (with_cell(7, 1, ""), ["line 7", "--drop-missing"]),
            (with_cell(7, 4, "NA"), ["line 7", "--drop-missing", "--exact-labels"]),
            (with_cell(7, 4, "Setosa"), ["line 2", "line 7", "--exact-labels"]),
            (with_cell(7, 4, '"setosa'), ["line 7", "never closed"]),
            (join(quoted(iris())).replace('setosa"', "setosa", 1), ["line 2", "quote"]),
            (with_cell(7, 1, "3,9"), ["line 7", "6 cells", "5 columns"]),
            (text + "1,2\n", ["line 152", "2 cells"]),
            (text + text, ["line 152", "header is repeated"]),
            (join([header, ["cm"] * 4 + [""], *rows]), ["line 2", "units"]),
            (join(with_column("site", ["west"] * 150)), ['"site"', "--exclude", "--categorical"]),
            (with_cell(1, 1, ""), ["column 2", "no name"]),
            (with_cell(1, 1, "Sepal.Length"), ["columns 1 and 2"]),
            (with_cell(1, 4, "kind"), ['no column is named "label"', '"kind"']),
            (join(rows), ["--no-header"]),
            (join([header]), ["no rows"]),
            ("", ["empty"]),
            (with_cell(7, 4, "sétosa").encode("cp1252"), ["line 7", "--encoding"]),
            (text.encode("utf-16"), ["--encoding"]),
            (text.encode("utf-16-le"), ["--encoding"]),
            ("x;label\n1,234;a\n2,500;b\n", ["1,234", "--decimal"]),
            ("x;label\n1.234;a\n2.500;b\n", ["1.234", "--decimal"]),
            ("x,label\n1,5\n2,5.0\n", ['"5"', '"5.0"']),
            ("x,label\n" + join([i, i] for i in range(6000)), ["5,000 different values"]),
            ("x,label\n1," + "a" * (17 << 20), ["line 2", "16 MiB"]),
            ("x,label\n" + "," * 1_000_001 + "\n", ["line 2", "1,000,000 columns"]),
        ]
        for content, phrases in faults:
            with self.subTest(phrases):
                self.assert_refused(["lda", self.write(content), "--label", "label"], "data.csv", *phrases)

    def test_a_file_that_cannot_be_read_is_named(self) -> None:
        self.assert_refused(["pca", "absent.csv"], "absent.csv", "No such file")
        self.assert_refused(["pca", self.folder], "directory")
        self.assert_refused(["pca", IRIS, "--encoding", "klingon"], "--encoding klingon")

    def test_a_message_cannot_drive_the_terminal(self) -> None:
        run = self.separa("lda", self.write(with_cell(7, 1, "\x1b[2Jx")), "--label", "label")
        self.assertIn("line 7", run.stderr)
        self.assertNotIn("\x1b", run.stderr)
