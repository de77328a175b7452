"""Draws the comparisons with scikit-learn: speed, and accuracy."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from table import Row

INK, BARS = "#24292f", ("#0b5cad", "#7db4e6")


def save(figure: Figure, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with matplotlib.rc_context({"svg.hashsalt": "separa"}):
        figure.savefig(file, metadata={"Date": None})


def draw(rows: Sequence[Row], caption: str, file: Path) -> None:
    """One panel an operation, one pair of bars a data set."""
    operations = list(dict.fromkeys(row.operation for row in rows))
    names = list(dict.fromkeys(row.data for row in rows))
    figure = Figure(figsize=(10, 1.5 + 0.42 * len(names)), layout="constrained")
    panels = figure.subplots(1, len(operations), sharey=True, squeeze=False)[0]
    for panel, operation in zip(panels, operations, strict=True):
        shown = [row for row in rows if row.operation == operation]
        places = [names.index(row.data) for row in shown]
        for order, label in enumerate(("row-major", "column-major")):
            ratios = [row.ratios[order] for row in shown]
            heights = [place + 0.36 * order - 0.18 for place in places]
            bars = panel.barh(heights, ratios, 0.34, color=BARS[order], label=label)
            texts = [f"{ratio:.1f}x" if ratio < 9.95 else f"{ratio:.0f}x" for ratio in ratios]
            panel.bar_label(bars, texts, padding=2, fontsize=8, color=INK)
        panel.axvline(1, color=INK, linewidth=0.8, linestyle=":", label="scikit-learn")
        panel.set_xlim(0, 1.25 * max(max(row.ratios) for row in shown))
        panel.set_title(operation, fontsize=10, loc="left")
        panel.tick_params(left=False, labelsize=8)
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_yticks(range(len(names)), names, fontsize=9)
    panels[0].set_ylabel("rows x features, classes", fontsize=9)
    panels[0].invert_yaxis()
    figure.suptitle("Times faster than scikit-learn's fastest solver", x=0.01, ha="left", fontweight="bold")
    figure.supxlabel(caption, fontsize=7, color="#57606a")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="upper right", ncols=3, frameon=False, fontsize=9)
    save(figure, file)


def draw_accuracy(means: Mapping[str, Sequence[float]], file: Path) -> None:
    """Each method has an error and a log loss, which is NaN without posteriors."""
    names = sorted(means, key=lambda name: means[name][0])
    colors = [BARS[0] if name.startswith("separa") else "#afb8c1" for name in names]
    figure = Figure(figsize=(8, 2.5), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for index, (panel, title) in enumerate(zip(panels, ("error, in percent", "log loss"), strict=True)):
        values = [means[name][index] for name in names]
        bars = panel.barh(names, [0 if math.isnan(value) else value for value in values], 0.65, color=colors)
        texts = ["no posteriors" if math.isnan(value) else f"{value:.{index + 1}f}" for value in values]
        panel.bar_label(bars, texts, padding=3, fontsize=9, color=INK)
        panel.margins(x=0.12)
        panel.set_title(title, fontsize=10, loc="left")
        panel.tick_params(left=False, bottom=False, labelbottom=False, labelsize=9)
        panel.spines[["top", "right", "bottom"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.suptitle("On real data sets, with default options: lower is better", x=0.01, ha="left", fontweight="bold")
    save(figure, file)
