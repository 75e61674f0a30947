"""Write what an import found: tables, a summary and a dataset."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pyarrow
import pyarrow.parquet
import yaml
from jinja2 import StrictUndefined, Template

from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.features import SO_BUT_FEATURES
from connectives.dataset_scripts.files import atomic_path, write_bytes, write_text
from connectives.dataset_scripts.rows import SO_BUT_LABELS, VOTE_OPTIONS, Row
from connectives.dataset_scripts.stored import Format
from connectives.harness.survey.manifest import Survey
from connectives.harness.survey.screening import Screened, Status
from connectives.harness.survey.tally import THRESHOLD, Tally, passes
from connectives.harness.userdata.writing import write_table

FORMAT = Format(dict, 1, "Import the answers again.")
DATASET = "dataset"
VARIANTS, PARTICIPANTS, RESPONSES, SUMMARY = "variants.csv", "participants.csv", "responses.csv", "summary.json"


def check_results_folder(folder: Path, overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder with `output=`.")
    for name in (VARIANTS, PARTICIPANTS, RESPONSES, SUMMARY, DATASET):
        if (folder / name).exists() and not overwrite:
            raise InputError(
                f"{folder / name} exists already. Choose another `output=`, or replace it with `overwrite=True`."
            )


def write_results(survey: Survey, screened: Sequence[Screened], found: Tally, folder: Path) -> None:
    _write_rows(folder / VARIANTS, [_variant(row, found, survey.item_lists[row["id"]]) for row in found.items])
    _write_rows(folder / PARTICIPANTS, found.participants)
    _write_rows(folder / RESPONSES, [_response(one) for one in screened])
    _write_dataset(survey, found, folder / DATASET)
    statuses = Counter(one.status for one in screened)
    summary = {
        "survey": survey.id,
        "items": survey.name,
        "connectives": survey.connectives,
        "threshold": float(THRESHOLD),
        "participants": found.participant_count,
        "participants_by_list": found.lists,
        "answers": {status.value: statuses[status] for status in Status},
        "pairs": found.table_2,
    }
    write_bytes(folder / SUMMARY, FORMAT.dump(summary, indent=2))


def _write_rows(path: Path, rows: Sequence[Row]) -> None:
    write_table(path, {name: [row[name] for row in rows] for name in rows[0]})


def _variant(row: Row, found: Tally, list_name: str) -> Row:
    return {
        **{name: row[name] for name in ("id", "pair_id", "scenario_id")},
        "list": list_name,
        "label": SO_BUT_LABELS[row["label"]],
        "participants": row["participants"],
        **{f"votes_{option}": row["votes"] and row["votes"][option] for option in VOTE_OPTIONS},
        **{name: row[name] for name in ("agreement", "intended_share")},
        "passes": passes(row),
        "pair_passes": found.outcomes[row["pair_id"]],
        **{name: row[name] for name in ("context", "arg1", "arg2")},
    }


def _response(one: Screened) -> Row:
    question = one.answer.question
    return {
        "participant": one.participant,
        "item": question.item,
        "scenario_id": question.scenario,
        "intended": question.intended,
        "chosen": one.answer.choice,
        "status": one.status.value,
        "file": one.answer.file,
    }


def _write_dataset(survey: Survey, found: Tally, folder: Path) -> None:
    configs = []
    for name, rows in {"all": found.items, "validated": found.validated}.items():
        file = f"{name}/test.parquet"
        if not rows:  # `datasets` cannot load an empty config.
            (folder / file).unlink(missing_ok=True)
            continue
        with atomic_path(folder / file) as temporary:
            pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows, SO_BUT_FEATURES.arrow_schema), temporary)
        configs.append(
            {
                "config_name": name,
                "default": name == "all",
                # `datasets` keys its cache by this metadata, so without the hash it would serve an earlier import.
                "description": f"content {digest(rows)}",
                "data_files": [{"split": "test", "path": file}],
            }
        )
    metadata = {"configs": configs} | ({"license": survey.license} if survey.license else {})
    source = (Path(__file__).parent / "templates" / "card.md.jinja").read_text(encoding="utf-8")
    card = Template(source, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True).render(
        metadata=yaml.safe_dump(metadata, sort_keys=False),
        survey=survey,
        sources=list(dict.fromkeys(" ".join(row["source"].split()) for row in found.items)),
        participants=found.participant_count,
        answered=sum(bool(row["participants"]) for row in found.items),
        pairs=found.table_2,
    )
    write_text(folder / "README.md", card)
