"""Users' text in the terminal and in each of the report's formats: it stays text, and Arabic stays right to left."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from markupsafe import Markup, escape
from tabulate import tabulate

from connectives.arabic import is_arabic
from connectives.cards import markdown_text
from connectives.files import digest

_LETTER = "\u0600-\u06ff\u0750-\u077f\u08a0-\u08ff\ufb50-\ufdff\ufe70-\ufefc"
# Splitting on this leaves the Arabic phrases at the odd positions.
_ARABIC_PHRASE = re.compile(f"([{_LETTER}]+(?: [{_LETTER}]+)*)")
_LATIN_PHRASE = re.compile(r"(?<![\\\w])[A-Za-z][A-Za-z0-9]*(?: [A-Za-z0-9]+)+")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")

_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "#$%&_{}"}
    # A row that began with one of these would be read as an option of the line break before it.
    | {mark: f"{{{mark}}}" for mark in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "`": r"\textasciigrave{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "−": "$-$",
        "°": r"\textdegree{}",
        "\u200b": r"\allowbreak{}",
    }
)

# pdfLaTeX stops at any letter beyond these Latin ones and marks. Arabic has a command of its own.
_BEYOND_LATIN = re.compile(
    f"[^\x00-\u0125\u0128-\u0137\u0139-\u013e\u0141-\u0148\u014a-\u0165\u0168-\u017e–—‘’“”„…€{_LETTER}]"
)
_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK_NAMES.split(), strict=True))

_NUMBER = re.compile(r"[-+−]?\d.*|-?")


def one_line(text: object) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", str(text)).split())


def shorten(text: object, length: int) -> str:
    line = one_line(text)
    return line if len(line) <= length else f"{line[: length - 1].rstrip()}…"


def breakable(text: str) -> str:
    """Put a zero-width space where a long name or address may break: after `_` and `/`, and else every 12 letters."""
    return re.sub(r"[_/](?=[^\W_])|[!-,.0-^`-~]{12}(?=[!-~]{3})", "\\g<0>\u200b", text)


def reworded(value: Any, wording: Mapping[str, str]) -> Any:
    """Copy nested lists and mappings, with these whole words or paths replaced in all of their text."""
    changed = sorted((old for old, new in wording.items() if old != new), key=len, reverse=True)
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, changed))})(?!\w)")

    def copy(part: Any) -> Any:
        if isinstance(part, dict):
            return {copy(key): copy(item) for key, item in part.items()}
        if isinstance(part, list):
            return [copy(item) for item in part]
        return pattern.sub(lambda found: wording[found[0]], part) if changed and isinstance(part, str) else part

    return copy(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _slug(name: str) -> str:
    """A hash stands for the letters that ASCII lacks, so that such a name keeps its files whatever else is there."""
    name = unicodedata.normalize("NFC", name)
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name)).lower()
    slug = re.sub(r"[^a-z0-9_]+", "-", plain).strip("-")[:60].rstrip("-")
    is_whole = slug and not any(letter.isalnum() and not letter.isascii() for letter in plain)
    return slug if is_whole else f"{slug}-{digest(name)[:6]}".lstrip("-")


def unique_slugs(names: Iterable[str]) -> list[str]:
    """File names that are safe in LaTeX and in a URL, and distinct on a disk that ignores letter case."""
    slugs: dict[str, None] = {}
    for name in names:
        slug = stem = _slug(name)
        copies = 1
        while slug in slugs:
            copies += 1
            slug = f"{stem}-{copies}"
        slugs[slug] = None
    return list(slugs)


def html(text: str) -> Markup:
    """A left-to-right line. Its Arabic phrases are isolated, so that they do not pull in neighbouring numbers."""
    parts = _ARABIC_PHRASE.split(one_line(text))
    return Markup().join(
        Markup('<bdi lang="ar">{}</bdi>').format(part) if index % 2 else escape(part)
        for index, part in enumerate(parts)
    )


def markdown(text: str, sentence: bool = False) -> str:
    """Arabic is marked as right to left: with `sentence` as a whole, otherwise phrase by phrase."""
    escaped = markdown_text(one_line(text))
    if sentence and is_arabic(text):
        return f'<span dir="rtl">{escaped}</span>'
    return _ARABIC_PHRASE.sub(r'<span dir="rtl">\1</span>', escaped)


def _in_any_engine(found: re.Match[str]) -> str:
    """Write a Greek letter as a symbol. Any other letter stays for XeLaTeX, and is a question mark for pdfLaTeX."""
    if (letter := found[0]) in _GREEK:
        return rf"\ensuremath{{\{_GREEK[letter]}}}"
    return rf"\ifdefined\Umathchar{{}}{letter}\else?\fi{{}}"


def latex(text: str, sentence: bool = False) -> str:
    """Arabic goes into `\\textarabic`: with `sentence` as a whole, otherwise phrase by phrase."""
    escaped = re.sub(r"([-',])(?=\1)", r"\1{}", one_line(text).translate(_LATEX))  # -- and the like are ligatures
    escaped = _BEYOND_LATIN.sub(_in_any_engine, escaped)
    if sentence and is_arabic(text):
        # XeLaTeX would set Latin words in reverse order.
        return r"\textarabic{" + _LATIN_PHRASE.sub(r"\\foreignlanguage{english}{\g<0>}", escaped) + "}"
    return _ARABIC_PHRASE.sub(r"\\textarabic{\1}", escaped)


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def format_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Lay out a table for the terminal, with numbers to the right. Control characters in users' text become spaces."""
    names, *cells = ([_UNPRINTABLE.sub(" ", str(cell)) for cell in row] for row in (header, *rows))
    sides = ["right" if all(map(_NUMBER.fullmatch, column)) else "left" for column in zip(*cells, strict=True)]
    return tabulate(cells, names, disable_numparse=True, colalign=sides)
