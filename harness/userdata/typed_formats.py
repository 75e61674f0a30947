"""The rows of workbooks, Parquet files and `datasets` datasets. Each library is imported only when it is needed."""

import json
import logging
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from connectives.dataset_scripts.errors import InputError, unknown_name
from connectives.harness.userdata.cells import MAX_BYTES, MAX_ROWS, Cell, as_cell
from connectives.harness.userdata.header import HEADER_ROWS, HeaderSearch
from connectives.harness.userdata.text_formats import Rows, too_many_rows

log = logging.getLogger(__name__)

Splits = dict[str, list[tuple[Cell, ...]]]


def too_large(source: object) -> InputError:
    return InputError(
        f"{source} holds more than {MAX_BYTES // 10**6} MB, which is the limit. Drop unused columns, or split it."
    )


def workbook_rows(path: Path, sheet_name: str | None, search: HeaderSearch) -> Rows:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise too_large(path)
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which we do not read.
            workbook = openpyxl.load_workbook(path, read_only=True, data_only=True)
        with closing(workbook):
            sheet, header = _choose_sheet(path, workbook.worksheets, sheet_name, search)
            yield from islice(_sheet_rows(sheet), header - 1, None)
    except InputError:
        raise
    except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError) as error:
        raise InputError(
            f"{path} is not a readable workbook ({error}). Save it again as .xlsx with no password, or as CSV."
        ) from None


def _sheet_rows(sheet: Any) -> Rows:
    from openpyxl.utils.escape import unescape

    # Some programs store a wrong size for the sheet, which would cut rows off.
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        yield number, [unescape(value) if isinstance(value, str) else as_cell(value) for value in row]


def _choose_sheet(path: Path, sheets: list[Any], name: str | None, search: HeaderSearch) -> tuple[Any, int]:
    """The sheet to read, and the number of its header row."""
    if name is None:
        chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    elif not (chosen := [sheet for sheet in sheets if sheet.title.strip().casefold() == name.strip().casefold()]):
        raise unknown_name("sheet", name, [sheet.title for sheet in sheets])
    found = []
    for sheet in chosen:
        head = islice(_sheet_rows(sheet), HEADER_ROWS)
        if header := next((number for number, row in head if search.layout_of(row) is not None), None):
            found.append((sheet, header))
    if not found:
        raise search.error(str(path))
    if len(found) > 1:
        titles = ", ".join(repr(sheet.title) for sheet, _ in found)
        raise InputError(f"{path} has such a table on several sheets: {titles}. Choose one with `sheet=`.")
    if len(sheets) > 1:
        log.info("Reading the sheet %r of %s.", found[0][0].title, path)
    return found[0]


def parquet_rows(path: Path) -> Rows:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            if file.metadata.num_rows > MAX_ROWS:
                raise too_many_rows(path)
            if sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups)) > MAX_BYTES:
                raise too_large(path)
            table = file.read()
    except pyarrow.ArrowException as error:
        raise InputError(f"{path} is not a readable Parquet file ({error}). Write it again.") from None
    stored = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}"))
    yield 0, table.column_names
    yield from enumerate(_arrow_rows(table, stored.get("info", {}).get("features", {})), 1)


def _arrow_rows(table: Any, features: Mapping[str, Any]) -> Iterator[tuple[Cell, ...]]:
    columns = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        values, feature = column.to_pylist(), features.get(name)
        # A dataset numbers its classes as it likes, so their names count, and not their numbers.
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel":
            names = dict(enumerate(feature["names"]))
            values = [names.get(value, value) for value in values]
        columns.append([as_cell(value) for value in values])
    return zip(*columns, strict=True)


def dataset_rows(source: str, config: str | None) -> tuple[list[str], Splits]:
    """The column names of a Hub dataset or a dataset folder, and the rows of each of its splits."""
    import datasets

    name, _, revision = (source, "", "") if Path(source).is_dir() else source.partition("@")
    try:
        builder = datasets.load_dataset_builder(name, config, revision=revision or None)
        if builder.name == "csv":  # Else a premise that reads "NA" or "None" would be lost.
            builder = datasets.load_dataset_builder(
                name, config, revision=revision or None, keep_default_na=False, na_values=[""]
            )
        if sum(split.num_examples or 0 for split in (builder.info.splits or {}).values()) > MAX_ROWS:
            raise too_many_rows(source)
        if (builder.info.dataset_size or 0) > MAX_BYTES:
            raise too_large(source)
        builder.download_and_prepare()
        splits = builder.as_dataset()
    except InputError:
        raise
    except (datasets.exceptions.DatasetsError, OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{source} is not a file, and does not load as a dataset: {error}\n"
            "Check the name, choose a config with `data_config=`, or for a private dataset run `hf auth login`."
        ) from None
    if config is None and len(builder.builder_configs) > 1:
        log.info("Reading the config %r of %s. Choose another with `data_config=`.", builder.config.name, source)
    return _rows_of_splits(splits, source)


def _rows_of_splits(splits: Mapping[str, Any], source: str) -> tuple[list[str], Splits]:
    if sum(map(len, splits.values())) > MAX_ROWS:
        raise too_many_rows(source)
    names = next(iter(splits.values())).column_names
    if other := next((split for split, rows in splits.items() if set(rows.column_names) != set(names)), None):
        raise InputError(f"The split {other} of {source} has other columns than {', '.join(names)}. Give all the same.")
    return names, {
        str(split): list(_arrow_rows(rows.with_format("arrow")[:].select(names), rows.features.to_dict()))
        for split, rows in splits.items()
    }


def memory_rows(data: Any) -> tuple[list[str], Splits]:
    """The same for a DataFrame, a Dataset or a DatasetDict."""
    import datasets
    import pandas

    source = f"the {type(data).__name__}"
    if isinstance(data, datasets.Dataset | datasets.DatasetDict) and len(data):
        return _rows_of_splits(data if isinstance(data, Mapping) else {"": data}, source)
    if not isinstance(data, pandas.DataFrame):
        raise InputError(f"Cannot read {source}. Give a path, or a DataFrame, a Dataset or a DatasetDict with rows.")
    if len(data) > MAX_ROWS:
        raise too_many_rows(source)
    rows = data.astype(object).where(data.notna(), None).itertuples(index=False, name=None)
    return list(map(str, data.columns)), {"": [tuple(map(as_cell, row)) for row in rows]}
