"""The rows that a result got most wrong."""

from collections.abc import Sequence

from connectives.dataset_scripts.masking import lower_first, so_but_parts
from connectives.harness.display.blocks import Block, Cell, Column, Number, Remark
from connectives.harness.display.examples import LENGTH, SHOWN, example_table
from connectives.harness.display.groups import Group, Listing
from connectives.harness.display.text import counted, shorten
from connectives.harness.results.store import Row


def pair_errors(group: Group, entry: Listing, pairs: Sequence[tuple[Row, Row]]) -> Block:
    title = "Worst errors by pair"
    wrong = sorted((pair for pair in pairs if _shift(pair) <= 0), key=_shift)
    if not wrong:
        return Remark(title, "Every pair shifts the right way.")
    cells: list[list[Cell]] = [
        [
            shorten(causal["pair_id"], 24),
            shorten(causal["context"], LENGTH),
            shorten(concessive["context"], LENGTH),
            _target(causal),
            Number(_shift((causal, concessive)), style="+.2f"),
        ]
        for causal, concessive in wrong[:SHOWN]
    ]
    sentences = [Column(name, "sentence") for name in ("causal context", "concessive context", "target")]
    caption = (
        f"Shifted the wrong way or not at all: {len(wrong):,} of {counted(len(pairs), 'pair')}. "
        "The most negative shifts come first."
    )
    return example_table(
        group, entry, "pair-errors", title, caption, [Column("pair", "label"), *sentences, Column("shift")], cells
    )


def item_errors(group: Group, entry: Listing, rows: Sequence[Row], connectives: tuple[str, str]) -> Block:
    """Where token counts differ, raw log-odds would only list the items of the longer connective."""
    title = "Worst errors by item"
    calibrated = "preference_accuracy" in entry.result.biased
    field, name = ("calibrated_log_odds", "calibrated log-odds") if calibrated else ("log_odds", "log-odds")

    def margin(row: Row) -> float:
        return float(row[field] if row["label"] else -row[field])

    wrong = sorted((row for row in rows if margin(row) <= 0), key=margin)
    if not wrong:
        return Remark(title, f"By its {name}, every item is right.")
    cells: list[list[Cell]] = [
        [
            shorten(row["id"], 24),
            shorten(row["context"], LENGTH),
            _target(row),
            connectives[0] if row["label"] else connectives[1],
            Number(row[field], style="+.2f"),
        ]
        for row in wrong[:SHOWN]
    ]
    columns = [
        Column("id", "label"),
        Column("context", "sentence"),
        Column("target", "sentence"),
        Column("intended", "label"),
        Column(name),
    ]
    caption = (
        f"Wrong or tied by their {name}: {len(wrong):,} of {counted(len(rows), 'item')}. "
        f"The most confident come first, and a positive value favours “{connectives[0]}”."
    )
    return example_table(group, entry, "item-errors", title, caption, columns, cells)


def _shift(pair: tuple[Row, Row]) -> float:
    return float(pair[0]["log_odds"] - pair[1]["log_odds"])


def _target(row: Row) -> str:
    inside = str if row.get("masked", "").endswith(row["arg2"].strip()) else lower_first  # as it was scored
    return "___".join(so_but_parts("", shorten(row["arg1"], LENGTH), shorten(row["arg2"], LENGTH), inside))
