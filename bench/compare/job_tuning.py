"""Default fits to few rows, which tune and calibrate themselves, against the peer's plain and tuned classifiers."""

import warnings
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from bridge import Convention, Effort
from contest import Contest
from data import ORDERS, Shape, synthetic
from jobs import Job, Measurement
from peer import best_time
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegressionCV, RidgeClassifierCV

FACTORS = 20
SHAPES = (
    Shape(300, 100, 4),
    Shape(1_000, 256, 10),
    Shape(1_000, 784, 10),
    Shape(5_000, 784, 10),
    Shape(200, 20_000, 4),
)
IMAGES = Shape(60_000, 784, 10)

PEERS: dict[str, tuple[Callable[[], Any], ...]] = {
    "LDA": (LinearDiscriminantAnalysis, partial(LinearDiscriminantAnalysis, solver="lsqr", shrinkage="auto")),
    "RidgeCV": (partial(RidgeClassifierCV, np.logspace(-4, 6, 11)),),
    "LogisticCV": (LogisticRegressionCV,),
    "QDA": (partial(QuadraticDiscriminantAnalysis, solver="eigen"),),
}


@cache
def peer_seconds(peer: str, shape: Shape, effort: Effort) -> float:
    """Of its faster form. On wide data the shrunk LDA would need a p x p matrix."""
    data = synthetic(shape, FACTORS)
    forms = PEERS[peer][: 1 if shape.features > shape.rows else None]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        once = Effort(1, effort.seconds) if peer == "LogisticCV" else effort
        return min(best_time(partial(make().fit, data.rows, data.labels), once) for make in forms)


def measure(model: str, peer: str, shape: Shape, convention: Convention, contest: Contest) -> Measurement:
    data = synthetic(shape, FACTORS)
    fits = (contest.bridge.fit(model, data.laid_out(order), convention=convention) for order in ORDERS)
    seconds = [fit.time("fit", data.rows, contest.effort) for fit in fits]
    return Measurement(peer, peer_seconds(peer, shape, contest.effort), seconds, None, True)


JOBS = [
    *(
        Job(f"{shape}, tuned", f"{model.upper()} / {peer}", goal, partial(measure, model, peer, shape, Convention()))
        for shape in SHAPES
        for model, peer, goal in (
            ("lda", "LDA", 2),
            ("lda", "RidgeCV", 3),
            ("lda", "LogisticCV", 20),
            ("qda", "LogisticCV", 2),
        )
    ),
    Job(f"{IMAGES}, textbook", "QDA fit", 2.6, partial(measure, "qda", "QDA", IMAGES, Convention(unshrunk=True))),
]
