"""A few components of sparse counts, against ARPACK."""

from functools import partial

import numpy as np
from contest import Contest
from jobs import Job, Measurement
from peer import best_time
from scipy.sparse import csr_array
from sklearn.decomposition import PCA

COMPONENTS = 50
GROUPS = 30


def log_counts(rows: int, columns: int, nonzeros: int) -> csr_array:
    """log(1 + x) of Poisson counts. Each group's log-normal rates differ from the rest on a tenth of the columns."""
    random = np.random.default_rng(0)
    rates = random.lognormal(size=columns) * np.where(
        random.random((GROUPS, columns)) < 0.1, random.lognormal(size=(GROUPS, columns)), 1
    )
    rates *= nonzeros / rows / columns / rates.mean()
    for _ in range(20):  # Counts above 1 share a cell.
        rates *= nonzeros / rows / columns / -np.expm1(-rates).mean()
    groups = random.integers(GROUPS, size=rows)
    events = []
    for group, rate in enumerate(rates):
        members = np.flatnonzero(groups == group)
        totals = random.poisson(rate * len(members))
        events.append((random.choice(members, totals.sum()), np.repeat(np.arange(columns), totals)))
    cells = np.concatenate(events, axis=1).astype(np.int32)
    return csr_array((np.ones(cells.shape[1]), tuple(cells)), shape=(rows, columns)).log1p()


def measure(rows: int, columns: int, nonzeros: int, contest: Contest) -> Measurement:
    by_rows = log_counts(rows, columns, nonzeros)
    orders = (by_rows, by_rows.tocsc())
    peer = PCA(COMPONENTS, svd_solver="arpack", random_state=0)
    peer_seconds = min(best_time(partial(peer.fit, x), contest.effort) for x in orders)
    sizes = np.array([rows, columns, COMPONENTS], dtype=np.int32)
    runs = [
        contest.bridge.job(f"PCA of {x.format}", (x.indptr, x.indices, x.data, sizes), contest.effort) for x in orders
    ]
    error = max(float(np.abs(answer[:, 0] / peer.explained_variance_ - 1).max()) for _, answer in runs)
    return Measurement("arpack", peer_seconds, [seconds for seconds, _ in runs], error, error <= 1e-8)


JOBS = [
    Job(
        f"sparse {rows:,} x {columns:,}",
        f"PCA fit, {COMPONENTS} components",
        3,
        partial(measure, rows, columns, stored),
    )
    for rows, columns, stored in ((50_000, 2_000, 9_000_000), (20_000, 20_000, 13_000_000))
]
