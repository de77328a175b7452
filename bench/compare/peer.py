"""Times scikit-learn with its fastest solver for each shape, and takes its answers."""

import math
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import sklearn
from bridge import DEFAULTS, Convention, Effort
from data import Data, Matrix
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.utils.fixes import parse_version

CHECKED_ROWS = 500
# Before 1.9.1, the default solvers of LDA and QDA divided by n - K and n_k - 1.
SVD_DIVIDES_BY_N = parse_version(sklearn.__version__) >= parse_version("1.9.1")


@dataclass(frozen=True)
class Operation:
    model: str
    method: str
    components: int = 0  # 0 is all.
    rows: int | None = None  # Limits the rows that a fitted model is applied to.

    def __str__(self) -> str:
        return f"{self.model.upper()} {self.method}"

    @property
    def evidence(self) -> str:
        """The method whose result shows that both sides did the same thing."""
        if self.method != "fit":
            return self.method
        return "variances" if self.model == "pca" else "predict_proba"


@dataclass(frozen=True)
class Solver:
    name: str
    make: Callable[[], Any]
    convention: Convention | None  # None where separa has no such estimator.
    contender: bool = True  # The others run only if every contender refuses.


@dataclass(frozen=True)
class Outcome:
    solver: str
    seconds: float
    convention: Convention | None
    answer: Matrix


def best_time(work: Callable[[], object], effort: Effort) -> float:
    times: list[float] = []
    spent = 0.0
    while len(times) < effort.runs or spent < effort.seconds:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
        spent += times[-1]
    return min(times, default=math.inf)


def dgemm_rate() -> float:
    """Floating-point operations a second."""
    size = 1536
    a, b, product = np.random.default_rng(0).random((3, size, size))
    return 2 * size**3 / best_time(lambda: np.matmul(a, b, out=product), Effort(4, 0))


def checked_rows(rows: NDArray[Any]) -> NDArray[Any]:
    return rows[:: 1 + len(rows) // CHECKED_ROWS]


def _solvers(operation: Operation, data: Data) -> list[Solver]:
    """An SVD cannot win on large, tall data, nor a p x p matrix on wide data, so those are not raced."""
    shape = data.shape
    n, p = shape.rows, shape.features
    try_svd = n < 10 * p or n * p <= 2_000_000
    if operation.model == "pca":
        pca = partial(PCA, operation.components or None, random_state=0)
        few = operation.components > 0
        contenders = {"covariance_eigh": p <= min(4 * n, 2000), "full": try_svd and not few, "randomized": few}
        return [Solver(name, partial(pca, svd_solver=name), DEFAULTS, race) for name, race in contenders.items()]

    # The default tolerance is coarse enough to drop real directions of a nearly square sample.
    tolerance = 1e-9 if data.rows.dtype == np.float64 else 1e-4
    likelihood = Convention(maximum_likelihood=True, unshrunk=True)
    default = Convention(maximum_likelihood=SVD_DIVIDES_BY_N, unshrunk=True)
    if operation.model == "lda":
        lda = partial(LinearDiscriminantAnalysis, tol=tolerance)
        regular = n - shape.classes >= p
        return [
            Solver("svd", lda, default, try_svd or not regular),
            Solver("eigen", partial(lda, "eigen"), likelihood, regular),
            Solver("lsqr", partial(lda, "lsqr"), likelihood, regular and operation.method != "transform"),
        ]
    qda = partial(QuadraticDiscriminantAnalysis, tol=tolerance)
    return [
        Solver("eigen", partial(qda, solver="eigen"), likelihood),
        Solver("eigen, shrunk", partial(qda, solver="eigen", shrinkage=0.01), None, contender=False),
        Solver("svd", qda, default, try_svd),
    ]


def run_mixtures(data: Data, subclasses: int, steps: int, effort: Effort) -> Outcome:
    """One tied GaussianMixture a class, from one start. The answer is their Bayes rule's predictions."""
    parts = [data.rows[data.labels == k] for k in range(data.shape.classes)]
    models = [GaussianMixture(subclasses, covariance_type="tied", tol=0, max_iter=steps, random_state=0) for _ in parts]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        seconds = best_time(lambda: [model.fit(part) for model, part in zip(models, parts, strict=True)], effort)
    scores = np.column_stack([model.score_samples(checked_rows(data.rows)) for model in models])
    best = np.argmax(scores + np.log(np.bincount(data.labels)), axis=1, keepdims=True)
    return Outcome("GaussianMixture", seconds, None, best.astype(np.float64))


class Peer:
    """scikit-learn on one data set. It takes no weights, so it is timed without them."""

    def __init__(self, data: Data, effort: Effort) -> None:
        self._data = data
        self._targets = data.targets()
        self._effort = effort
        self._winners: dict[tuple[str, ...], tuple[float, Solver, Any, Any]] = {}

    def run(self, operation: Operation) -> Outcome:
        solvers = _solvers(operation, self._data)
        race = (operation.model, *(solver.name for solver in solvers if solver.contender))
        if race not in self._winners:
            seconds, solver, fitted = self._race(solvers)
            plain = self._data.plain()
            exact = fitted if plain is self._data else solver.make().fit(plain.rows, plain.labels)
            self._winners[race] = seconds, solver, fitted, exact
        seconds, solver, fitted, exact = self._winners[race]
        if operation.method != "fit":
            rows = self._data.rows[: operation.rows]
            seconds = best_time(partial(getattr(fitted, operation.method), rows), self._effort)
        return Outcome(solver.name, seconds, solver.convention, self._answer(exact, operation.evidence))

    def _race(self, solvers: list[Solver]) -> tuple[float, Solver, Any]:
        """Runs each contender once, and then times those that came close to the best."""
        finished: list[tuple[float, Solver, Any]] = []
        refusal: Exception = LookupError("no solver")
        for solver in sorted(solvers, key=lambda solver: not solver.contender):
            if finished and not solver.contender:
                break
            try:
                start = time.perf_counter()
                fitted = solver.make().fit(self._data.rows, self._targets)
                finished.append((time.perf_counter() - start, solver, fitted))
            except (TypeError, ValueError) as error:  # Singular data, or a release without this solver.
                refusal = error
        if not finished:
            raise refusal
        close = 1.5 * min(first for first, _, _ in finished) + 0.05
        again = Effort(self._effort.runs - 1, self._effort.seconds)
        timed = [
            (min(first, best_time(partial(fitted.fit, self._data.rows, self._targets), again)), solver, fitted)
            for first, solver, fitted in finished
            if first <= close
        ]
        return min(timed, key=lambda entry: entry[0])

    def _answer(self, fitted: Any, evidence: str) -> Matrix:
        rows = checked_rows(self._data.rows).astype(np.float64)
        if evidence == "variances":
            answer = fitted.explained_variance_
        elif evidence == "predict":
            answer = np.searchsorted(fitted.classes_, fitted.predict(rows))
        else:
            answer = getattr(fitted, evidence)(rows)
        return np.array(answer, np.float64).reshape(len(answer), -1)
