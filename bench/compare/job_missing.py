"""LDA on rows with holes, against imputing them first."""

import warnings

import numpy as np
from contest import Contest, difference
from data import Shape, synthetic
from jobs import Job, Measurement
from peer import best_time, checked_rows
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer

SHAPE = Shape(20_000, 16, 4)
SHARE = 0.1


def measure(contest: Contest) -> Measurement:
    """The estimators differ, so ours must be as near as the peer's to the fit that the complete rows give."""
    data = synthetic(SHAPE)
    rows = np.where(np.random.default_rng(2).random(data.rows.shape) < SHARE, np.nan, data.rows)
    checked = checked_rows(data.rows)
    peer = LinearDiscriminantAnalysis("lsqr")
    expected = peer.fit(data.rows, data.labels).predict_proba(checked)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        seconds = best_time(lambda: peer.fit(IterativeImputer().fit_transform(rows), data.labels), contest.effort)
    allowed = difference("posteriors", peer.predict_proba(checked), expected)
    runs = [
        contest.bridge.job("LDA with missing values", (layout, data.labels, checked), contest.effort)
        for layout in (rows, np.asfortranarray(rows))
    ]
    agrees = all(difference("posteriors", answer, expected) <= allowed for _, answer in runs)
    return Measurement("IterativeImputer, lsqr", seconds, [ours for ours, _ in runs], None, agrees)


JOBS = [Job(f"{SHAPE}, a tenth missing", "LDA fit", 30, measure)]
