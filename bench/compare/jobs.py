"""Goals that have data and peers of their own. Each job_*.py file lists some in JOBS, and job_*.cpp has our side."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from contest import Contest
from table import Row


@dataclass(frozen=True)
class Measurement:
    against: str
    peer_seconds: float
    seconds: list[float]  # By storage order.
    difference: float | None  # Between the two answers, or None where the estimators differ by design.
    agrees: bool


@dataclass(frozen=True)
class Job:
    data: str
    operation: str
    goal: float
    measure: Callable[[Contest], Measurement]

    def run(self, contest: Contest) -> Row:
        found = self.measure(contest)
        times = [found.peer_seconds] * len(found.seconds), found.seconds
        return Row(self.data, self.operation, found.against, *times, self.goal, None, found.difference, found.agrees)


def all_jobs() -> list[Job]:
    files = sorted(Path(__file__).parent.glob("job_*.py"))
    return [job for file in files for job in importlib.import_module(file.stem).JOBS]
