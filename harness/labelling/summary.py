"""Show the shares and the predictions' quality, in words and as a figure."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from connectives.files import atomic_path
from ..display.text import counted, format_table, number, shorten
from ..results.statistics import macro_f1
from ..stance.comments import LABELS
from ..tables.writing import Columns
from .estimating import SHOWN, Flags, Share

FIGURES = (".png", ".pdf")
MOST_PANELS = 40  # claims in a figure or a summary
_COLOURS = {"support": "#0f4a80", "attack": "#c8641b", "neutral": "#8a9099"}


def precision_and_recall(labels: Any, predictions: Any) -> dict[str, list[Any]]:
    """Give a table with a row for each label. A figure is None where there is nothing to divide by."""
    table: dict[str, list[Any]] = {"label": [], "rows": [], "precision": [], "recall": []}
    for label in (1, 0, 2):
        true, predicted = labels == label, predictions == label
        table["label"].append(LABELS.names[label])
        table["rows"].append(int(true.sum()))
        table["precision"].append(float(true[predicted].mean()) if predicted.any() else None)
        table["recall"].append(float(predicted[true].mean()) if true.any() else None)
    return table


def agreement(labels: Any, predictions: Any, known: int) -> str:
    """A sentence on how predictions match a user's labels. The classifier knows the first `known` labels."""
    right = np.equal(labels, predictions)
    score = macro_f1(np.array(labels), right, predictions=np.array(predictions)).value
    line = f"Macro-F1 {score:.3f} and accuracy {right.mean():.3f} on the {len(labels):,} rows with a label."
    if neutral := sum(label >= known for label in labels):
        line += f" The classifier has two labels, so the {neutral:,} neutral rows count as wrong."
    absent = [LABELS.names[label] for label in sorted({0, 1, *predictions} - set(labels))]
    return f"{line} None of them is labelled {absent[0]}, so macro-F1 says little." if absent else line


def shares_summary(shares: Sequence[Share], quality: Columns, sample: Flags, labelled: Flags) -> list[str]:
    parts = []
    if checked := int((sample & labelled).sum()):
        rows = [(label, count, *map(number, rest)) for label, count, *rest in zip(*quality.values(), strict=True)]
        parts.append(f"On the {counted(checked, 'labelled row')} of the sample:\n{format_table(list(quality), rows)}")
    claims = [shares[first : first + len(SHOWN)] for first in range(0, len(shares), len(SHOWN))]
    lines = [(shorten(own[0].claim, 50), *map(percentages, own)) for own in claims[:MOST_PANELS]]
    table = format_table(["claim", *(LABELS.names[label] for label in SHOWN)], lines)
    more = f"\n`shares=` writes the shares of all {len(claims):,} claims." if claims[MOST_PANELS:] else ""
    parts.append(f"Shares of {counted(len(sample), 'comment')}:\n{table}{more}")
    if not np.isnan([share.low for share in shares]).any():
        return [*parts, "In brackets are 95% intervals, which hold whatever the model gets wrong."]
    waiting = int((sample & ~labelled).sum())
    step = f"fill in label where check is sample ({counted(waiting, 'row')} to go)" if waiting else "raise `check=`"
    return [*parts, f"Shares with no interval are the model's guesses. For intervals, {step} and run this again."]


def skipped_summary(skipped: Mapping[int, str]) -> list[str]:
    counts = ", ".join(f"{count:,} {reason}" for reason, count in Counter(skipped.values()).items())
    return (
        [f"No prediction, and no part in the shares, for {counted(len(skipped), 'comment')}: {counts}."]
        if skipped
        else []
    )


def draw_shares(path: Path, shares: Sequence[Share]) -> None:
    """Write a figure with a panel for each claim, and in it a bar for each label."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    from ..display.drawing import DPI, style

    panels = [shares[first : first + len(SHOWN)] for first in range(0, len(shares), len(SHOWN))]
    with style(), atomic_path(path) as temporary:
        figure = Figure(figsize=(5.5, 0.4 + 0.95 * len(panels)), layout="constrained")
        for axes, panel in zip(figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0], panels, strict=True):
            for one in panel:
                axes.barh(one.label, one.share, color=_COLOURS[one.label], alpha=0.35 if np.isnan(one.low) else 0.8)
                axes.hlines(one.label, one.low, one.high, color="black", linewidth=1)
                axes.text(np.fmax(one.high, one.share) + 0.015, one.label, percentages(one), va="center")
            axes.set_title(shorten(panel[0].claim, 80), loc="left", fontsize=8)
            axes.set(xlim=(0, 1), ylim=(len(panel) - 0.5, -0.5))
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        guessed = np.isnan([one.low for one in shares]).all()
        axes.set_xlabel("The model's guesses, with no interval" if guessed else "Share, with its 95% interval")
        figure.savefig(temporary, dpi=DPI)


def percentages(share: Share) -> str:
    """Word a share as it would be published.

    >>> percentages(Share("Ban cars.", "support", 0.41, 0.368, 0.452))
    '41% [37, 45]'
    """
    doubt = "(guess)" if np.isnan(share.low) else f"[{100 * share.low:.0f}, {100 * share.high:.0f}]"
    return f"{share.share:.0%} {doubt}"
