"""A report's files: its tables as Markdown and LaTeX, and writing them without replacing what is the user's."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from math import ceil
from operator import itemgetter
from pathlib import Path

from connectives.arabic import is_arabic
from connectives.errors import InputError
from connectives.files import write_bytes
from connectives.text import upper_first
from ..display.blocks import Cell, Column, Label, Number, TableBlock
from ..display.text import breakable, latex, markdown, one_line
from ..results.store import (
    PAGE,
    SUBFOLDERS,
    Hashes,
    content_hash,
    read_manifest,
    unedited,
    write_manifest,
)

_REMEDY = "Nothing was written. Move it away, or name another folder with `output=`."

_PAGE_WIDTH = 81  # digits across the page of LaTeX's article class, at 8 pt. Journals' pages are wider.
_FLOAT_ROWS = 12  # a table with more rows, or with sentences, may need several pages
_BETWEEN_COLUMNS, _NAME_WIDTH = 2, 24


def _terms(columns: Sequence[Column]) -> list[str]:
    metrics = dict.fromkeys(column.metric for column in columns)
    return [f"{upper_first(metric.name)}: {metric.meaning}." for metric in metrics if metric and metric.meaning]


def to_markdown(table: TableBlock) -> str:
    def line(cells: list[str]) -> str:
        return f"| {' | '.join(cells)} |"

    caption = " ".join([table.caption, *_terms(table.columns)])
    lines = [
        f"**{markdown(f'{table.title}: {table.subject}')}.** {markdown(caption)}",
        "",
        line([markdown(column.title) for column in table.columns]),
        line(["---:" if column.kind == "number" else ":---" for column in table.columns]),
    ]
    first_label = next(index for index, column in enumerate(table.columns) if column.kind != "number")
    for heading, rows in table.parts.items():
        if heading:
            lines.append(line([f"*{markdown(heading)}*" if i == first_label else "" for i in range(len(rows[0]))]))
        lines += [line(list(map(_markdown_cell, row, table.columns))) for row in rows]
    for mark, note in table.notes.items():
        lines += ["", f"({markdown(mark)}) {markdown(note)}"]
    if table.signatures:
        lines += ["", *(f"- Signature of {markdown(f'{name}: {text}')}" for name, text in table.signatures.items())]
    return "\n".join(lines) + "\n"


def _markdown_cell(cell: Cell, column: Column) -> str:
    if isinstance(cell, Number):
        return f"{f'**{cell}**' if cell.bold else cell}{markdown(cell.mark)} {cell.range}".rstrip()
    if isinstance(cell, Label):
        return markdown(f"{cell.text} ({cell.mark})" if cell.mark else cell.text)
    return "–" if cell is None else markdown(cell, column.kind == "sentence")


def to_latex(table: TableBlock) -> str:
    """Write tables for `\\input`, in 8 pt. Text wraps, and a table that is too wide is split by its columns."""
    subject, lines = f"{table.title}: {table.subject}", []
    for number, widths in enumerate(_columns_by_page(table)):
        caption = f"{subject}, continued." if number else f"{subject}. {table.caption}"
        label = f"{table.name}--{number + 1}" if number else table.name
        lines += _latex_table(table, widths, rf"\caption{{{latex(breakable(caption))}}}\label{{tab:{label}}}")
    comments = [r"Needs \usepackage[T1]{fontenc} and \usepackage{booktabs,longtable}."]
    if any(r"\textarabic" in line for line in lines):
        comments.append(r"Its Arabic needs XeLaTeX or LuaLaTeX, and \textarabic: see docs/report.md.")
    comments += [f"Signature of {name}: {text}" for name, text in table.signatures.items()]
    return "\n".join([*(f"% {one_line(comment)}" for comment in comments), *lines]) + "\n"


def _text(cell: Cell) -> str:
    """The widest line of a cell, before any wrapping."""
    if isinstance(cell, Number):
        return max(f"{cell}{cell.mark}", cell.range.replace(", ", ""), key=len)
    return cell.text + cell.mark if isinstance(cell, Label) else cell or ""


def _width(text: str) -> int:
    return ceil(len(text) + 0.6 * len(re.findall("[A-Zmw%@+]", text)))


def _batches(sizes: Mapping[int, int], room: int) -> list[list[int]]:
    """Deal the keys out in order, so that each batch's sizes fit the room."""
    batches: list[list[int]] = [[]]
    for key, size in sizes.items():
        if batches[-1] and size + sum(sizes[other] for other in batches[-1]) > room:
            batches.append([])
        batches[-1].append(key)
    return batches


def _columns_by_page(table: TableBlock) -> Iterator[dict[int, int]]:
    """Give each page's columns with their widths. The columns up to the first name are on every page."""
    least, wanted = {}, {}
    for index, column in enumerate(table.columns):
        texts = [column.title, *(_text(row[index]) for rows in table.parts.values() for row in rows)]
        least[index] = max(_width(word) for text in texts for word in re.split("[ \u200b]|(?<=-)", breakable(text)))
        wanted[index] = least[index] if column.kind == "number" else max(map(_width, texts))
    kinds = [column.kind for column in table.columns]
    names = range(len(kinds) if "sentence" in kinds else kinds.index("label") + 1)
    room = _PAGE_WIDTH - sum(min(wanted[index], _NAME_WIDTH) + _BETWEEN_COLUMNS for index in names)
    for batch in _batches({index: least[index] + _BETWEEN_COLUMNS for index in least if index not in names}, room):
        shown = [*names, *batch]
        spare = _PAGE_WIDTH - sum(least[index] + _BETWEEN_COLUMNS for index in shown)
        share = min(1, spare / max(1, sum(wanted[index] - least[index] for index in shown)))
        yield {index: least[index] + int(share * (wanted[index] - least[index])) for index in shown}


def _latex_table(table: TableBlock, widths: dict[int, int], caption: str) -> list[str]:
    """Give a float with these columns, or a `longtable`, which TeX itself breaks into pages."""

    def line(row: Sequence[Cell], place: str = "t") -> str:
        return " & ".join(_latex_cell(row[i], table.columns[i], width, place) for i, width in widths.items()) + r" \\"

    columns = [table.columns[index] for index in widths]
    rows = [
        (title, row) for title, part in table.parts.items() for row in part if any(row[i] for i in list(widths)[1:])
    ]
    head, body = [r"\toprule", line([column.title for column in table.columns], "b")], []
    for heading, part in groupby(rows, key=itemgetter(0)):
        title = [rf"\multicolumn{{{len(columns)}}}{{l}}{{\emph{{{latex(heading)}}}}} \\"] if heading else []
        body += [r"\midrule", *title, *(line(row) for _, row in part)]
    marks = {mark for _, row in rows for i in widths for mark in getattr(row[i], "mark", "").split(",")}
    notes = [f"({mark}) {note}" for mark, note in table.notes.items() if any(one.startswith(mark) for one in marks)]
    below = [r"\par\smallskip\raggedright", *(rf"{latex(breakable(note))}\par" for note in (*_terms(columns), *notes))]
    sides = "".join("r" if column.kind == "number" else "l" for column in columns)
    small = r"\footnotesize\setlength{\tabcolsep}{4pt}"
    if len(rows) <= _FLOAT_ROWS and all(column.kind != "sentence" for column in columns):
        tabular = [rf"\begin{{tabular}}{{{sides}}}", *head, *body, r"\bottomrule", r"\end{tabular}"]
        return [r"\begin{table*}", rf"\centering{small}", *tabular, *below, r"\normalsize", caption, r"\end{table*}"]
    # A longtable cannot stand in two columns, so there it gets pages of its own.
    return [
        r"\csname if@twocolumn\endcsname\onecolumn\let\aftertable\twocolumn\else\let\aftertable\relax\fi",
        rf"{{{small}\begin{{longtable}}{{{sides}}}",
        *(rf"{caption}\\", *head, r"\endfirsthead", *head, r"\midrule\endhead"),
        *(*body, r"\bottomrule", r"\end{longtable}", *below, r"}\aftertable"),
    ]


def _latex_cell(cell: Cell, column: Column, width: int, place: str) -> str:
    if cell is None:
        return "--"
    # A superscript would be smaller than 7 pt.
    mark = "" if isinstance(cell, str) or not cell.mark else rf"\raisebox{{.5ex}}{{{latex(cell.mark)}}}"
    if isinstance(cell, Number):
        value = (rf"\textbf{{{latex(str(cell))}}}" if cell.bold else latex(str(cell))) + mark
        stacked = rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{value}\\{{}}{cell.range}\end{{tabular}}"
        return stacked if cell.interval else value
    text, sentence = cell if isinstance(cell, str) else cell.text, column.kind == "sentence"
    if _width(_text(cell)) <= width:
        return latex(text, sentence) + mark
    side = r"\raggedleft" if column.kind == "number" or (sentence and is_arabic(text)) else r"\raggedright"
    content = latex(breakable(text), sentence) + mark
    return rf"\parbox[{place}]{{{width / _PAGE_WIDTH:.3f}\linewidth}}{{{side} {content}\strut}}"


def check_folder(folder: Path, names: Iterable[str] = (PAGE,)) -> Hashes:
    """The files here that a report wrote. Raises if writing `names` would destroy any other."""
    for place in (folder, *(folder / name for name in SUBFOLDERS)):
        if place.exists() and not place.is_dir():
            raise InputError(f"{place} is a file, and the report needs a folder there. {_REMEDY}")
    listed = read_manifest(folder)
    ours = unedited(folder, listed)
    for name in names:
        path = folder / name
        if name not in ours and (path.exists() or path.is_symlink()):
            cause = "was edited after the last report" if name in listed else "is not a report's file"
            raise InputError(f"{path} {cause}, and this report would replace it. {_REMEDY}")
    return ours


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    old = check_folder(folder, files)
    new = {name: [content_hash(content)] for name, content in files.items()}
    # Until all is written the manifest owns both versions, so that an interrupted report can simply be repeated.
    write_manifest(folder, {name: old.get(name, []) + new.get(name, []) for name in old | new})
    for name, content in files.items():
        if old.get(name) != new[name]:
            write_bytes(folder / name, content)
    for name in old.keys() - new.keys():
        (folder / name).unlink()
    write_manifest(folder, new)
