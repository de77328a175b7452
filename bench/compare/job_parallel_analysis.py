"""Parallel analysis against the same shuffles in NumPy. The draws differ, so the thresholds agree only closely."""

from functools import partial
from typing import Any

import numpy as np
from contest import Contest
from job_cures import ours
from jobs import Job, Measurement
from numpy.typing import NDArray
from peer import best_time

SHUFFLES = 99  # Our default at these sizes.
LEVEL = 0.95
FACTORS = 5


def variances_and_thresholds(rows: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each column is contiguous and is shuffled in place, which is NumPy's fastest way."""
    random = np.random.default_rng(0)
    columns = np.ascontiguousarray((rows - rows.mean(axis=0)).T) / np.sqrt(len(rows) - 1)
    variances = np.linalg.eigvalsh(columns @ columns.T)
    shuffled = []
    for _ in range(SHUFFLES):
        random.permuted(columns, axis=1, out=columns)
        shuffled.append(np.linalg.eigvalsh(columns @ columns.T))
    return variances[::-1], np.quantile(shuffled, LEVEL, axis=0, method="weibull")[::-1]


def measure(count: int, features: int, contest: Contest) -> Measurement:
    random = np.random.default_rng(5)
    rows = random.normal(size=(count, features))
    rows += random.normal(size=(count, FACTORS)) @ random.normal(size=(FACTORS, features)) / 4
    peer_seconds = best_time(lambda: variances_and_thresholds(rows), contest.effort)
    variances, thresholds = variances_and_thresholds(rows)
    seconds, answers = ours(contest, "parallel analysis", rows)
    agrees = all(
        np.allclose(answer.ravel(), thresholds, rtol=0.03) and np.argmin(variances > answer.ravel()) == FACTORS
        for answer in answers
    )
    return Measurement("NumPy", peer_seconds, seconds, None, agrees)


JOBS = [
    Job(f"{count:,} x {features}, {SHUFFLES} shuffles", "parallel analysis", 3, partial(measure, count, features))
    for count, features in ((1000, 100), (20_000, 50))
]
