"""Prints each speed goal beside the ratio that the benchmarks measured: the reference's time over ours."""

import argparse
import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

THIN, SMALL, TALL, BROAD = "1000000x2x2", "6497x11x3", "1000000x16x4", "200000x64x10"
IMAGES, FEWER_IMAGES = "60000x784x10", "10000x784x10"


@dataclass(frozen=True)
class Goal:
    title: str
    ours: str  # A benchmark's name.
    reference: list[str]  # The names whose times add up to it.
    ratio: float

    def __str__(self) -> str:
        return f"{self.title}: {self.ours.rsplit('/', 1)[0]}"


def goals(order: str, kernel_path: str) -> Iterator[Goal]:
    def name(operation: str, shape: str, who: str = "separa", scalar: str = "double") -> str:
        return f"{operation}/{shape}/{scalar}/{order}/{who}"

    def against(who: str, operation: str, shape: str, ratio: float = 1) -> Goal:
        return Goal(f"against {who}", name(operation, shape), [name(operation, shape, who)], ratio)

    for shape in (THIN, SMALL, TALL, BROAD, IMAGES):
        yield against("dsyrk", "scatter", shape, 1 if shape == IMAGES else 1.5)
    for shape in (TALL, BROAD, IMAGES):
        yield against("eigen", "fit_lda", shape, 3 if kernel_path == "avx512" else 2.5)
    yield against("eigen", "principal_axes_of_30", "7680x3x1")

    if order == "column":
        for size in (16, 32, 64, 128, 256, 784):
            yield against("dsyevd", "eigen_all", f"{size}x{size}x1", 1.5)
        yield against("dsyevr", "eigen_10", "784x784x1")
    else:
        yield against("eigen", "eigen_2x2", "1024x3x1", 4)
        for shape, ratio in (("256x2x2", 1), ("256x16x4", 1), ("256x100x10", 1.3), ("64x1000x3", 1.3)):
            for operation in ("predict_one", "predict_proba_one", "transform_one", "add_one"):
                for scalar in ("double", "float"):
                    ours, theirs = (name(operation, shape, who, scalar) for who in ("separa", "eigen"))
                    yield Goal("against eigen", ours, [theirs], ratio)

    compute_bound = [(fit, shape) for fit in ("fit_pca", "fit_lda", "fit_qda") for shape in (BROAD, IMAGES)]
    for operation, shape in (*compute_bound, ("qda_predict", BROAD), ("qda_predict", FEWER_IMAGES)):
        two, one = name(operation, shape, "threads_2"), name(operation, shape, "threads_1")
        yield Goal("two threads against one", two, [one], 1.6)


def selected_goals(pattern: re.Pattern[str], kernel_path: str) -> list[Goal]:
    chosen = [goal for order in ("row", "column") for goal in goals(order, kernel_path) if pattern.search(str(goal))]
    return sorted(chosen, key=lambda goal: (goal.title, goal.ours.split("/")[0]))


class Measurements:
    """The best time of each benchmark, in microseconds."""

    def __init__(self) -> None:
        self.times: dict[str, float] = {}
        self.context: dict[str, str] = {}

    def read(self, file: Path) -> None:
        output = json.loads(file.read_text() or "{}")  # It is empty if the filter matched nothing.
        self.context |= output.get("context", {})
        for run in output.get("benchmarks", []):
            if run["run_type"] == "iteration":
                name = run["name"].removesuffix("/real_time")
                self.times[name] = min(run["real_time"], self.times.get(name, run["real_time"]))

    def run(self, command: list[str], wanted: list[Goal]) -> None:
        names = {name for goal in wanted for name in (goal.ours, *goal.reference)}
        with tempfile.NamedTemporaryFile() as output:
            options = f"filter=^({'|'.join(sorted(names))})/", "min_time=0.02", "repetitions=3", f"out={output.name}"
            subprocess.run([*command, *(f"--benchmark_{o}" for o in options)], check=True, stdout=subprocess.DEVNULL)
            self.read(Path(output.name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="what --benchmark_out wrote")
    parser.add_argument("--goals", type=re.compile, default="", metavar="REGEX", help="such as 'dsyrk|fit_lda/200'")
    parser.add_argument("--run", metavar="PROGRAM", help="first run the benchmarks that these goals need")
    parser.add_argument("--path", help="the kernel path to force in that run")
    parser.add_argument("--rounds", type=int, default=1, help="how often to run them, on a machine whose speed drifts")
    arguments = parser.parse_args()

    measured = Measurements()
    for file in arguments.files:
        measured.read(file)
    if arguments.run:
        command = [arguments.run, *([f"--path={arguments.path}"] if arguments.path else [])]
        for _ in range(arguments.rounds):
            measured.run(command, selected_goals(arguments.goals, ""))

    print(*(f"{key}: {measured.context[key]}" for key in ("kernel path", "BLAS") if key in measured.context), sep="\n")
    print(f"\n| {'goal':72} | {'our us':>11} | {'its us':>11} | ratio | goal | met |")
    print(f"| {'-' * 72} | {'-' * 10}: | {'-' * 10}: | ----: | ---: | --- |")
    wanted = selected_goals(arguments.goals, measured.context.get("kernel path", ""))
    verdicts = []
    for goal in wanted:
        if all(name in measured.times for name in (goal.ours, *goal.reference)):
            ours, theirs = measured.times[goal.ours], sum(measured.times[name] for name in goal.reference)
            verdicts.append(theirs / ours >= 0.9 * goal.ratio)  # Machines drift.
            figures = f"{ours:11,.2f} | {theirs:11,.2f} | {theirs / ours:5.2f} | {goal.ratio:4g}"
            print(f"| {goal!s:72} | {figures} | {'yes' if verdicts[-1] else 'NO '} |")
    print(f"\n{sum(verdicts)} met, {len(verdicts) - sum(verdicts)} missed, {len(wanted) - len(verdicts)} not measured.")


if __name__ == "__main__":
    main()
