"""Draws how many times faster than scikit-learn each operation is."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from table import Row

INK, BARS = "#24292f", ("#0b5cad", "#7db4e6")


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
    file.parent.mkdir(parents=True, exist_ok=True)
    with matplotlib.rc_context({"svg.hashsalt": "separa"}):
        figure.savefig(file, metadata={"Date": None})
