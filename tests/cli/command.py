"""Runs the separa command, which the environment variable SEPARA_COMMAND names, in a scratch folder."""

import csv
import io
import json
import math
import os
import random
import subprocess
import tempfile
import unittest
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
IRIS = ROOT / "examples/data/iris.csv"
WDBC = ROOT / "examples/data/wdbc.csv"
FILES = ROOT / "tests/cli/files"
TEXTBOOK = {"lda": ["--shrinkage", "none"], "qda": ["--shrinkage", "none", "--pooling", "none"]}
Table = list[list[str]]


def parse(text: str, separator: str = ",") -> Table:
    return list(csv.reader(io.StringIO(text), delimiter=separator))


def join(rows: Iterable[Sequence[object]], separator: str = ",", end: str = "\n") -> str:
    return "".join(separator.join(map(str, row)) + end for row in rows)


def iris() -> Table:
    return parse(IRIS.read_text())


def wdbc_with_sites() -> str:
    """With a column that puts the rows in 24 groups of unequal size."""
    header, *rows = parse(WDBC.read_text())
    return join([[*header, "site"], *([*row, f"s{math.isqrt(i):02}"] for i, row in enumerate(rows))])


def noise(rows: int, features: int) -> str:
    generator = random.Random(5)
    body = ([round(generator.gauss(0, 1), 3) for _ in range(features)] + ["ab"[i % 2]] for i in range(rows))
    return join([[f"x{j}" for j in range(features)] + ["label"], *body])


def reference(name: str) -> Any:
    """Results from R's MASS and prcomp."""
    return json.loads((ROOT / f"tests/data/{name}.json").read_text())


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, content: str | bytes, name: str = "data.csv") -> Path:
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def separa(self, *arguments: object, stdin: str = "") -> subprocess.CompletedProcess[str]:
        command = [os.environ["SEPARA_COMMAND"], *map(str, arguments)]
        return subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", cwd=self.folder, timeout=60, check=False
        )

    def output(self, *arguments: object, stdin: str = "") -> str:
        run = self.separa(*arguments, stdin=stdin)
        self.assertEqual(run.returncode, 0, run.stderr)
        return run.stdout

    def fit(self, method: str, data: Path | str, *flags: object, stdin: str = "") -> Any:
        return json.loads(self.output(method, data, "--label", "label", "--json", *flags, stdin=stdin))

    def assert_refused(self, arguments: Sequence[object], *phrases: str) -> None:
        run = self.separa(*arguments)
        self.assertIn(run.returncode, (1, 2), run.stderr)
        for phrase in phrases:
            self.assertIn(phrase, run.stderr)

    def assert_close(self, actual: Sequence[Any], expected: Sequence[float], tolerance: float = 1e-8) -> None:
        for value, wanted in zip(actual, expected, strict=True):
            self.assertAlmostEqual(float(value), wanted, delta=tolerance * max(1, abs(wanted)))
