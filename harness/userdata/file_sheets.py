"""Which reader takes which file."""

from pathlib import Path

from connectives.dataset_scripts.errors import InputError
from connectives.harness.userdata.cells import MAX_BYTES
from connectives.harness.userdata.delimited import delimited_sheet
from connectives.harness.userdata.header import HeaderSearch
from connectives.harness.userdata.options import ReadOptions
from connectives.harness.userdata.sheets import Sheet
from connectives.harness.userdata.text_formats import json_rows
from connectives.harness.userdata.typed_formats import parquet_sheet, too_large, workbook_rows

_DELIMITED = (".csv", ".tsv", ".tab", ".txt")
_JSON = (".jsonl", ".ndjson", ".json")
_WORKBOOKS = (".xlsx", ".xlsm")
READABLE = (*_DELIMITED, *_JSON, *_WORKBOOKS, ".parquet")


def file_sheet(path: Path, name: str, suffix: str, options: ReadOptions, search: HeaderSearch) -> Sheet:
    """`name` is what messages call the file, and `suffix` tells its format: a downloaded file's path says neither."""
    if path.stat().st_size > MAX_BYTES:
        raise too_large(name)
    if suffix in _DELIMITED:
        return delimited_sheet(path, name, options, search)
    if suffix in _JSON:
        return Sheet(json_rows(path, name, options.encoding))
    if suffix in _WORKBOOKS:
        return Sheet(workbook_rows(path, name, options.sheet, search))
    if suffix == ".parquet":
        return parquet_sheet(path, name)
    raise InputError(f"Cannot read {name}. Save it as .csv, .tsv, .jsonl, .parquet or .xlsx.")
