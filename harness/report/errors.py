"""The rows that a result got most wrong."""

from collections.abc import Sequence

from connectives.dataset_scripts.masking import so_but_parts
from connectives.harness.report.blocks import Block, Cell, Column, Number, Remark, Table
from connectives.harness.report.groups import Entry, Group
from connectives.harness.report.text import counted, shorten
from connectives.harness.results.store import Row

SHOWN = 10
_LENGTH = 300  # characters of a clause


def stance_errors(group: Group, entry: Entry, rows: Sequence[Row]) -> Block:
    wrong = [row for row in rows if row["prediction"] != row["label"]]
    if not wrong:
        return Remark("Worst errors", "Every test row is right.")
    wrong.sort(key=lambda row: -abs(row["probability"] - row["label"]))
    cells: list[list[Cell]] = [
        [
            shorten(row["id"], 24),
            shorten(row["claim"], _LENGTH),
            shorten(row["premise"], _LENGTH),
            ("attack", "support")[row["label"]],
            Number(row["probability"]),
        ]
        for row in wrong[:SHOWN]
    ]
    columns = [
        Column("id", "label"),
        Column("claim", "sentence"),
        Column("premise", "sentence"),
        Column("label", "label"),
        Column("p(support)"),
    ]
    caption = f"Wrong: {len(wrong):,} of {counted(len(rows), 'row')}. The most confident come first."
    return _table(group, entry, "errors", "Worst errors", caption, columns, cells)


def pair_errors(group: Group, entry: Entry, pairs: Sequence[tuple[Row, Row]]) -> Block:
    title = "Worst errors by pair"
    wrong = sorted((pair for pair in pairs if _shift(pair) <= 0), key=_shift)
    if not wrong:
        return Remark(title, "Every pair shifts the right way.")
    cells: list[list[Cell]] = [
        [
            shorten(causal["pair_id"], 24),
            shorten(causal["context"], _LENGTH),
            shorten(concessive["context"], _LENGTH),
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
    return _table(
        group, entry, "pair-errors", title, caption, [Column("pair", "label"), *sentences, Column("shift")], cells
    )


def item_errors(group: Group, entry: Entry, rows: Sequence[Row], connectives: tuple[str, str]) -> Block:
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
            shorten(row["context"], _LENGTH),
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
    return _table(group, entry, "item-errors", title, caption, columns, cells)


def _shift(pair: tuple[Row, Row]) -> float:
    return float(pair[0]["log_odds"] - pair[1]["log_odds"])


def _target(row: Row) -> str:
    return "___".join(so_but_parts("", shorten(row["arg1"], _LENGTH), shorten(row["arg2"], _LENGTH)))


def _table(
    group: Group, entry: Entry, name: str, title: str, caption: str, columns: list[Column], cells: list[list[Cell]]
) -> Table:
    if config := group.config:
        terms = f"are under the licence {config.license}" if config.redistributable else "may not be made public"
        caption += f" The sentences of {config.name} {terms}."
    signature = {entry.label: entry.result.signature}
    return Table(f"{entry.name}--{name}", title, group.subject(entry), caption, columns, {"": cells}, {}, signature)
