"""What may go to the Hub of a result and its rows. Whatever these lists do not name stays at home."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from connectives.dataset_scripts.corpora import argmin, semeval
from connectives.dataset_scripts.readers import DATA
from connectives.files import digest
from ..results.result import Condition, Result, signature
from ..results.statistics import warn_if_few
from ..results.store import Row
from ..tables.columns import clause_key
from ..tasks.base import reading_notes
from .entries import is_built_in

# A result's provenance and details that cannot hold a cell's text. Numbers go up too, under any name.
_PROVENANCE = {"models", "data", "train", "recipe", "of", "method", "prompt", "dtype", "version", "tidying", "signals"}
_PROVENANCE |= {"normalisation", "keep_case", "vectors", "params", "threshold", "entailment", "similarity"}
_PROVENANCE |= {"tuned", "answers", "request"}  # `request` has its free text hashed already
_DETAILS = {"biased_metrics", "p_values", "confusion", "folds", "language", "people", "correlation_splits"}
# These name connectives or parts of the test rows, so they go up for built-in data, or together with the rows.
_PROVENANCE_WITH_TEXT = {"connectives", "set"}
_DETAILS_WITH_TEXT = {"connectives", "options", "tokens", "features", "draws", "by_part", "by_reasoning"}

ROW_FIELDS = {"id", "topic", "claim", "premise", "label", "prediction", "scores", "masked", "fold", "majority"}
ROW_FIELDS |= {"probability", "neutral_probability", "seen_premise", "pair_id", "scenario_id", "reasoning", "context"}
ROW_FIELDS |= {"arg1", "arg2", "participants", "agreement", "log_odds", "calibrated_log_odds", "top3", "four_way"}
ROW_FIELDS |= {"calibrated_four_way", "group", "genre", "source", "answer", "counts", "ratings"}
ROW_FIELDS |= {"calibrated_prediction"}

# The columns of a restricted corpus that hold none of its restricted text.
_CATEGORIES = {"topic", "claim", "target", "label"}
# The ids that our builders give the rows of argmin and semeval.
_RESTRICTED_ID = re.compile(rf"({'|'.join(argmin.CLAIMS)})-\d+|({'|'.join(semeval.TARGETS)})-(train|val|test)-\d+")
_HASH = re.compile("[0-9a-f]{12}")


def public_result(result: Result, rows: Sequence[Row] = ()) -> Result:
    """Keep what may go up beside these rows, or with none. A setting that may not becomes a hash."""
    with_text = is_built_in(result) or bool(rows)
    provenance = public_provenance(result.provenance, with_text)
    changed = [part.partition("=")[0] for part in result.variant.split(", ")]
    variant = ", ".join(_as_change(name, provenance[name]) for name in dict.fromkeys(changed) if name in provenance)
    details = _DETAILS | _DETAILS_WITH_TEXT if with_text else _DETAILS
    return Result(
        task=result.task,
        kind=result.kind,
        models=result.models,
        recipe=result.recipe,
        rows=result.rows,
        metrics=result.metrics,
        headline=result.headline,
        interval_unit=result.interval_unit,
        signature=signature(provenance),
        provenance=provenance,
        variant=result.variant if is_built_in(result) and provenance == result.provenance else variant,
        user_data=result.user_data,
        baselines=result.baselines,
        warnings=result.warnings if is_built_in(result) else _numeric_warnings(result),
        details={name: value for name, value in result.details.items() if name in details or _is_number(value)},
        suite=result.suite,
        conditions=result.conditions if _may_go_up(result, result.conditions, rows) else [],
    )


def public_provenance(provenance: Mapping[str, Any], with_text: bool = False) -> dict[str, Any]:
    """Hash each setting that may hold text. A hash stays as it is, so doing this twice changes nothing."""
    names = _PROVENANCE | _PROVENANCE_WITH_TEXT if with_text else _PROVENANCE
    return {
        name: value if name in names or _is_number(value) or _HASH.fullmatch(str(value)) else digest(value)
        for name, value in provenance.items()
    }


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | None)


def _as_change(name: str, value: Any) -> str:
    return name if value is True or value == "yes" else signature({name: value}).replace(":", "=", 1)


def _numeric_warnings(result: Result) -> list[str]:
    """Word anew the warnings that follow from its counts. Any other may quote a cell, also of a train row."""
    counts = result.details
    warnings = list(reading_notes(result.rows, counts.get("trimmed", 0), counts.get("unreadable", 0)))
    warnings += warn_if_few(result.interval_unit, range(counts["resampled"])) if "resampled" in counts else []
    if share := counts.get("unanswered"):
        warnings.append(f"{share:.0%} of the questions got no answer.")
    if set(result.warnings) - set(warnings):
        warnings.append("Some warnings were not uploaded, since they may quote the data.")
    return warnings


def _may_go_up(result: Result, conditions: Sequence[Condition], rows: Sequence[Row]) -> bool:
    """Whether the values of `by=` are a built-in corpus's public text, or stand in the rows that go up."""
    cells = {(column, value) for condition in conditions for column, value in condition.values.items()}
    if (corpus := result.config) is not None:
        return corpus.redistributable or all(column in _CATEGORIES for column, _ in cells)
    columns = {column.casefold() for column, _ in cells}
    uploaded = {(name, str(row[name])) for row in rows for name in columns & row.keys()}
    return all((column.casefold(), value) in uploaded for column, value in cells)


def public_rows(rows: Sequence[Row]) -> list[Row]:
    """The user's further columns are not among the fields, since they may say who took part."""
    return [{name: value for name, value in row.items() if name in ROW_FIELDS} for row in rows]


def restricted_rows(result: Result, rows: Sequence[Row]) -> int:
    """Count the rows whose text may not be passed on. A copy can come back through `data=`, among other rows."""
    if (corpus := result.config) is not None:
        return 0 if corpus.redistributable else result.rows
    return sum(map(_looks_restricted, rows))


def _looks_restricted(row: Row) -> bool:
    texts = " ".join(value for value in row.values() if isinstance(value, str))
    return (
        digest(clause_key(row.get("claim") or "")) in _restricted_claims()
        or bool(_RESTRICTED_ID.fullmatch(str(row.get("id"))))
        or "#semst" in texts.casefold()  # the tag that semeval's collectors gave its tweets
    )


@cache
def _restricted_claims() -> set[str]:
    """Hashes, since the claims of arc are not ours to ship."""
    ours = [*argmin.CLAIMS.values(), *semeval.TARGETS.values()]
    return {*(digest(clause_key(claim)) for claim in ours), *(DATA / "arc_claims.txt").read_text("utf-8").split()}
