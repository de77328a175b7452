"""Outliers, selection and the kernel discriminant. The methods differ from the peer's, so we judge their results."""

from functools import partial
from typing import Any

import numpy as np
from bridge import Effort
from contest import Contest
from data import Shape, synthetic
from jobs import Job, Measurement
from numpy.typing import NDArray
from peer import best_time
from sklearn.covariance import MinCovDet
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

HELD_OUT = 4000
SELECTED = 20
SELECTION = Shape(10_000, 100, 4)
KERNEL = Shape(16_000, 16, 26)
SLACK = 0.015  # How much more often than the peer's our model may err: about two standard errors.


def ours(contest: Contest, job: str, rows: NDArray[Any], *others: NDArray[Any]) -> tuple[list[float], list[Any]]:
    """The times and the answers, by storage order."""
    layouts = np.ascontiguousarray(rows), np.asfortranarray(rows)
    runs = [contest.bridge.job(job, (layout, *others), contest.effort) for layout in layouts]
    return [seconds for seconds, _ in runs], [answer for _, answer in runs]


def with_held_out(shape: Shape) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any]]:
    data = synthetic(Shape(shape.rows + HELD_OUT, shape.features, shape.classes))
    return data.rows[HELD_OUT:], data.labels[HELD_OUT:], data.rows[:HELD_OUT], data.labels[:HELD_OUT]


def outliers(count: int, features: int, contest: Contest) -> Measurement:
    """A twentieth of the rows are scattered far. Both sides must flag the same rows, but for one in 200."""
    random = np.random.default_rng(3)
    rows = random.normal(size=(count, features)) @ random.normal(size=(features, features))
    rows[::20] *= 10
    peer = MinCovDet(random_state=0)
    peer_seconds = best_time(lambda: peer.fit(rows), contest.effort)
    variance = 2 / (9 * features)  # Wilson and Hilferty's chi-square quantile, for a tail of 1e-4.
    kept = peer.mahalanobis(rows) <= features * (1 - variance + 3.719 * variance**0.5) ** 3
    seconds, answers = ours(contest, "outliers", rows)
    agrees = all(np.mean(answer.ravel() != kept) < 0.005 for answer in answers)
    return Measurement("MinCovDet", peer_seconds, seconds, None, agrees)


def selection(contest: Contest) -> Measurement:
    """The peer takes most of a minute, so it runs once. LDA must do as well on our features as on its."""
    rows, labels, test_rows, test_labels = with_held_out(SELECTION)
    peer = SequentialFeatureSelector(LinearDiscriminantAnalysis("lsqr"), n_features_to_select=SELECTED)
    peer_seconds = best_time(lambda: peer.fit(rows, labels), Effort(1, 0))

    def accuracy(columns: NDArray[Any]) -> float:
        lda = LinearDiscriminantAnalysis("lsqr").fit(rows[:, columns], labels)
        return float(lda.score(test_rows[:, columns], test_labels))

    seconds, answers = ours(contest, "selection", rows, labels, np.zeros(SELECTED))
    agrees = all(accuracy(answer.ravel().astype(int)) >= accuracy(peer.get_support()) - SLACK for answer in answers)
    return Measurement("SequentialFeatureSelector", peer_seconds, seconds, None, agrees)


def kernel_discriminant(contest: Contest) -> Measurement:
    rows, labels, test_rows, test_labels = with_held_out(KERNEL)
    kernel = Nystroem(gamma=0.5 / KERNEL.features, n_components=1000, random_state=0)
    peer = make_pipeline(StandardScaler(), kernel, LinearDiscriminantAnalysis("lsqr"))
    peer_seconds = best_time(lambda: peer.fit(rows, labels), contest.effort)
    least = peer.score(test_rows, test_labels) - SLACK
    seconds, answers = ours(contest, "kernel discriminant", rows, labels, test_rows)
    agrees = all(np.mean(answer.argmax(axis=1) == test_labels) >= least for answer in answers)
    return Measurement("Nystroem, lsqr", peer_seconds, seconds, None, agrees)


JOBS = [
    *(
        Job(f"{count:,} x {features}, with outliers", "find outliers", 50, partial(outliers, count, features))
        for count, features in ((20_000, 16), (1000, 10), (5000, 50))
    ),
    Job(f"{SELECTION}, {SELECTED} selected", "select features", 1000, selection),
    Job(f"{KERNEL}, kernel", "kernel discriminant", 2, kernel_discriminant),
]
