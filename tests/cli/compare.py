"""Times the command against pandas with scikit-learn, from a CSV file to a saved LDA model.

usage: compare.py SEPARA_COMMAND [--rows N] [--features N] [--digits N] [--scale]
"""

import argparse
import os
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CLASSES = 4


def write_data(path: Path, rows: int, features: int, digits: int) -> None:
    import numpy as np

    generator = np.random.default_rng(1)
    y = generator.integers(CLASSES, size=rows // 10)
    x = generator.normal(size=(len(y), features)) + (np.arange(features) % CLASSES == y[:, None])
    line = f"%.{digits}f," * features + "class%d\n"
    tenth = "".join(line % (*row, label) for row, label in zip(x.tolist(), y.tolist(), strict=True))
    path.write_text("".join(f"x{j}," for j in range(features)) + "label\n" + tenth * 10)


def fit_peer(data: Path) -> None:
    """The peer at its best: labels read as codes, and the fastest solver. Prints the time without imports."""
    import pandas as pd
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    start = time.perf_counter()
    table = pd.read_csv(data, dtype={"label": "category"})
    y = table.pop("label").cat.codes.to_numpy()
    model = LinearDiscriminantAnalysis(solver="lsqr").fit(table.to_numpy(), y)
    data.with_suffix(".pickle").write_bytes(pickle.dumps(model))
    print(time.perf_counter() - start)


def check_agreement(command: str, data: Path, count: int) -> None:
    import numpy as np
    import pandas as pd

    head = data.with_name("head.csv")
    rows = pd.read_csv(data, nrows=1000).drop(columns="label")
    rows.to_csv(head, index=False)
    output = subprocess.check_output([command, "predict", data.with_suffix(".json"), head], text=True)
    ours = np.array([line.split(",")[1:] for line in output.splitlines()[1:]], dtype=float)
    theirs = pickle.loads(data.with_suffix(".pickle").read_bytes()).predict_proba(rows.to_numpy())
    np.testing.assert_allclose(ours, theirs, atol=CLASSES / count)  # The divisors differ: n - K and n.


def measure(command: list[str | Path]) -> tuple[float, float, str]:
    """The best of three runs: seconds, peak megabytes and standard output."""
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        # GNU time forks from a small process; a child of this one would inherit our peak.
        run = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True, check=True)
        runs.append((time.perf_counter() - start, int(run.stderr.split()[-1]) / 1000, run.stdout))
    return min(runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--features", type=int, default=16)
    parser.add_argument("--digits", type=int, default=6, help="decimals in each cell")
    parser.add_argument("--scale", action="store_true", help="also time ten times the rows")
    arguments = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "data.csv"
        write_data(data, arguments.rows, arguments.features, arguments.digits)
        fit = [arguments.command, "lda", data, "--label", "label", "--quiet", "--save", data.with_suffix(".json")]
        ours, our_peak, _ = measure(fit)
        theirs, their_peak, work = measure([sys.executable, __file__, "--peer", data])
        check_agreement(arguments.command, data, arguments.rows)
        print(f"{arguments.rows:,} x {arguments.features}, {data.stat().st_size / 1e6:.0f} MB of CSV")
        print(f"separa                 {ours:5.2f} s {our_peak:5.0f} MB")
        print(f"pandas + scikit-learn  {theirs:5.2f} s {their_peak:5.0f} MB  {theirs / ours:.1f}x")
        print(f"  without its imports  {float(work):5.2f} s           {float(work) / ours:.1f}x")
        if arguments.scale:
            rows = data.read_bytes().split(b"\n", 1)[1]
            with data.open("ab") as file:
                file.writelines([rows] * 9)
            longer, peak, _ = measure(fit)
            print(f"separa, 10x the rows   {longer:5.2f} s {peak:5.0f} MB  {longer / ours:.1f}x the time")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--peer"]:
        fit_peer(Path(sys.argv[2]))
    else:
        main()
