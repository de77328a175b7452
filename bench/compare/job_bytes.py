"""Fashion-MNIST as it is stored, in bytes."""

from functools import partial

import numpy as np
from contest import Contest, difference
from data import fashion_bytes
from jobs import Job, Measurement
from peer import best_time, checked_rows
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis


def measure(model: str, contest: Contest) -> Measurement:
    pixels, labels = fashion_bytes(contest.images)
    checked = checked_rows(pixels)
    if model == "PCA":
        solver, evidence = "covariance_eigh", "variances"
        peer = PCA(svd_solver=solver)
    else:
        solver, evidence = "lsqr", "predict_proba"
        peer = LinearDiscriminantAnalysis(solver)
    peer_seconds = best_time(lambda: peer.fit(pixels, labels), contest.effort)
    peer.fit(pixels.astype(np.float64), labels)
    expected = peer.explained_variance_[:, None] if model == "PCA" else peer.predict_proba(checked)
    runs = [
        contest.bridge.job(f"{model} of bytes", (rows, labels, checked), contest.effort)
        for rows in (pixels, np.asfortranarray(pixels))
    ]
    error = max(difference(evidence, answer, expected) for _, answer in runs)
    return Measurement(solver, peer_seconds, [seconds for seconds, _ in runs], error, error <= 1e-6)


JOBS = [
    Job("Fashion-MNIST, bytes", "PCA fit", 7, partial(measure, "PCA")),
    Job("Fashion-MNIST, bytes", "LDA fit", 15, partial(measure, "LDA")),
]
