"""Times separa and scikit-learn on the same data, checks their answers, and prints each ratio beside its goal."""

import argparse
import json
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from pathlib import Path

import table
from contest import Contest, argument_parser, describe, difference, open_contest
from data import ORDERS, Data, Shape, fashion_mnist, mixtures, synthetic
from jobs import all_jobs
from peer import Operation, checked_rows, dgemm_rate, run_mixtures
from table import Row

OPERATIONS = (
    Operation("pca", "fit"),
    Operation("lda", "fit"),
    Operation("qda", "fit"),
    Operation("lda", "predict"),
    Operation("qda", "predict"),
)

# scikit-learn's time over ours, for each of the operations.
GOALS: dict[Shape, tuple[float, ...]] = {
    Shape(1_000_000, 2, 2): (20, 50, 40, 2, 20),
    Shape(6_497, 11, 3): (8, 30, 20, 5, 10),
    Shape(1_000_000, 16, 4): (5, 30, 20, 6, 15),
    Shape(200_000, 64, 10): (4, 12, 6, 3, 7),
    Shape(60_000, 784, 10): (1.5, 2.6, 1, 2, 2.4),  # This QDA tunes itself.
    Shape(200, 20_000, 4): (10, 15),
}
IMAGES = Shape(60_000, 784, 10)

measured_rate = cache(dgemm_rate)


def floor_seconds(operation: Operation, shape: Shape) -> float | None:
    """The arithmetic alone, for the operations whose goal allows for it."""
    n, p = operation.rows or shape.rows, shape.features
    if operation.method == "fit" and n > p and operation.components == 0:
        return n * p * (p + 1) / measured_rate()
    if (operation.model, operation.method) == ("qda", "predict"):
        return shape.classes * n * p * (p + 1) / measured_rate()
    return None


def against_peer(contest: Contest, name: str, data: Data, goals: dict[Operation, float]) -> Iterator[Row]:
    for result in contest.run(name, data, ORDERS, list(goals)):
        yield Row(
            name,
            str(result.operation),
            result.solver,
            [result.peer_seconds] * len(ORDERS),
            list(result.seconds.values()),
            goals[result.operation],
            floor_seconds(result.operation, data.shape),
            result.difference,
            result.agrees,
        )


def against_mixtures(contest: Contest, name: str, data: Data, goals: dict[Operation, float]) -> Iterator[Row]:
    """The peer's classes do not share their covariance, so a few predictions may differ."""
    for operation, goal in goals.items():
        peer = run_mixtures(data, operation.components, contest.bridge.mixture_steps, contest.effort)
        model = contest.bridge.fit(operation.model, data, operation.components)
        error = difference("predict", model.call("predict", checked_rows(data.rows)), peer.answer)
        seconds = [contest.time(operation, data.laid_out(order)) for order in ORDERS]
        yield Row(
            name, str(operation), peer.solver, [peer.seconds] * len(ORDERS), seconds, goal, None, error, error <= 1e-2
        )


@dataclass(frozen=True)
class Case:
    name: str
    load: Callable[[], Data]
    goals: dict[Operation, float]
    run: Callable[[Contest, str, Data, dict[Operation, float]], Iterator[Row]] = against_peer


def goals_of(shape: Shape) -> dict[Operation, float]:
    operations = list(OPERATIONS)
    if shape == IMAGES:
        operations[-1] = replace(operations[-1], rows=10_000)
    return dict(zip(operations, GOALS[shape], strict=False))


def all_cases(images: Path) -> list[Case]:
    large, mixed = Shape(20_000, 5_000, 2), Shape(100_000, 16, 4)
    return [
        *(Case(str(shape), partial(synthetic, shape), goals_of(shape)) for shape in GOALS),
        Case("Fashion-MNIST", partial(fashion_mnist, images), goals_of(IMAGES)),
        Case("20,000 x 5,000, 10 leading", partial(synthetic, large, 40), {Operation("pca", "fit", 10): 1}),
        Case(f"{mixed} mixtures", partial(mixtures, mixed, 3), {Operation("mda", "fit", 3): 2}, against_mixtures),
    ]


def parse_arguments() -> argparse.Namespace:
    parser = argument_parser(__doc__, seconds=0.2)
    add = parser.add_argument
    add("--data", type=re.compile, default="", metavar="REGEX", help="such as 'x 16, 4$', 'Fashion' or 'sparse'")
    add("--output", type=Path, default=Path("build/compare"), help="the folder for ratios.md and ratios.json")
    add("--update", action="store_true", help="keep the rows of earlier runs that this one does not measure")
    add("--chart", type=Path, metavar="FILE", help="draw the chart, such as docs/images/speed.svg")
    return parser.parse_args()


def save(rows: list[Row], caption: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "ratios.json").write_text(json.dumps([asdict(row) for row in rows], indent=1))
    lines = [caption, "", table.heading(table.COLUMNS), *map(str, rows), "", table.LEGEND, ""]
    (folder / "ratios.md").write_text("\n".join(lines))


def main() -> int:
    arguments = parse_arguments()
    cases = all_cases(arguments.images)
    earlier = arguments.output / "ratios.json"
    kept = [Row(**row) for row in json.loads(earlier.read_text())] if arguments.update and earlier.exists() else []
    measured = {(row.data, row.operation): row for row in kept}
    order = [(case.name, str(operation)) for case in cases for operation in case.goals]
    jobs = all_jobs()
    order += [(job.data, job.operation) for job in jobs]

    def rows() -> list[Row]:
        return [measured[key] for key in order if key in measured]

    with open_contest(arguments) as contest:
        caption = f"{describe(contest.bridge)} dgemm: {measured_rate() / 1e9:.0f} GFLOP/s."
        if arguments.peer_cache:
            caption += " The peer's times may come from an earlier run."
        print(f"dgemm: {measured_rate() / 1e9:.0f} GFLOP/s\n\n{table.heading(table.COLUMNS)}", flush=True)

        def record(row: Row) -> None:
            print(row, flush=True)
            measured[row.data, row.operation] = row
            save(rows(), caption, arguments.output)

        for case in cases:
            goals = {op: goal for op, goal in case.goals.items() if arguments.operations.search(str(op))}
            if goals and arguments.data.search(case.name):
                for row in case.run(contest, case.name, case.load(), goals):
                    record(row)
        for job in jobs:
            if arguments.data.search(job.data) and arguments.operations.search(job.operation):
                record(job.run(contest))

    met = sum(row.verdict != "NO" for row in rows())
    print(f"\n{met} of {len(rows())} goals met. See {arguments.output / 'ratios.md'}.")
    charted = [row for row in rows() if row.data in {*map(str, GOALS), "Fashion-MNIST"}]
    if arguments.chart and charted:
        import chart  # Matplotlib takes a second to load.

        chart.draw(charted, caption, arguments.chart)
    return 0 if all(row.agrees for row in rows()) else 1


if __name__ == "__main__":
    sys.exit(main())
