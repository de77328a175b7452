"""Runs one operation on both sides, and compares their times and answers."""

import argparse
import os
import platform
import re
import shelve
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import sklearn
import threadpoolctl
from bridge import Bridge, Effort
from data import Data, Matrix
from peer import Operation, Outcome, Peer, checked_rows


@dataclass(frozen=True)
class Result:
    operation: Operation
    solver: str
    peer_seconds: float
    seconds: dict[str, float]  # By layout.
    difference: float | None  # None where the estimators differ by design.
    agrees: bool


def relative_error(ours: Matrix, theirs: Matrix) -> float:
    return float(np.abs(ours - theirs).max() / np.abs(theirs).max())


def difference(evidence: str, ours: Matrix, theirs: Matrix) -> float:
    """The share of predictions that differ, or the largest error relative to the largest value."""
    if evidence == "predict":
        return float(np.mean(ours != theirs))
    if evidence == "predict_proba" and theirs.shape[1] > 2:
        # Posteriors near 0 and 1 hide errors that their logarithms show. For two classes, the peer rounds those away.
        logs = (np.log(np.maximum(posteriors, 1e-25)) for posteriors in (ours, theirs))
        return float(np.max([relative_error(ours, theirs), relative_error(*logs)]))
    if evidence == "variances":  # We leave out the components beyond the rank.
        ours = np.pad(ours, ((0, len(theirs) - len(ours)), (0, 0)))
    if evidence == "transform":  # Scores are defined up to their origin, and their axes' signs.
        ours, theirs = (np.linalg.norm(z - z.mean(axis=0), axis=1) for z in (ours, theirs))
    return relative_error(ours, theirs)


@dataclass(frozen=True)
class Contest:
    bridge: Bridge
    effort: Effort
    outcomes: MutableMapping[str, Outcome]
    images: Path  # Fashion-MNIST's folder.

    def run(self, name: str, data: Data, layouts: Sequence[str], operations: Sequence[Operation]) -> Iterator[Result]:
        """scikit-learn always reads row-major rows. `name` must identify the data."""
        peer = Peer(data, self.effort)
        variants = {layout: data.laid_out(layout) for layout in layouts}
        tolerance = 1e-6 if data.rows.dtype == np.float64 else 1e-2
        for operation in operations:
            key = f"{name} {operation!r} {describe_peer()}"
            if key not in self.outcomes:
                self.outcomes[key] = peer.run(operation)
            outcome = self.outcomes[key]
            seconds = {layout: self.time(operation, variant) for layout, variant in variants.items()}
            error = None
            if outcome.convention is not None:
                errors = []
                for variant in variants.values():
                    model = self.bridge.fit(operation.model, variant, operation.components, outcome.convention)
                    answer = model.call(operation.evidence, checked_rows(variant.rows))
                    errors.append(difference(operation.evidence, answer, outcome.answer))
                error = float(np.max(errors))
            agrees = error is None or error <= tolerance
            yield Result(operation, outcome.solver, outcome.seconds, seconds, error, agrees)

    def time(self, operation: Operation, data: Data) -> float:
        """Ours, with default options."""
        model = self.bridge.fit(operation.model, data, operation.components)
        return model.time(operation.method, data.rows[: operation.rows], self.effort)


def describe_peer() -> str:
    pools = threadpoolctl.threadpool_info()
    blas = {f"{p['internal_api']} {p['version']} {p.get('architecture', '')}" for p in pools if p["user_api"] == "blas"}
    return f"scikit-learn {sklearn.__version__}, NumPy {np.__version__}, {', '.join(sorted(blas))}"


def describe(bridge: Bridge) -> str:
    details = Path("/proc/cpuinfo")
    found = (
        re.findall(r"^(?:model name|cpu family)\s*: (.*)", details.read_text(), re.MULTILINE)
        if details.exists()
        else []
    )
    processor = f"{found[1]} (family {found[0]})" if len(found) > 1 else platform.machine()
    ours = f"{bridge.compiler}, {bridge.kernel_path} path"
    forced = " (forced by OPENBLAS_CORETYPE)" if "OPENBLAS_CORETYPE" in os.environ else ""
    return f"One thread of {processor}. separa: {ours}. Peer: {describe_peer()}{forced}."


def argument_parser(description: str | None, seconds: float) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("--bridge", type=Path, default=Path("build/bench/bench/libbridge.so"), help="the library built from bridge.cpp")
    add("--path", choices=("avx512", "avx2", "baseline"), help="force this kernel path")
    add("--operations", type=re.compile, default="", metavar="REGEX", help="such as 'LDA fit|predict'")
    add("--images", type=Path, default=Path("/usr/share/datasets/fashion-mnist"), help="Fashion-MNIST's folder")
    add("--runs", type=int, default=3, help="the fewest calls behind a time")
    add("--seconds", type=float, default=seconds, help="repeat a quick call for this long")
    add("--peer-cache", type=Path, metavar="FILE", help="keep scikit-learn's times here and reuse them, while tuning")
    return parser


@contextmanager
def open_contest(arguments: argparse.Namespace) -> Iterator[Contest]:
    bridge = Bridge(arguments.bridge, arguments.path)
    print(describe(bridge), end="\n\n", flush=True)
    with ExitStack() as stack:
        stack.enter_context(threadpoolctl.threadpool_limits(1))
        outcomes: MutableMapping[str, Outcome] = {}
        if arguments.peer_cache:
            outcomes = stack.enter_context(shelve.open(str(arguments.peer_cache)))
        yield Contest(bridge, Effort(arguments.runs, arguments.seconds), outcomes, arguments.images)
