"""Measured times, judged against their goals and written as Markdown."""

from collections.abc import Iterable
from dataclasses import dataclass

DRIFT = 0.1


def line(cells: Iterable[str], widths: Iterable[int]) -> str:
    return "| " + " | ".join(cell.ljust(width) for cell, width in zip(cells, widths, strict=True)) + " |"


def heading(columns: dict[str, int]) -> str:
    return line(columns, columns.values()) + "\n" + line(("-" * w for w in columns.values()), columns.values())


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.0f}" if seconds >= 0.1 else f"{1000 * seconds:.3g}"


def agreement(difference: float | None, agrees: bool) -> str:
    if difference is None:
        return "n/a"
    return f"{difference:.0e}" if agrees else f"{difference:.0e} WRONG"


COLUMNS = {
    "data": 28,
    "operation": 11,
    "against": 15,
    "its ms": 11,
    "our ms": 15,
    "ratio": 13,
    "goal": 4,
    "floor": 5,
    "met": 6,
    "difference": 10,
}

LEGEND = f"""Pairs are row-major / column-major. The floor column is our slower time over the arithmetic floor at
`dgemm`'s rate. A ratio within {DRIFT:.0%} of its goal meets it. The difference is that between the
two sides' answers, and is n/a where scikit-learn needs an estimator that separa does not have."""


@dataclass(frozen=True)
class Row:
    data: str
    operation: str
    against: str
    peer_seconds: list[float]  # By storage order.
    seconds: list[float]
    goal: float
    floor_seconds: float | None
    difference: float | None
    agrees: bool

    @property
    def ratios(self) -> list[float]:
        return [theirs / ours for theirs, ours in zip(self.peer_seconds, self.seconds, strict=True)]

    @property
    def over_floor(self) -> float | None:
        return None if self.floor_seconds is None else max(self.seconds) / self.floor_seconds

    @property
    def verdict(self) -> str:
        return "yes" if min(self.ratios) >= (1 - DRIFT) * self.goal else "NO"

    def __str__(self) -> str:
        cells = (
            self.data,
            self.operation,
            self.against,
            " / ".join(map(milliseconds, dict.fromkeys(self.peer_seconds))),
            " / ".join(map(milliseconds, self.seconds)),
            " / ".join(f"{ratio:.2f}" if ratio < 9.995 else f"{ratio:.1f}" for ratio in self.ratios),
            f"{self.goal:g}",
            "" if self.over_floor is None else f"{self.over_floor:.2f}",
            self.verdict,
            agreement(self.difference, self.agrees),
        )
        return line(cells, COLUMNS.values())
