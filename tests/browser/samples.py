"""Seeded tables as CSV text, with the labels in a last column named "label"."""

import random
from collections.abc import Iterable, Sequence
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "examples/data"
IRIS, WDBC, DIGITS = ((DATA / f"{name}.csv").read_text() for name in ("iris", "wdbc", "digits"))
SPECIES = ("setosa", "versicolor", "virginica")
LONG_FEATURES = [f"How satisfied are you with the {what}" for what in ("price", "service", "delivery", "quality")]
LONG_CLASSES = [f"Adenocarcinoma stage {stage}" for stage in ("I", "II", "III")]
JAPANESE_FEATURES = [f"顧客満足度調査における{what}についての総合的な評価" for what in ("価格", "接客", "配送", "品質")]
JAPANESE_CLASSES = [f"東京都内の第{number}地区にある大型店舗" for number in "一二三"]


def table(features: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join(",".join(map(str, row)) + "\n" for row in [[*features, "label"], *rows])


def renamed_iris(features: Sequence[str], classes: Sequence[str]) -> str:
    rows = [line.split(",") for line in IRIS.splitlines()[1:]]
    return table(features, ([*row[:-1], classes[SPECIES.index(row[-1])]] for row in rows))


def clouds(classes: Sequence[str], features: int = 6, rows_each: int = 30, apart: float = 1.3) -> str:
    """Gaussian classes of unit variance, whose means have the standard deviation `apart`."""
    generator = random.Random(1)
    rows = []
    for label in classes:
        mean = [generator.gauss(0, apart) for _ in range(features)]
        rows += [[*(round(generator.gauss(m, 1), 3) for m in mean), label] for _ in range(rows_each)]
    return table([f"x{j}" for j in range(features)], rows)


def numbered(count: int) -> list[str]:
    return [f"variety {k:02}" for k in range(count)]


def planted(features: int, rows: int) -> str:
    """Noise, in which x10 to x17 follow one hidden factor, and the last 8 features the label."""
    generator = random.Random(3)
    lines = []
    for i in range(rows):
        factor, row = generator.gauss(0, 20), [generator.gauss(0, 1) for _ in range(features)]
        for j in range(8):
            row[10 + j] += factor
            row[-1 - j] += 12 * (i % 2)
        lines.append([*(round(value, 2) for value in row), "AB"[i % 2]])
    return table([f"x{j}" for j in range(features)], lines)


def third_direction() -> str:
    """Four classes in 30 features. x0 and x1 part them widely, and only `key` parts C from D."""
    generator = random.Random(2)
    means = {"A": (12, 0, 0), "B": (0, 12, 0), "C": (0, 0, 3), "D": (0, 0, -3)}
    rows = [
        [*(round(generator.gauss(m, 1), 2) for m in (first, second, *[0] * 27, key)), label]
        for label, (first, second, key) in means.items()
        for _ in range(100)
    ]
    return table([*(f"x{j}" for j in range(29)), "key"], rows)


def factors(count: int, features: int, rows: int) -> str:
    """Noise of unit variance, over `count` hidden factors that each load on all features."""
    generator = random.Random(5)
    loadings = [[generator.gauss(0, 0.35) for _ in range(count)] for _ in range(features)]
    lines = []
    for _ in range(rows):
        hidden = [generator.gauss(0, 1) for _ in range(count)]
        means = (sum(a * b for a, b in zip(own, hidden, strict=True)) for own in loadings)
        lines.append([*(round(generator.gauss(mean, 1), 3) for mean in means), "A"])
    return table([f"x{j}" for j in range(features)], lines)


def spectra(names: Sequence[str], band: int, rows: int = 60) -> str:
    """Faint noise, on which class B has a band around the feature at position `band`."""
    generator = random.Random(6)
    shape = [0.7 ** abs(j - band) for j in range(len(names))]
    lines = ([*(round(generator.gauss(i % 2 * height, 0.05), 3) for height in shape), "AB"[i % 2]] for i in range(rows))
    return table(names, lines)
