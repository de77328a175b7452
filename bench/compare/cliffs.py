"""Walks separa from each shape to its neighbor, and lists the steps where the time per operation jumps.

A step's jump is how much more its time grows than its arithmetic, or how much faster the larger shape is.
"""

import math
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import table
from contest import Contest, argument_parser, open_contest
from data import ORDERS, Data, Matrix, Shape, shuffled_labels
from peer import Operation
from sweep import OPERATIONS

CLIFF = 1.5
COLUMNS = {"jump": 5, "operation": 17, "order": 12, "from": 20, "to": 20, "ms": 17}


def geometric(low: int, high: int, factor: float) -> list[int]:
    return [round(low * factor**step) for step in range(1 + int(math.log(high / low, factor)))]


def around(*centers: int) -> list[int]:
    return [center + step for center in centers for step in (-1, 0, 1)]


LADDERS = {
    "narrow": [Shape(20_000, p, 3) for p in range(1, 71)],
    "broad": [Shape(4_000, p, 3) for p in sorted({*geometric(70, 1000, 1.2), *around(96, 128, 256, 512)})],
    "classes at 2": [Shape(50_000, 2, k) for k in (*range(2, 34), *geometric(36, 200, 1.2))],
    "classes at 20": [Shape(20_000, 20, k) for k in (*range(2, 34), *geometric(36, 200, 1.2))],
    "rows at 3": [Shape(n, 3, 2) for n in geometric(20, 3_000_000, 1.4)],
    "rows at 40": [Shape(n, 40, 2) for n in geometric(20, 200_000, 1.3)],
    "rows at 300": [Shape(n, 300, 2) for n in geometric(20, 3_000, 1.2)],
}


def arithmetic(operation: Operation, shape: Shape) -> float:
    n, p, classes = shape.rows, shape.features, shape.classes
    rank = min(n, p)
    if operation.method == "fit":
        return (n * p * (rank + 1) + rank**3) * (1 if operation.model == "pca" else classes)
    if operation.method == "transform":
        return n * p * (rank if operation.model == "pca" else min(p, classes - 1))
    return n * p * ((p + 1) * classes if operation.model == "qda" else classes - 1)


def jump(operation: Operation, shapes: tuple[Shape, Shape], seconds: tuple[float, float]) -> float:
    growth = seconds[1] / seconds[0]
    return max(growth * arithmetic(operation, shapes[0]) / arithmetic(operation, shapes[1]), 1 / growth)


@dataclass(frozen=True)
class Step:
    jump: float
    cells: tuple[str, ...]


def walk(operation: Operation, order: str, shapes: list[Shape], time: Callable[[Shape], float]) -> Iterator[Step]:
    """A step that looks like a cliff is timed again, to rule out noise."""
    seconds = {shape: time(shape) for shape in shapes}
    for a, b in pairwise(shapes):
        if jump(operation, (a, b), (seconds[a], seconds[b])) > CLIFF:
            seconds.update({shape: min(seconds[shape], time(shape)) for shape in (a, b)})
        times = f"{table.milliseconds(seconds[a])} to {table.milliseconds(seconds[b])}"
        yield Step(jump(operation, (a, b), (seconds[a], seconds[b])), (str(operation), order, str(a), str(b), times))


def time_on_noise(contest: Contest, noise: Matrix, operation: Operation, order: str, shape: Shape) -> float:
    values = noise[: shape.rows * shape.features]
    rows = values.reshape(shape.rows, -1) if order == "row-major" else values.reshape(-1, shape.rows).T
    return contest.time(operation, Data(rows, shuffled_labels(shape, np.random.default_rng(0))))


def main() -> int:
    parser = argument_parser(__doc__, seconds=0.002)
    parser.add_argument("--ladders", type=re.compile, default="", metavar="REGEX", help=", ".join(LADDERS))
    parser.add_argument("--float", action="store_true", help="in place of double")
    parser.add_argument("--show", type=int, default=30, help="how many steps to list")
    arguments = parser.parse_args()

    ladders = [shapes for name, shapes in LADDERS.items() if arguments.ladders.search(name)]
    size = max((shape.rows * shape.features for shapes in ladders for shape in shapes), default=0)
    noise: Matrix = np.random.default_rng(0).standard_normal(size)
    if arguments.float:
        noise = noise.astype(np.float32)
    with open_contest(arguments) as contest:
        steps = [
            step
            for shapes in ladders
            for operation in OPERATIONS
            if arguments.operations.search(str(operation))
            for order in ORDERS
            for step in walk(operation, order, shapes, partial(time_on_noise, contest, noise, operation, order))
        ]

    steps.sort(key=lambda step: -step.jump)
    print(table.heading(COLUMNS))
    for step in steps[: arguments.show]:
        print(table.line((f"{step.jump:.2f}", *step.cells), COLUMNS.values()))
    print(f"\n{sum(step.jump > CLIFF for step in steps)} of {len(steps)} steps jump by more than {CLIFF}x.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
