"""Ten-fold validation, against cross_val_predict on the same folds."""

from functools import partial

import numpy as np
from contest import Contest
from data import Shape, synthetic
from jobs import Job, Measurement
from peer import best_time
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.model_selection import PredefinedSplit, cross_val_predict

SHAPES = (Shape(1_000_000, 2, 2), Shape(6_497, 11, 3), Shape(1_000_000, 16, 4), Shape(200_000, 64, 10))


def measure(model: str, shape: Shape, contest: Contest) -> Measurement:
    """The peer divides by n where we divide by n - K, which moves the posteriors by about K p / n."""
    data = synthetic(shape)
    folds = (np.random.default_rng(3).permutation(shape.rows) % 10).astype(np.int32)
    peer = (LinearDiscriminantAnalysis if model == "LDA" else QuadraticDiscriminantAnalysis)(solver="eigen")
    theirs = partial(cross_val_predict, peer, data.rows, data.labels, cv=PredefinedSplit(folds), method="predict_proba")
    expected = theirs()
    seconds = best_time(theirs, contest.effort)
    runs = [
        contest.bridge.job(f"validate {model}", (layout, data.labels, folds), contest.effort)
        for layout in (data.rows, np.asfortranarray(data.rows))
    ]
    error = max(float(np.abs(answer - expected).max()) for _, answer in runs)
    agrees = error <= 2 * shape.classes * shape.features / shape.rows
    return Measurement("cross_val_predict", seconds, [ours for ours, _ in runs], error, agrees)


JOBS = [
    Job(f"{shape}, 10 folds", f"{model} validation", goal, partial(measure, model, shape))
    for shape in SHAPES
    for model, goal in (("LDA", 30), ("QDA", 10))
]
