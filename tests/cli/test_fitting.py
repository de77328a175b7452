"""The command gives the reference results, whether it holds the rows or streams them."""

import contextlib
import os
import pty
import random
import resource
import signal
import subprocess
import time
from typing import Any

from command import IRIS, ROOT, TEXTBOOK, CommandTest, iris, join, parse, reference


def long_table(rows: int) -> str:
    generator = random.Random(1)
    body = ([round(generator.gauss(i % 3 == j, 1), 4) for j in range(4)] + ["abc"[i % 3]] for i in range(rows))
    return join([["w", "x", "y", "z", "label"], *body])


def start_and_end_times(rows: int, calm_rows: int = 0) -> str:
    """The class shows only in the duration, 6 or 10 s, of starts that spread over years after the calm rows."""
    generator = random.Random(8)
    starts = (1.7e9 + generator.random() * (100 if i < calm_rows else 1e8) for i in range(rows))
    body = ([f"{t:.3f}", f"{t + generator.gauss(6 + 4 * (i % 2), 1):.3f}", i % 2] for i, t in enumerate(starts))
    return join([["start", "end", "label"], *body])


class Results(CommandTest):
    def test_pca_variances_match_prcomp(self) -> None:
        expected = reference("iris")["pca"]
        self.assert_close(self.fit("pca", IRIS)["variances"], expected["unscaled"]["variances"])
        scaled = self.fit("pca", IRIS, "--standardize", "--variance-fraction", 0.9)
        self.assert_close(scaled["variances"], expected["scaled"]["variances"][:2])

    def test_errors_match_mass_on_training_rows_and_left_out_rows(self) -> None:
        for name in ("iris", "wdbc"):
            for method in ("lda", "qda"):
                with self.subTest(name=name, method=method):
                    data, expected = ROOT / f"examples/data/{name}.csv", reference(name)[method]
                    training = self.fit(method, data, *TEXTBOOK[method], "--cv", "none")["confusion"]
                    self.assertEqual(
                        (training["counts"], training["validated"]), (expected["train"]["confusion"], False)
                    )
                    left_out = self.fit(method, data, *TEXTBOOK[method], "--cv", "loo")["confusion"]
                    self.assertEqual((left_out["errors"], left_out["validated"]), (expected["loo"]["errors"], True))

    def test_validation_exposes_a_fit_to_noise(self) -> None:
        generator = random.Random(2)
        rows = ([generator.random() for _ in range(30)] + [i % 2] for i in range(40))
        data = self.write(join([[f"x{j}" for j in range(30)] + ["label"], *rows]))
        for method, folds in (("lda", "5"), ("qda", "5"), ("mda", "5"), ("mda", "loo")):
            with self.subTest(method=method, folds=folds):
                training = self.fit(method, data, "--cv", "none", "--shrinkage", "none")
                self.assertLessEqual(training["confusion"]["errors"], 3)
                self.assertGreaterEqual(self.fit(method, data, "--cv", folds)["confusion"]["errors"], 10)

    def test_flags_reach_the_library(self) -> None:
        expected = reference("iris")
        one_direction = self.fit("lda", IRIS, "--components", 1, "--cv", "none")
        self.assertEqual(one_direction["confusion"]["errors"], expected["lda"]["train_errors_by_dimension"][0])
        for flag, key in (("ledoit-wolf", "ledoit_wolf"), ("oas", "oas")):
            self.assert_close([self.fit("lda", IRIS, "--shrinkage", flag)["shrinkage"]], [expected["sklearn"][key]])
        self.assert_close(self.fit("qda", IRIS, "--priors", "2,1,1")["priors"], [0.5, 0.25, 0.25])
        variances = self.fit("pca", IRIS, "--divisor", "maximum-likelihood")["variances"]
        self.assert_close(variances, [v * 149 / 150 for v in expected["pca"]["unscaled"]["variances"]])
        self.assertEqual(self.fit("mda", IRIS, "--subclasses", 2)["subclasses"], [2, 2, 2])
        pooled = self.fit("qda", ROOT / "examples/data/wdbc.csv", "--pooling", 1, "--cv", "none")
        self.assertEqual(pooled["confusion"]["counts"], reference("wdbc")["lda"]["train"]["confusion"])

    def test_the_check_names_a_class_of_two_groups_and_mda_mends_it(self) -> None:
        generator = random.Random(3)
        centers = [(0, "well"), (0, "well"), (-6, "ill"), (6, "ill")] * 100
        rows = ([generator.gauss(center, 1), generator.gauss(0, 1), label] for center, label in centers)
        data = self.write(join([["x", "y", "label"], *rows]))
        linear = self.fit("lda", data)
        self.assertGreater(linear["confusion"]["errors"], 120)
        self.assertRegex(" ".join(linear["findings"]), "ill.*groups")
        self.assertLess(self.fit("mda", data)["confusion"]["errors"], 8)

    def test_an_outlier_is_named_by_its_line(self) -> None:
        lines = ["A title", "", *long_table(300).splitlines()]
        lines[56] = "40,0,0,0,a"
        self.assertIn("line 57 ", " ".join(self.fit("lda", self.write("\n".join(lines)))["findings"]))

    def test_a_stray_label_is_noted_and_remedies_are_flags(self) -> None:
        data = self.write(join(iris()) + "5,3,1,0.2,setsoa\n")
        self.assertIn('"setsoa"', *self.fit("lda", data)["notes"])
        self.assert_refused(["qda", data, "--label", "label", "--pooling", "none"], "setsoa", "--pooling auto")

    def test_the_text_has_the_summary_the_confusion_matrix_and_the_findings(self) -> None:
        text = self.output("lda", IRIS, "--label", "label", "--cv", "none")
        self.assertRegex(text, r"(?s)Petal\.Width.*training rows.*versicolor +0 +48 +2\n.*Assumptions.*covariances")
        self.assertIn("leave-one-out", self.output("lda", IRIS, "--label", "label", "--cv", "loo"))

    def test_help_has_examples_and_misuse_is_named(self) -> None:
        self.assertIn("separa predict model.json", self.output("--help"))
        self.assert_refused([], "pca")
        self.assert_refused(["lda", IRIS], "--label")
        self.assert_refused(["lda", IRIS, "--label", "label", "--cv", 1], "--cv")
        self.assert_refused(["lda", IRIS, "--label", "label", "--priors", "1,2"], "prior")


class LongFiles(CommandTest):
    def test_a_streamed_fit_equals_the_fit_in_memory(self) -> None:
        data = self.write(long_table(30_000))
        for method, key in (("pca", "variances"), ("lda", "eigenvalues"), ("qda", "log_determinants")):
            with self.subTest(method):
                held = self.fit(method, data, *([] if method == "pca" else ["--cv", "none"]))
                streamed = self.fit(method, data, "--memory", 0.3)
                self.assert_close(streamed[key], held[key], 1e-10)
                self.assertEqual(streamed.get("confusion"), held.get("confusion"))

    def test_a_streamed_qda_reads_the_rows_again_to_tune_itself_for_a_rare_class(self) -> None:
        generator = random.Random(9)
        labels = ["rare" if i >= 5000 and i % 200 == 0 else "ab"[i % 2] for i in range(9000)]
        rows = ([round(generator.gauss(len(label), 1), 3) for _ in range(8)] + [label] for label in labels)
        text = join([[*"stuvwxyz", "label"], *rows])
        held, streamed = (self.fit("qda", self.write(text), "--cv", "none", "--memory", mb) for mb in (16, 0))
        self.assertGreater(held["shrinkage"] + max(held["pooling"]), 0)
        self.assert_close([streamed["shrinkage"], *streamed["pooling"]], [held["shrinkage"], *held["pooling"]], 1e-6)
        self.assertGreater(self.fit("qda", "-", "--memory", 0, stdin=text)["confusion"]["recall"][2], 0.9)

    def test_a_faint_direction_survives_in_a_long_file_and_in_a_pipe(self) -> None:
        text = start_and_end_times(12_000)
        data = self.write(text)
        for method, key in (("pca", "variances"), ("lda", "eigenvalues"), ("qda", "log_determinants")):
            held = self.fit(method, data)
            for result in (self.fit(method, data, "--memory", 0), self.fit(method, "-", "--memory", 0, stdin=text)):
                self.assert_close(result[key], held[key], 1e-5)
                if method != "pca":
                    self.assertAlmostEqual(result["confusion"]["accuracy"], 0.977, delta=0.005)  # Phi(2).

    def test_a_pipe_whose_faint_direction_shows_late_stops_with_the_cause(self) -> None:
        run = self.separa("lda", "-", "--label", "label", "--memory", 0, stdin=start_and_end_times(12_000, 5000))
        self.assertEqual(run.returncode, 1)
        self.assertRegex(run.stderr, "pipe.*as a file")

    def test_a_pipe_with_dependent_columns_streams(self) -> None:
        rows = (
            [*row, round(sum(map(float, row[:4])), 4), int(i % 5 == 0), int(i % 5 > 0)]
            for i, row in enumerate(parse(long_table(12_000))[1:])
        )
        text = join([["w", "x", "y", "z", "label", "total", "yes", "no"], *rows])
        for method, key in (("lda", "eigenvalues"), ("qda", "log_determinants")):
            piped = self.fit(method, "-", "--memory", 0, stdin=text)
            self.assertIn("sample", piped["confusion"]["basis"])
            self.assert_close(piped[key], self.fit(method, self.write(text))[key])

    def test_the_sample_has_a_rare_class_and_a_wild_cell(self) -> None:
        lines = long_table(60_000).splitlines()
        lines[40_000] = "0,99999,0,0,a"
        lines[50_000:50_000] = [f"{5 + i / 9},{i % 3},{i % 4},{i % 5},rare" for i in range(6)]
        result = self.fit("lda", self.write("\n".join(lines)), "--memory", 0, "--report", "page.html")
        self.assertEqual((len(result["classes"]), result["outlier_lines"]), (4, [40_001]))

    def test_standard_input_is_fitted_whole_and_judged_on_a_sample_of_all_of_it(self) -> None:
        header, *lines = long_table(30_000).splitlines(keepends=True)
        text = header + "".join(sorted(lines, key=lambda line: line[-2]))
        piped = self.fit("lda", "-", "--memory", 0.3, stdin=text)
        self.assert_close(piped["eigenvalues"], self.fit("lda", self.write(text))["eigenvalues"], 1e-10)
        self.assertIn("random sample", piped["confusion"]["basis"])
        total = piped["confusion"]["total"]
        self.assertLess(total, 15_000)
        self.assert_close([sum(row) / total for row in piped["confusion"]["counts"]], [1 / 3] * 3, 0.03)

    def test_validation_and_mda_use_every_row_of_a_long_input(self) -> None:
        text = long_table(15_000)
        self.assertEqual(self.fit("lda", "-", "--memory", 0, "--cv", 5, stdin=text)["confusion"]["total"], 15_000)
        self.assertEqual(
            self.fit("mda", "-", "--memory", 0, "--subclasses", 1, stdin=text)["confusion"]["total"], 15_000
        )

    def test_wide_rows_are_held_whatever_the_budget(self) -> None:
        generator = random.Random(4)
        rows = ([round(generator.gauss(i % 2, 1), 3) for _ in range(30_000)] + [i % 2] for i in range(12))
        data = self.write(join([[f"g{j}" for j in range(30_000)] + ["label"], *rows]))
        result = self.fit("lda", data, "--memory", 0, "--report", "wide.html", "--cv", "none")
        self.assertEqual(result["confusion"]["errors"], 0)

    def test_a_terminal_gets_a_progress_line(self) -> None:
        terminal, device = pty.openpty()
        self.addCleanup(os.close, terminal)
        command = [os.environ["SEPARA_COMMAND"], "pca", "-", "--label", "label"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=device) as process:
            os.close(device)
            assert process.stdin
            process.stdin.write(long_table(10_000).encode())
            time.sleep(0.2)
            process.communicate(long_table(10_000).split("\n", 1)[1].encode())
        shown = b""
        with contextlib.suppress(OSError):  # A terminal gives its text in pieces, and ends with an error.
            while piece := os.read(terminal, 4096):
                shown += piece
        self.assertRegex(shown, rb"Reading \d+ MB.*\r\x1b\[K$")


class Files(CommandTest):
    def test_a_failed_run_leaves_the_model_and_the_report_untouched(self) -> None:
        files = [self.write("old", name) for name in ("model.json", "report.html")]
        faulty = self.write(join(iris()) + "1,2,x,4,setosa\n")
        fit = ["lda", "--label", "label", "--save", "model.json"]
        self.assert_refused([*fit, faulty, "--report", "report.html"], "line 152")
        self.assert_refused([*fit, IRIS, "--report", "absent/report.html"], "absent")
        self.assert_refused([*fit, IRIS, "--report", self.folder], "cannot write")
        self.assert_refused([*fit, IRIS, "--report", "./model.json"], "same file")
        self.assertEqual([file.read_text() for file in files], ["old", "old"])
        self.assertEqual(sorted(self.folder.iterdir()), [faulty, *files])

    def test_the_data_are_never_overwritten(self) -> None:
        data = self.write(join(iris()))
        self.assert_refused(["lda", data, "--label", "label", "--save", data.name], "same file")
        self.assertEqual(data.read_text(), join(iris()))

    def save(self, *arguments: object, **options: Any) -> int:
        command = [os.environ["SEPARA_COMMAND"], "lda", "--label", "label", *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, stderr=subprocess.DEVNULL, check=False, **options).returncode

    def test_data_on_standard_input_or_under_test_are_not_overwritten_either(self) -> None:
        data = self.write(join(iris()))
        with data.open() as redirected:
            self.assertEqual(self.save("-", "--quiet", "--save", data, stdin=redirected), 1)
        self.assert_refused(["lda", IRIS, "--label", "label", "--test", data, "--predictions", data], "same file")
        self.assertEqual(data.read_text(), join(iris()))

    def test_a_closed_pipe_does_not_lose_the_model(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(self.save(IRIS, "--save", "model.json", stdout=writer), 0)
        self.assertIn("setosa", self.output("predict", "model.json", IRIS))

    def test_a_signal_in_the_middle_of_a_save_leaves_no_draft(self) -> None:
        def limit_file_size() -> None:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        model = self.write("old", "model.json")
        self.assertEqual(self.save(IRIS, "--quiet", "--save", model, preexec_fn=limit_file_size), -signal.SIGXFSZ)
        self.assertEqual((list(self.folder.iterdir()), model.read_text()), ([model], "old"))

    def test_output_to_a_descriptor_is_appended(self) -> None:
        earlier = self.write("earlier\n", "all.csv")
        with earlier.open("a") as appended:
            self.assertEqual(self.save(IRIS, "--quiet", "--predictions", "/dev/stdout", stdout=appended), 0)
        lines = earlier.read_text().splitlines()
        self.assertEqual((lines[0], lines[1][:11], len(lines)), ("earlier", "line,actual", 152))
        piped = self.output("lda", IRIS, "--label", "label", "--quiet", "--predictions", "/dev/stdout")
        self.assertEqual(piped.splitlines(), lines[1:])

    def test_a_report_stays_small_however_many_the_rows(self) -> None:
        self.fit("lda", self.write(long_table(100_000)), "--report", "long.html")
        self.assertLess((self.folder / "long.html").stat().st_size, 500_000)

    def test_degenerate_data_give_a_report_of_finite_numbers(self) -> None:
        tables = {
            "one feature": "x,label\n1,a\n2,a\n4,b\n6,b\n",
            "a constant feature": "x,y,label\n1,7,a\n2,7,a\n4,7,b\n6,7,b\n",
            "equal means": "x,y,label\n1,1,a\n-1,-1,a\n1,-1,b\n-1,1,b\n",
            "a class of one row": "x,y,label\n1,2,a\n2,1,a\n3,3,a\n5,6,b\n",
            "a huge offset": "x,y,label\n" + join([1e15 + i, i * i % 7, i % 2] for i in range(12)),
        }
        for name, text in tables.items():
            for method in ("pca", "lda", "qda", "mda"):
                with self.subTest(name=name, method=method):
                    self.fit(method, self.write(text), "--report", "report.html")
                    page = (self.folder / "report.html").read_text()
                    self.assertIn("<figure>", page)
                    self.assertNotRegex(page, r"(?<![a-z])(nan|inf)(?![a-z])")
