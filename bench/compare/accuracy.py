"""Errors and log loss of the default LDA and QDA beside scikit-learn's classifiers, on real data sets.

A set is an .npz file with X, y (classes from 0), and the splits `more` and `few`. Each row of a split marks the
training rows 1 and the test rows 2. A case is a set with one size of split, and its figures are means over those rows.
"""

import argparse
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import table
from bridge import Bridge
from data import Data, Labels, Matrix
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegressionCV, RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

LEAST_POSTERIOR = 1e-15

# Gives the test rows' predictions, and their posteriors if it has any.
Method = Callable[[Data, Matrix], tuple[Labels, Matrix | None]]


@dataclass(frozen=True)
class Split:
    train: Data
    test: Data


def cases(folder: Path, names: re.Pattern[str]) -> Iterator[tuple[str, list[Split]]]:
    """Columns that are constant in the training rows are dropped, since some peers cannot take them."""
    for file in sorted(file for file in folder.glob("*.npz") if names.search(file.stem)):
        with np.load(file) as arrays:
            rows, labels = arrays["X"].astype(np.float64), arrays["y"].astype(np.int32)
            for size in (size for size in ("more", "few") if size in arrays):
                splits = []
                for marks in arrays[size]:
                    varying = rows[:, np.ptp(rows[marks == 1], axis=0) > 0]
                    splits.append(Split(*(Data(varying[marks == mark], labels[marks == mark]) for mark in (1, 2))))
                yield f"{file.stem}, {size}", splits


def ours(bridge: Bridge, model: str, train: Data, rows: Matrix) -> tuple[Labels, Matrix | None]:
    posteriors = bridge.fit(model, train).call("predict_proba", rows)
    return posteriors.argmax(axis=1).astype(np.int32), posteriors


def theirs(make: Callable[[], Any], train: Data, rows: Matrix) -> tuple[Labels, Matrix | None]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = make().fit(train.rows, train.labels)
    return model.predict(rows), model.predict_proba(rows) if hasattr(model, "predict_proba") else None


def all_methods(bridge: Bridge) -> dict[str, Method]:
    peers: dict[str, Callable[[], Any]] = {
        "scikit-learn LDA": LinearDiscriminantAnalysis,
        "scikit-learn shrunk LDA": partial(LinearDiscriminantAnalysis, solver="lsqr", shrinkage="auto"),
        "LogisticRegressionCV": lambda: make_pipeline(StandardScaler(), LogisticRegressionCV(scoring="neg_log_loss")),
        "RidgeClassifierCV": lambda: make_pipeline(StandardScaler(), RidgeClassifierCV(np.logspace(-4, 6, 21))),
    }
    return {
        **{name: partial(theirs, make) for name, make in peers.items()},
        "separa LDA": partial(ours, bridge, "lda"),
        "separa QDA": partial(ours, bridge, "qda"),
    }


def figures(method: Method, split: Split) -> tuple[float, float]:
    """The error in percent, and the log loss: NaN without posteriors."""
    labels = split.test.labels
    predictions, posteriors = method(split.train, split.test.rows)
    error = 100 * float(np.mean(predictions != labels))
    if posteriors is None:
        return error, np.nan
    return error, -float(np.log(np.maximum(posteriors[np.arange(len(labels)), labels], LEAST_POSTERIOR)).mean())


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    data = os.environ.get("SEPARA_DATA_DIR")
    add = parser.add_argument
    add("--sets", type=Path, default=data and Path(data).parent / "accuracy", help="by default, beside SEPARA_DATA_DIR")
    add("--data", type=re.compile, default="", metavar="REGEX", help="such as 'usps|colon'")
    add("--methods", type=re.compile, default="", metavar="REGEX", help="such as 'separa', which takes seconds")
    add("--bridge", type=Path, default=Path("build/bench/bench/libbridge.so"), help="the library built from bridge.cpp")
    add("--output", type=Path, default=Path("build/compare/accuracy.tsv"), help="the file for each case's figures")
    add("--update", action="store_true", help="keep the figures of earlier runs that this one does not measure")
    add("--chart", type=Path, metavar="FILE", help="draw the chart, such as docs/images/accuracy.svg")
    arguments = parser.parse_args()
    if arguments.sets is None or not any(arguments.sets.glob("*.npz")):
        parser.error("there are no data sets; give --sets a folder of .npz files")
    return arguments


def read(file: Path) -> dict[tuple[str, str], list[float]]:
    lines = (line.split("\t") for line in file.read_text().splitlines()[1:])
    return {(case, method): [float(value) for value in values] for case, method, *values in lines}


def write(results: dict[tuple[str, str], list[float]], file: Path) -> None:
    lines = ("\t".join((*key, *(f"{value:.3f}" for value in values))) for key, values in results.items())
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join(("case\tmethod\terror\tlog_loss", *lines, "")))


def main() -> int:
    arguments = parse_arguments()
    everyone = all_methods(Bridge(arguments.bridge, None))
    methods = {name: method for name, method in everyone.items() if arguments.methods.search(name)}
    results = read(arguments.output) if arguments.update and arguments.output.exists() else {}
    for case, splits in cases(arguments.sets, arguments.data):
        for name, method in methods.items():
            results[case, name] = np.mean([figures(method, split) for split in splits], axis=0).tolist()
        print(case, *(f"{results[case, name][0]:.1f}" for name in methods), sep="\t", file=sys.stderr)
        write(results, arguments.output)

    found = {name: [values for (_, method), values in results.items() if method == name] for name in everyone}
    means = {name: np.mean(values, axis=0).tolist() for name, values in found.items() if values}
    columns = {"method": 24, "cases": 5, "error": 5, "log loss": 8}
    print(table.heading(columns))
    for name, (error, loss) in means.items():
        cells = name, str(len(found[name])), f"{error:.1f}", "none" if np.isnan(loss) else f"{loss:.2f}"
        print(table.line(cells, columns.values()))
    print(f"\nThese are means over the cases. See {arguments.output} for each.")
    if arguments.chart:
        import chart  # Matplotlib takes a second to load.

        chart.draw_accuracy(means, arguments.chart)
    return 0


if __name__ == "__main__":
    sys.exit(main())
