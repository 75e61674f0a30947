"""A user's choice table, with a row for each item or for each participant's answer to one."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from connectives.dataset_scripts.casing import Casing
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.masking import MASK, so_but_parts, strip_final_punctuation
from connectives.dataset_scripts.passages import Passage
from connectives.dataset_scripts.sentences import words as words_of
from connectives.harness.display.text import counted
from connectives.harness.results.store import Row
from connectives.harness.tasks.choice.answers import is_tally, read_verdicts
from connectives.harness.tasks.choice.people import Measure, Verdict, pooled, word_key
from connectives.harness.tasks.corpus import Items
from connectives.harness.userdata.clauses import clauses, languages, row_list
from connectives.harness.userdata.reading import ReadOptions, UserTable

MAX_OPTIONS = 200

LAYOUTS = [("masked",), ("arg1", "arg2")]
# The first of these that a table has says which items are resampled together.
_GROUPS = ("group", "scenario_id", "pair_id", "item")
_ANSWERS = ("answer", "connective", "rating", "count", "votes", "participant")
OPTIONAL = ("context", "id", "genre", "source", "split", *_ANSWERS, *_GROUPS)


def choice_items(table: UserTable, options: ReadOptions) -> Items:
    notes: list[str] = []
    texts = _texts(table, notes)
    language, _ = languages([text.replace(MASK, "") for text in texts])
    measure, verdicts = read_verdicts(table, language, options.labels, notes)
    members = _members(table, texts, measure, verdicts, notes)
    if measure == "answer" and len(members) < len(table):
        measure = "counts"
    people = [pooled((verdicts[row] for row in rows), measure, str) for rows in members]
    words = _words(verdicts)

    answered = [bool(one) if measure == "ratings" else any(one.values()) for one in people]
    if not any(answered):
        raise InputError(f"No item of {table.source} has an answer. Fill in people's answers, counts or ratings.")
    if silent := [rows[0] for rows, kept in zip(members, answered, strict=True) if not kept]:
        notes.append(f"Left out, with no votes: {counted(len(silent), 'item')} ({row_list(table, silent)}).")
    if len(set(table.optional("split") or ())) > 1:
        notes.append("Nothing is trained for connective choice, so the rows of all splits are tested.")

    ids, groups = _ids(table, members), _groups(table, texts, members)
    extras = {role: cells for role in ("arg2", "genre", "source") if (cells := table.optional(role))}
    items: list[Row] = [
        {"id": ids[number], "group": groups[number], "masked": texts[rows[0]], "options": words}
        | {"measure": measure, "people": people[number]}
        | {role: cells[rows[0]] for role, cells in extras.items()}
        for number, rows in enumerate(members)
        if answered[number]
    ]
    return Items(language, {"test": items}, notes)


def _texts(table: UserTable, notes: list[str]) -> list[str]:
    """Each row's text, with the gap marked."""
    if "masked" in table.layout:
        texts = _with_contexts(table, clauses(table, "masked"), notes)
        table.refuse(
            {
                i: f"the text has {text.count(MASK) or 'no'} {MASK}"
                for i, text in enumerate(texts)
                if text.count(MASK) != 1
            },
            f"Write {MASK} exactly once, where the connective belongs.",
        )
        return texts
    contexts, arg1s, arg2s = table.optional("context") or [""] * len(table), *(clauses(table, r) for r in LAYOUTS[1])
    parts = list(zip(contexts, arg1s, arg2s, strict=True))
    table.refuse(
        {index: f"a clause holds {MASK}" for index, row in enumerate(parts) if MASK in " ".join(row)},
        "The gap lies between arg1 and arg2. To put it elsewhere, give the whole text in a column named masked.",
    )
    # Whoever begins many second clauses in lower case means the capitals of the others: names, or German nouns.
    distinct = set(arg2s)
    deliberate = 4 * sum(arg2[:1].islower() for arg2 in distinct) >= len(distinct)
    inside = Casing.of({text for row in parts for text in row}, deliberate).inside
    return [_joined(context, arg1, inside(arg2)) for context, arg1, arg2 in parts]


def _with_contexts(table: UserTable, texts: list[str], notes: list[str]) -> list[str]:
    """Our own tables have the context in both columns, while a user's `masked` may be the target sentence alone."""
    contexts = table.optional("context") or [""] * len(table)
    given = [(context, text) for context, text in zip(contexts, texts, strict=True) if context]
    if 2 * sum(_letters(context) in _letters(text) for context, text in given) >= len(given):
        return texts
    if all(len(words_of(context)) < 2 for context, _ in given):
        notes.append("The contexts are single words, like the names of conditions, so they are not read.")
        return texts
    notes.append('Each context is put before its masked text. To leave it out, add `column={"context": ""}`.')
    return [_after(context, text) for context, text in zip(contexts, texts, strict=True)]


def _letters(text: str) -> str:
    return re.sub(r"\W", "", word_key(text))


def _after(context: str, text: str) -> str:
    if not context:
        return text
    unspaced, closed = Passage("", context, "").is_chinese_or_japanese, not context[-1].isalnum()
    return context + ("。" if unspaced else ".") * (not closed) + " " * (not unspaced) + text


def _joined(context: str, arg1: str, arg2: str) -> str:
    """As in so/but, except that Chinese and Japanese get their own comma and no spaces."""
    bare = strip_final_punctuation(arg1).rstrip("。，、！？")
    if (passage := Passage("", bare or ".", arg2)).is_chinese_or_japanese:
        return _after(context, passage.masked)
    return MASK.join(so_but_parts(context, arg1, arg2, inside=str))


def _members(
    table: UserTable, texts: Sequence[str], measure: Measure, verdicts: Sequence[Verdict], notes: list[str]
) -> list[list[int]]:
    """The rows of each item."""
    by_text = defaultdict(list)
    for index, text in enumerate(texts):
        by_text[text].append(index)
    participants = table.optional("participant")
    repeated = sum(len(rows) for rows in by_text.values() if len(rows) > 1)
    if not participants and not is_tally(table) and 2 * repeated <= len(texts):
        return [[index] for index in range(len(texts))]
    if participants:
        first: dict[tuple[str, ...], int] = {}
        problems = {}
        for index, who in enumerate(table.filled("participant")):
            # Where a row holds one connective's rating, a participant has a row for each.
            about = verdicts[index] if measure == "ratings" and "rating" in table else ()
            if verdicts[index] and (other := first.setdefault((who, texts[index], *about), index)) != index:
                problems[index] = f"this participant has answered the same item in {table.row_name(other)}"
        table.refuse(problems, 'Delete one, or count both with `column={"participant": ""}`.')
    if repeated:
        notes.append(f"Rows with the same text are one item: {len(texts):,} rows give {counted(len(by_text), 'item')}.")
    return list(by_text.values())


def _words(verdicts: Sequence[Verdict]) -> list[str]:
    """The whole table's connectives, so that a limit does not change the options. One too many tells that there are."""
    found = Counter(word for verdict in verdicts for word in verdict)
    return [word for word, _ in found.most_common(MAX_OPTIONS + 1)]


def _ids(table: UserTable, members: Sequence[list[int]]) -> list[str]:
    """The user's, where they name items and not single answers."""
    for role in ("id", "item"):
        if cells := table.optional(role):
            ids = [cells[rows[0]] for rows in members]
            steady = all(cells[row] == cells[rows[0]] for rows in members for row in rows)
            if steady and all(ids) and len(set(ids)) == len(ids):
                return ids
    return [str(number) for number in range(1, len(members) + 1)]


def _groups(table: UserTable, texts: Sequence[str], members: Sequence[list[int]]) -> list[str]:
    if (role := next(filter(table.optional, _GROUPS), None)) is None:
        numbers: dict[str, int] = {}
        return [str(numbers.setdefault(texts[rows[0]], len(numbers) + 1)) for rows in members]
    cells = table.filled(role)
    table.refuse(
        {
            row: f"its {role} is not that of {table.row_name(rows[0])}, which has the same text"
            for rows in members
            for row in rows
            if cells[row] != cells[rows[0]]
        },
        f'Intervals resample the items of one {role} together. To ignore the column, add `column={{"{role}": ""}}`.',
    )
    return [cells[rows[0]] for rows in members]
