"""Small model-written tables."""

import csv

import openpyxl

from connectives.harness.tables.sheets import ReadOptions

PLAIN = ReadOptions()

STANCE = [["topic", "claim", "premise", "label"]] + [
    [f"Topic {topic}", f"Plan {topic} is good.", f"Reason {topic}{reason} is {word}.", label]
    for topic in "ABCDE"
    for reason, (word, label) in enumerate([("strong", "support"), ("weak", "attack")] * 2)
]
SO_BUT = [
    ["context", "arg1", "arg2", "label"],
    ["Ann loves rain.", "It is raining.", "She goes out.", "causal"],
    ["Ann hates rain.", "It is raining.", "She goes out.", "concessive"],
    ["Ann loves rain.", "It is raining.", "She stays in.", "concessive"],
    ["Ann hates rain.", "It is raining.", "She stays in.", "causal"],
    ["Bo likes crowds.", "The hall is full.", "He walks in.", "causal"],
    ["Bo fears crowds.", "The hall is full.", "He walks in.", "concessive"],
]
ARABIC = [
    ["context", "arg1", "arg2", "label"],
    ["أنا بحب المطر.", "الدنيا بتمطر.", "هنزل أتمشى.", "causal"],
    ["أنا بكره المطر.", "الدنيا بتمطر.", "هنزل أتمشى.", "لكن"],
]


def save(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def changed(rows, number, column, value):
    """A copy in which the row with this number, as a user counts, has another value."""
    copy = [list(row) for row in rows]
    copy[number - 1][rows[0].index(column)] = value
    return copy


def with_column(rows, name, values):
    return [[*row, value] for row, value in zip(rows, [name, *values], strict=True)]


PAIR = [("claim", "premise")]
PREMISES = ['" Long ones last , he said .', "It is cheap", 'She said " no way " .', "It is dry"]
IDS = ["007", "008", "009", "010"]
TSV = "id\tclaim\tpremise\n" + "".join(f"{id}\tBuy nails\t{text}\n" for id, text in zip(IDS, PREMISES, strict=True))
