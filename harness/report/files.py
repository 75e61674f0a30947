"""A report's files: its tables as Markdown and LaTeX, and writing them without replacing what is the user's."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from connectives.errors import InputError
from connectives.files import write_bytes
from connectives.harness.display.blocks import Cell, Column, Label, Number, TableBlock
from connectives.harness.display.text import capitalised, latex, markdown, one_line
from connectives.harness.results.store import (
    PAGE,
    SUBFOLDERS,
    Hashes,
    content_hash,
    read_manifest,
    unedited,
    write_manifest,
)

_EMPTY = "–"

_REMEDY = "Nothing was written. Move it away, or name another folder with `output=`."


def _caption(table: TableBlock) -> str:
    return " ".join([table.caption, *(f"{capitalised(term)}: {meaning}." for term, meaning in table.terms.items())])


def to_markdown(table: TableBlock) -> str:
    def line(cells: list[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [
        f"**{markdown(f'{table.title}: {table.subject}')}.** {markdown(_caption(table))}",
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
    return _EMPTY if cell is None else markdown(cell, column.kind == "sentence")


def to_latex(table: TableBlock) -> str:
    """A `table*` float for `\\input`. It is scaled down only where it is wider than the page."""
    stacked = table.stacked
    sentences = max(1, sum(column.kind == "sentence" for column in table.columns))
    layouts = {"label": "l", "number": "r", "sentence": rf"p{{{0.66 / sentences:.2f}\linewidth}}"}
    # Values line up on the left where only some of them are followed by an interval.
    aligners = [layouts[column.kind] for column in table.columns]
    for row in next(iter(table.parts.values())):
        for index, cell in enumerate(row):
            if isinstance(cell, Number) and cell.interval and not stacked:
                aligners[index] = "l"
    lines = [
        r"\begin{table*}",
        r"\centering\small",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join(aligners)}}}",
        r"\toprule",
        " & ".join(latex(column.title) for column in table.columns) + r" \\",
    ]
    for heading, rows in table.parts.items():
        lines.append(r"\midrule")
        if heading:
            lines.append(rf"\multicolumn{{{len(table.columns)}}}{{l}}{{\emph{{{latex(heading)}}}}} \\")
        for row in rows:
            cells = (_latex_cell(cell, column, stacked) for cell, column in zip(row, table.columns, strict=True))
            lines.append(" & ".join(cells) + r" \\")
    lines += [r"\bottomrule", r"\end{tabular}}"]
    if table.notes:
        notes = (rf"{_superscript(mark)}\,{latex(note)}\par" for mark, note in table.notes.items())
        lines += [r"\par\smallskip{\footnotesize\raggedright", *notes, "}"]
    lines += [
        rf"\caption{{{latex(f'{table.title}: {table.subject}. {_caption(table)}')}}}",
        rf"\label{{tab:{table.name}}}",
        r"\end{table*}",
    ]
    comments = [r"Needs \usepackage[T1]{fontenc} and \usepackage{booktabs,graphicx}."]
    if any(r"\textarabic" in line for line in lines):
        comments.append(r"For its Arabic, use XeLaTeX or LuaLaTeX with polyglossia and \setotherlanguage{arabic}.")
    comments += [f"Signature of {name}: {text}" for name, text in table.signatures.items()]
    return "\n".join([*(f"% {one_line(comment)}" for comment in comments), *lines]) + "\n"


def _superscript(mark: str) -> str:
    return rf"\textsuperscript{{{latex(mark)}}}" if mark else ""


def _latex_cell(cell: Cell, column: Column, stacked: bool) -> str:
    if isinstance(cell, Number):
        value = rf"\textbf{{{latex(str(cell))}}}" if cell.bold else latex(str(cell))
        value += _superscript(cell.mark)
        if not cell.interval:
            return value
        interval = rf"{{\scriptsize {cell.range}}}"
        return (
            rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{value}\\[-2pt]{interval}\end{{tabular}}"
            if stacked
            else f"{value} {interval}"
        )
    if isinstance(cell, Label):
        return latex(cell.text) + _superscript(cell.mark)
    return "--" if cell is None else latex(cell, column.kind == "sentence")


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
