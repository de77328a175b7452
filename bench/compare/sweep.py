"""Times separa and scikit-learn on seeded random shapes that nobody tuned for, and lists the worst ratios first."""

import math
import sys
import time
from dataclasses import dataclass, replace

import numpy as np
import table
from contest import Result, argument_parser, open_contest
from data import LAYOUTS, Data, Shape, gaussian_classes, shuffled_labels
from peer import Operation

OPERATIONS = (
    Operation("pca", "fit"),
    Operation("pca", "transform"),
    *(Operation("lda", method) for method in ("fit", "predict", "predict_proba", "transform")),
    *(Operation("qda", method) for method in ("fit", "predict", "predict_proba")),
)
COLUMNS = {
    "ratio": 6,
    "operation": 17,
    "seed": 4,
    "data": 78,
    "against": 15,
    "its ms": 7,
    "our ms": 7,
    "difference": 10,
}

# Bounds the rows that a fitted model is applied to, by the values and the operations in scoring them.
MOST_SCORES, MOST_SCORING_WORK = 20_000_000, 200_000_000


@dataclass(frozen=True)
class Trial:
    seed: int
    shape: Shape
    layout: str
    traits: tuple[str, ...]

    @staticmethod
    def draw(seed: int, megabytes: float) -> "Trial":
        random = np.random.default_rng(seed)

        def log_uniform(low: float, high: float) -> int:
            return round(math.exp(random.uniform(math.log(low), math.log(high))))

        chances = {"float": 0.25, "sorted": 0.25, "skewed": 0.25, "strings": 0.2, "weights": 0.2}
        traits = tuple(trait for trait, chance in chances.items() if random.random() < chance)
        layout = str(random.choice(LAYOUTS, p=(0.3, 0.3, 0.15, 0.15, 0.1)))
        features = log_uniform(1, 1000)
        rows = log_uniform(20, max(20, min(1e7, megabytes * 1e6 / 8 / features)))
        return Trial(seed, Shape(rows, features, log_uniform(2, min(200, rows // 4))), layout, traits)

    def __str__(self) -> str:
        return ", ".join((str(self.shape), self.layout, *self.traits))

    def data(self) -> Data:
        random = np.random.default_rng(self.seed)
        labels = shuffled_labels(self.shape, random, skew=1.5 if "skewed" in self.traits else 0)
        data = gaussian_classes(np.sort(labels) if "sorted" in self.traits else labels, self.shape.features, random)
        if "strings" in self.traits:
            data = replace(data, names=tuple(f"class {k:03}" for k in range(self.shape.classes)))
        if "weights" in self.traits:
            data = replace(data, weights=random.choice((1.0, 1.0, 1.0, 2.0), len(labels)))
        return data.in_float() if "float" in self.traits else data

    def operations(self, data: Data) -> list[Operation]:
        """Those that scikit-learn can do.

        Its QDA needs more rows than features in every class. Its LDA drops the directions that separate the classes,
        which wide data have once repeated rows make them tall.
        """
        p, classes = self.shape.features, self.shape.classes
        separable = data.weights is not None and self.shape.rows < p + classes <= data.weights.sum()
        operations = []
        for operation in OPERATIONS:
            if operation.model == "qda" and np.bincount(data.labels).min() <= p + 1:
                continue
            if operation.model == "lda" and separable:
                continue
            work = p * {"pca": p / 50, "lda": classes / 50, "qda": classes * (1 + p / 50)}[operation.model]
            limit = int(min(MOST_SCORES / classes, MOST_SCORING_WORK / work))
            operations.append(operation if operation.method == "fit" else replace(operation, rows=limit))
        return operations


@dataclass(frozen=True)
class Entry:
    trial: Trial
    result: Result
    tunes: bool  # Some class has under 10 rows a feature, so our fits may validate themselves.

    @property
    def ratio(self) -> float:
        return self.result.peer_seconds / self.result.seconds[self.trial.layout]

    def __str__(self) -> str:
        trial, result = self.trial, self.result
        rows = result.operation.rows or trial.shape.rows
        cells = (
            f"{self.ratio:.2f}",
            str(result.operation),
            str(trial.seed),
            f"{trial} (on {rows:,} rows)" if rows < trial.shape.rows else str(trial),
            result.solver,
            table.milliseconds(result.peer_seconds),
            table.milliseconds(result.seconds[trial.layout]),
            table.agreement(result.difference, result.agrees),
        )
        return table.line(cells, COLUMNS.values())


def main() -> int:
    parser = argument_parser(__doc__, seconds=0.01)
    parser.add_argument("--budget", type=float, default=120, help="start no shape after this many seconds")
    parser.add_argument("--seed", type=int, default=0, help="of the first shape; the others count up from it")
    parser.add_argument("--shapes", type=int, default=100_000, help="stop after this many")
    parser.add_argument("--megabytes", type=float, default=1000, help="the largest input; a seed's shape depends on it")
    parser.add_argument("--show", type=int, default=30, help="how many ratios to list")
    arguments = parser.parse_args()

    entries: list[Entry] = []
    deadline = time.monotonic() + arguments.budget
    seed = arguments.seed
    with open_contest(arguments) as contest:
        while seed < arguments.seed + arguments.shapes and time.monotonic() < deadline:
            trial = Trial.draw(seed, arguments.megabytes)
            data = trial.data()
            operations = [op for op in trial.operations(data) if arguments.operations.search(str(op))]
            tunes = bool(np.bincount(data.labels).min() <= 10 * trial.shape.features)
            try:
                results = contest.run(repr(trial), data, [trial.layout], operations)
                entries += (Entry(trial, result, tunes) for result in results)
            except Exception as error:
                raise RuntimeError(f"seed {seed} failed: {trial}") from error
            seed += 1

    entries.sort(key=lambda entry: (entry.result.agrees, entry.ratio))
    print(table.heading(COLUMNS), *entries[: arguments.show], sep="\n")
    wrong = sum(not entry.result.agrees for entry in entries)
    print(f"\nSeeds {arguments.seed} to {seed - 1}: {wrong} with other answers.")
    for tunes, kind in ((False, "10 rows a feature in each class"), (True, "fewer rows")):
        ratios = [entry.ratio for entry in entries if entry.tunes == tunes]
        doubled, losses = sum(ratio >= 2 for ratio in ratios), sum(ratio < 1 for ratio in ratios)
        print(f"With {kind}: {len(ratios)} ratios, {doubled} of 2 or more, {losses} below 1.")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
