"""`shares`: from a table with labels, and anyone's predictions, to the tables, figure and methods of a paper."""

import hashlib
import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from connectives.errors import InputError
from connectives.files import write_bytes
from ..options import option, takes
from ..results.statistics import Matrix
from ..stance.codebook import Codebook
from ..stance.comments import LABEL_ROLES
from ..tables.columns import label_key
from ..tables.reading import Source, refusing_unused_options
from ..tables.sheets import ReadOptions
from ..tables.table import quoted
from ..tables.writing import Columns, check_path, csv_text, data_frame
from .coding import check_sheet_path, read_coding, write_sheet
from .estimating import UNLABELLED
from .figure import FIGURES, MOST_BARS, draw_shares
from .findings import Findings
from .labels import LabelSet, as_probabilities, is_blank, predicted_names
from .options import SharesOptions, checked_margin
from .reading import SAMPLE_NOTES, CommentTable, read_comments, read_options
from .summary import methods, shares_summary, skipped_summary
from .writing import textless_columns

if TYPE_CHECKING:
    import pandas

log = logging.getLogger(__name__)

_WRITTEN = ".connectives.json"  # in the paper's folder: the hash of each file, as it was written


@dataclass(frozen=True, kw_only=True)
class PaperOptions(SharesOptions):
    title = "the labels, and what to write"

    codebook: str | Path | dict[str, Any] | None = option(
        None, "A YAML file with your labels and their definitions.", metavar="FILE"
    )
    output: str | Path | None = option(
        None, "A folder for the tables, the figure, the methods, and the rows without their texts.", metavar="DIR"
    )
    overwrite: bool = option(False, "Also replace files that are not as this command left them.")


@dataclass(frozen=True, repr=False)
class Shares:
    """What `shares` gives. Printing it shows the summary that the command prints."""

    _found: Findings

    def table(self) -> "pandas.DataFrame":
        """Give claim, each `by` column, label, share, low, high, comments and labelled. No share yet is NaN."""
        return data_frame(self._found.shares())

    def differences(self) -> "pandas.DataFrame":
        """Give claim, label, first, second, difference, low, high and p, which has Holm's correction."""
        return data_frame(self._found.differences)

    def agreement(self) -> "pandas.DataFrame":
        """Give one row: Krippendorff's alpha, low, high, and the rows that several coders have labelled."""
        return data_frame(_agreement(self._found))

    def labels_needed(self, margin: float = 0.03) -> int:
        """Give the whole sample's size, for predict's `check`, at which every interval is about ± `margin`."""
        return self._found.labels_needed(checked_margin(margin))

    def methods(self) -> str:
        """Give a paragraph for a paper, followed by its references."""
        return methods(self._found)

    def __repr__(self) -> str:
        given = self._found.given
        return "\n\n".join(shares_summary(self._found) + skipped_summary(given.unusable, given.frame.is_comment))


@takes(PaperOptions, ReadOptions)
def shares(table: Source, **keywords: Any) -> Shares:
    """Estimate each label's share from a labelled random sample, and from any predictions. No model is loaded.

    Args:
        table: A file, a DataFrame or a Dataset with the columns label and check, and perhaps prediction and p_LABEL.
            It is never written to. Rows whose check is `sample`, with no further record, are a simple random sample.
    """
    options, reading = PaperOptions.pick(keywords), read_options(keywords)
    codebook = None if options.codebook is None else Codebook.read(options.codebook)
    if options.coding_sheet:
        check_sheet_path(Path(options.coding_sheet).expanduser(), options.overwrite)
    with refusing_unused_options(reading):
        given = read_comments(table, reading, options, to_score=False)
        if _has_other_predictions(given):  # The methods must not name our models.
            notes = {key: values for key, values in given.provenance.items() if key in (*SAMPLE_NOTES, "label")}
            given = replace(given, provenance=notes)
        labels, probabilities = _predictions(given, codebook, reading.labels)
        coding = read_coding(given, labels, reading, options)
    if not (given.check_column or given.sample.sizes) and (coding.labels[given.frame.is_comment] == UNLABELLED).any():
        raise InputError(
            f"{given.table.source} has comments without a label, and no random sample. Let predict draw one, or draw "
            "your own and write sample in those rows of a column check."
        )
    if options.distinct and not (given.text_column or given.own.find("draw")):
        raise InputError('`distinct=True` needs the comments. Name their column with `column={"premise": "NAME"}`.')
    found = Findings(given, coding, probabilities, options)
    if options.output:
        _write_folder(Path(options.output).expanduser(), _paper_files(found), table, options.overwrite)
    if options.coding_sheet:
        write_sheet(Path(options.coding_sheet).expanduser(), given, coding, codebook)
    for written in filter(None, (options.output, options.coding_sheet)):
        log.info("Wrote %s.", written)
    return Shares(found)


def _has_other_predictions(given: CommentTable) -> bool:
    """Whether `column=` names another tool's predictions in a table of ours."""
    table = given.table
    return (
        bool(given.own) and "prediction" in table.roles and table.name_of("prediction") != given.own.find("prediction")
    )


def _predictions(given: CommentTable, codebook: Codebook | None, mapping: Mapping[str, str]) -> tuple[LabelSet, Matrix]:
    """Give the labels that there are, and each row's probabilities: from columns p_LABEL, or else from `prediction`."""
    table, is_other = given.table, _has_other_predictions(given)
    predictions = (table.optional("prediction") or [""] * len(table)) if is_other else given.own.cells("prediction")
    declared: Sequence[str] = list(codebook.labels) if codebook else given.provenance.get("label", ())
    numbers = {name[2:]: as_probabilities(cells) for name, cells in table.columns.items() if name[:2] in ("p_", "P_")}
    if not declared:
        # A column such as p_value is no label's. Columns that add up to 1 are.
        totals = np.sum([*numbers.values()], axis=0) if len(numbers) > 1 else np.zeros(1)
        is_whole = (np.abs(totals - 1) < 0.05).any() and not (np.abs(totals - 1) >= 0.05).any()
        typed = {cell for role in LABEL_ROLES for cell in table.optional(role) or ()}
        declared = predicted_names(table, [*predictions, *(numbers if is_whole else ())], typed, mapping)
    labels = LabelSet(declared, mapping)
    unknown = {cell for cell in set(predictions) if not is_blank(cell) and labels.find(cell) is None}
    unknown -= {cell for cell in unknown if label_key(cell) in map(label_key, mapping)}  # which are dropped
    table.refuse(
        {row: f"the prediction {quoted(cell)} is no label" for row, cell in enumerate(predictions) if cell in unknown},
        f"The labels are {', '.join(labels.names)}. Map any other with `label=`, or empty the cell.",
    )
    columns = {labels.find(name): f"p_{name}" for name in numbers} | {
        label: column for label, name in enumerate(labels.names) if (column := given.own.find(f"p_{name}"))
    }
    hard, soft = labels.one_hot(predictions), np.zeros((len(table), len(labels.names)))
    columns.pop(None, None)
    lacking = [label for label in range(len(labels.names)) if label not in columns]
    if is_other or not columns or (hard[:, lacking[1:]] == 1).any():
        return labels, hard
    for label, column in columns.items():
        soft[:, label] = numbers[column[2:]]
    table.refuse(
        dict.fromkeys(
            np.flatnonzero(((soft < 0) | (soft > 1.001)).any(axis=1)).tolist(), "a p_ cell is no probability"
        ),
        "Give numbers from 0 to 1, or leave only the column prediction.",
    )
    # What the columns leave is the first other label's, as attack has what p_support leaves.
    soft[:, lacking[:1]] = (1 - soft.sum(axis=1, keepdims=True)).clip(0)
    totals = soft.sum(axis=1, keepdims=True)
    return labels, np.divide(soft, totals, out=hard, where=totals > 0)


def _agreement(found: Findings) -> Columns:
    return {name: [value] for name, value in found.coding.agreement._asdict().items()}


def _paper_files(found: Findings) -> dict[str, bytes]:
    tables = {"shares": found.shares(), "rows": textless_columns(found)}
    tables |= {"differences": found.differences} if found.given.by else {}
    tables |= {"agreement": _agreement(found)} if found.coding.codes.shape[1] > 1 else {}
    texts = {f"{name}.csv": csv_text(columns) for name, columns in tables.items()} | {
        "methods.txt": f"{methods(found)}\n"
    }
    # Without a byte-order mark, Excel garbles Arabic and accents.
    files = {name: text.encode("utf-8" if text.isascii() else "utf-8-sig") for name, text in texts.items()}
    if len(tables["shares"]["share"]) > MOST_BARS:
        log.warning("There is no figure, since it would have more than %d bars.", MOST_BARS)
        return files
    return files | {f"shares{suffix}": content for suffix, content in draw_shares(found, FIGURES).items()}


def _write_folder(folder: Path, files: Mapping[str, bytes], source: Source, overwrite: bool) -> None:
    """Write the files. Earlier files of ours are replaced or removed, unless someone has changed them."""
    try:
        hashes = dict(json.loads((folder / _WRITTEN).read_bytes()))
    except (OSError, ValueError, TypeError):
        hashes = {}
    earlier = [path for path in folder.glob("*") if path.name in hashes and path.is_file()]
    unchanged = [path for path in earlier if _hash(path.read_bytes()) == hashes[path.name]]
    for path in (folder / name for name in files):
        if isinstance(source, str | Path) and path.resolve() == Path(source).expanduser().resolve():
            raise InputError(f"{path} is the table that is read. Name another folder for `output=`.")
        check_path(path, overwrite or path in unchanged)
    for name, content in files.items():
        write_bytes(folder / name, content)
    for path in unchanged:
        if path.name not in files:
            path.unlink()
    write_bytes(folder / _WRITTEN, json.dumps({name: _hash(content) for name, content in files.items()}).encode())


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
