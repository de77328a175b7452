"""Checks the scikit-learn table of docs/porting.md. Its argument is the program built from ours.cpp."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler

Matrix = NDArray[np.float64]
DATA = Path(__file__).resolve().parents[2] / "examples" / "data"


def signed(columns: Matrix) -> Matrix:
    """With each column's largest entry positive."""
    largest = np.take_along_axis(columns, np.abs(columns).argmax(axis=0)[None], axis=0)
    return np.asarray(columns * np.sign(largest))


def centered(values: Matrix, axis: int) -> Matrix:
    return np.asarray(values - values.mean(axis=axis, keepdims=True))


def claims(file: Path, program: str) -> Iterator[tuple[str, Matrix, Matrix]]:
    """Each claim, with our side and theirs."""
    cells = np.loadtxt(file, delimiter=",", skiprows=1, dtype=str)
    x, y = cells[:, :-1].astype(float), cells[:, -1]
    n = len(x)
    printed = subprocess.run([program, file], check=True, capture_output=True).stdout
    ours = {name: np.array(rows) for name, rows in json.loads(printed).items()}

    yield "PCA with whiten", signed(ours["pca_whitened"]), signed(PCA(2, whiten=True).fit_transform(x))
    yield "PCA by share", signed(ours["pca_fraction"]), signed(PCA(0.95).fit(x).components_.T)
    z = StandardScaler().fit_transform(x)
    yield "StandardScaler, scores", signed(ours["scaled_scores"]), signed(PCA(2).fit_transform(z))
    yield "StandardScaler, variances", ours["scaled_variances"][:, 0] * n / (n - 1), PCA(2).fit(z).explained_variance_
    whitened = signed(PCA(2, whiten=True).fit_transform(z))
    yield "StandardScaler with whiten", signed(ours["scaled_whitened"]), whitened
    yield "the same under ml", signed(ours["scaled_whitened_ml"]), whitened * np.sqrt(n / (n - 1))

    svd, lsqr, eigen = (LinearDiscriminantAnalysis(solver).fit(x, y) for solver in ("svd", "lsqr", "eigen"))
    for lda in (svd, lsqr, eigen):
        yield f"LDA, {lda.solver}", ours["lda"], lda.predict_proba(x)
    yield "LDA scores", signed(ours["lda_scores"]), signed(svd.transform(x))
    yield "LDA scores, eigen", signed(ours["lda_scores"]), signed(centered(eigen.transform(x), 0))
    yield "scalings_", signed(ours["directions"]), signed(svd.scalings_)
    if len(svd.classes_) == 2:
        yield "coef_ of two classes", ours["normal"].T, svd.coef_
        yield "decision_function", ours["decision"][:, 1] - ours["decision"][:, 0], svd.decision_function(x)
    else:
        yield "coef_, lsqr", ours["coefficients"].T, lsqr.coef_
        yield "intercept_, lsqr", ours["intercepts"][:, 0], lsqr.intercept_
        yield "coef_, svd", centered(ours["coefficients"].T, 0), centered(svd.coef_, 0)
        yield "decision_function", centered(ours["decision"], 1), centered(svd.decision_function(x), 1)
    folds = PredefinedSplit(np.arange(n) % 5)
    yield "cross_val_predict", ours["validated"], cross_val_predict(svd, x, y, cv=folds, method="predict_proba")
    held = LinearDiscriminantAnalysis(priors=svd.priors_)
    yield "LeaveOneOut", ours["left_out"], cross_val_predict(held, x, y, cv=LeaveOneOut(), method="predict_proba")

    for solver in ("svd", "eigen"):
        qda = QuadraticDiscriminantAnalysis(solver=solver, tol=1e-14).fit(x, y)
        yield f"QDA, {solver}", ours["qda"], qda.predict_proba(x)
    yield "GaussianNB", ours["naive_bayes"], GaussianNB(var_smoothing=0).fit(x, y).predict_proba(x)


def main() -> int:
    print(f"scikit-learn {sklearn.__version__}")
    wrong = 0
    for name in ("iris", "wdbc"):
        for claim, ours, theirs in claims(DATA / f"{name}.csv", sys.argv[1]):
            difference = np.abs(ours - theirs).max() / np.abs(theirs).max()
            agrees = difference <= 1e-6
            wrong += not agrees
            print(f"{name:5} {claim:28} {difference:.0e} {'' if agrees else 'WRONG'}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
