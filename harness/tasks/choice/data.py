"""Choice items: a user's table of them, the options of a run, and people's answers on just those options."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from connectives import arabic
from connectives.errors import InputError, some_of
from connectives.files import digest
from connectives.languages import LANGUAGES
from connectives.text import MASK, Casing, is_chinese_or_japanese, so_but_parts
from connectives.text import words as words_of
from ...common_options import ConnectiveList, LanguageOption, TaskOptions, listed
from ...display.text import counted
from ...results.store import Row
from ...tables.columns import clauses, gaps, language_of, refuse_left_in, row_list, word_key
from ...tables.sheets import ReadOptions
from ...tables.table import UserTable, quoted
from ..corpus import Corpus, Item, Items
from .answers import (
    Measure,
    Verdict,
    favourite,
    is_tally,
    pooled,
    read_verdicts,
)

MAX_OPTIONS = 200

LAYOUTS = [("masked",), ("arg1", "arg2")]
# The first of these that a table has says which items are resampled together.
_GROUPS = ("group", "scenario_id", "pair_id", "item")
_ANSWERS = ("answer", "connective", "rating", "count", "votes", "participant")
OPTIONAL = ("context", "id", "genre", "source", "split", "label", *_ANSWERS, *_GROUPS)

_EXAMPLE = '`connectives=["so", "but"]`'

_ENDS_A_SENTENCE = re.compile(r"(^|[.!?][\"”’)]*)\s*$")
_INNER_WORD = re.compile(r"(?<=[\w,;] )[^\W\d_]+")
_NOUNS = 0.1  # German has a capital on about a quarter of the words inside a sentence, and English on far fewer.


def choice_items(table: UserTable, options: ReadOptions) -> Items:
    notes: list[str] = []
    texts = _texts(table, notes)
    language = language_of(table, [text.replace(MASK, "") for text in texts])
    measure, verdicts = read_verdicts(table, language, options.labels, notes)
    members = _members(table, texts, measure, verdicts, notes)
    if measure == "answer" and len(members) < len(table):
        measure = "counts"
    people = [pooled((verdicts[row] for row in rows), measure, str) for rows in members]
    words = _words(verdicts)

    answered = [bool(one) if measure == "ratings" else any(one.values()) for one in people]
    if not any(answered):
        raise InputError(f"No item of {table.source} has an answer. Fill in people's answers, counts or ratings.")
    favourites = {rows[0]: favourite(one) for rows, one in zip(members, people, strict=True) if one}
    rights = [text.partition(MASK)[2] for text in texts]
    refuse_left_in(table, rights, [[favourites.get(row) or ""] for row in range(len(table))])
    if silent := [rows[0] for rows, kept in zip(members, answered, strict=True) if not kept]:
        notes.append(f"Left out, with no votes: {counted(len(silent), 'item')} ({row_list(table, silent)}).")
    if len(set(table.optional("split") or ())) > 1:
        notes.append("Nothing is trained for connective choice, so the rows of all splits are tested.")

    ids, groups = _ids(table, members), _groups(table, texts, members)
    extras = {role: cells for role in ("arg2", "genre", "source") if (cells := table.optional(role))}
    items: list[Item] = [
        {"id": ids[number], "group": groups[number], "masked": texts[rows[0]], "options": words}
        | {"measure": measure, "people": people[number]}
        | {role: cells[rows[0]] for role, cells in extras.items()}
        for number, rows in enumerate(members)
        if answered[number]
    ]
    id_of = {row: id for id, rows in zip(ids, members, strict=True) for row in rows}
    return Items(language, {"test": items}, notes, [id_of[row] for row in range(len(table))])


def _texts(table: UserTable, notes: list[str]) -> list[str]:
    """Each row's text, with the gap marked."""
    if "masked" in table.layout:
        return _with_contexts(table, list(map(MASK.join, gaps(table, "masked"))), notes)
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
    return [MASK.join(so_but_parts(context, arg1, arg2, inside)) for context, arg1, arg2 in parts]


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
    unspaced, closed = is_chinese_or_japanese(context, ""), not context[-1].isalnum()
    return context + ("" if closed else "。" if unspaced else ".") + ("" if unspaced else " ") + text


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


@dataclass(frozen=True, kw_only=True)
class ChoiceOptions(ConnectiveList, LanguageOption, TaskOptions):
    """Connective choice has only options that other tasks have too."""


@dataclass(frozen=True)
class ChoiceTest:
    """The options of a run, and its items with people's answers on just those."""

    corpus: Corpus
    """Other options make another test, so they give it another revision."""
    options: list[str]
    measure: Measure
    items: list[Item]
    changes: list[str]
    arabic: bool
    """Whether the items are known to be Arabic. The script alone could be Persian or Urdu."""

    @classmethod
    def of(cls, corpus: Corpus, asked: ChoiceOptions) -> "ChoiceTest":
        own, measure, verdicts = _people(corpus)
        spellings = _spellings(own, asked.connectives, corpus.name)
        options = list(dict.fromkeys(spellings.values()))
        kept = [pooled([one], measure, lambda word: spellings.get(word_key(word))) for one in verdicts]
        if measure == "ratings":
            _refuse_unrated(corpus, options, kept)
        items = [
            _item(row, {word: verdict.get(word, 0) for word in options}, measure, asked.keep_case)
            for row, verdict in zip(corpus.splits["test"], kept, strict=True)
            if measure == "ratings" or any(verdict.values())
        ]
        if not items:
            raise InputError(
                f"No answer in {corpus.name} is among the options {_some(options)}. People's are {_some(own)}."
            )
        notes = [*corpus.notes, *_warnings(items, options)]
        if corpus.user_data and not asked.keep_case:
            notes += _lost_capitals(corpus.splits["test"])
        if measure != "ratings":
            notes += _unmatched(verdicts, spellings, len(kept) - len(items))
        changed = set(options) != set(own)
        revision = digest([corpus.revision, sorted(spellings.items())]) if changed else corpus.revision
        changes = ["connectives=" + "+".join(options)] if changed else []
        language = LANGUAGES.get((asked.language if corpus.user_data else corpus.language) or "")
        known = language is not None and language.in_arabic_script
        return cls(replace(corpus, revision=revision, notes=notes), options, measure, items, changes, known)


def _people(corpus: Corpus) -> tuple[list[str], Measure, list[Verdict]]:
    """The corpus's own options, and each test row's verdict."""
    rows = corpus.splits["test"]
    if corpus.user_data:
        return rows[0]["options"], rows[0]["measure"], [row["people"] for row in rows]
    words = list(corpus.labels)
    forms: dict[str, Measure] = {"count": "counts", "rating": "ratings"}
    for prefix, measure in forms.items():
        if f"{prefix}_{words[0]}" in rows[0]:
            return words, measure, [{word: row[f"{prefix}_{word}"] for word in words} for row in rows]
    return words, "answer", [{row["answer"]: 1} for row in rows]


def _spellings(
    own: Sequence[str], named: str | Sequence[str] | dict[str, Sequence[str]] | None, name: str
) -> dict[str, str]:
    """From the key of each spelling to its option, which is the first of a group such as "so|therefore"."""
    groups = [[word] for word in own] if named is None else [entry.split("|") for entry in listed(named)]
    spellings: dict[str, str] = {}
    for group in groups:
        words = [arabic.normalise(word).strip() for word in group if word.strip()]
        for word in words:
            if spellings.setdefault(word_key(word), words[0]) != words[0]:
                raise InputError(f"`connectives=` has {word!r} in two options. Keep it in one.")
    if len(options := set(spellings.values())) < 2:
        raise InputError(
            f"A choice needs at least two options, and {name} has only {_some(sorted(options)) or 'none'}. "
            f"Name them all, as in {_EXAMPLE}."
        )
    if codes := sorted(word for word in options if word.isdigit()):
        raise InputError(
            f"The options of {name} must be connectives, and {_some(codes)} are numbers. Say what each stands for, "
            f'as in `label={{"{codes[0]}": "so"}}`.'
        )
    if len(options) > MAX_OPTIONS:
        raise InputError(
            f"{name} has more than {MAX_OPTIONS} options, which is the limit. Name the ones to test, as in {_EXAMPLE}."
        )
    return spellings


def _refuse_unrated(corpus: Corpus, options: Sequence[str], verdicts: Sequence[Verdict]) -> None:
    for word in options:
        if ids := [row["id"] for row, one in zip(corpus.splits["test"], verdicts, strict=True) if word not in one]:
            raise InputError(
                f"In {corpus.name}, {word!r} has no rating for {counted(len(ids), 'item')}: {_some(ids)}. "
                "Every item needs one for every option. Add them, or name the options with `connectives=`."
            )


def _item(row: Row, verdict: Verdict, measure: Measure, keep_case: bool) -> Item:
    left, right = row["masked"].split(MASK)
    if keep_case and row.get("arg2") and right.strip().lower() == row["arg2"].lower():
        right = right.replace(right.strip(), row["arg2"])
    return {
        **{key: row[key] for key in ("id", "group", "genre", "source") if key in row},
        "masked": left + MASK + right,
        "answer": favourite(verdict),
        **({} if measure == "answer" else {measure: verdict}),
    }


def _unmatched(verdicts: Sequence[Verdict], spellings: dict[str, str], lost: int) -> list[str]:
    votes: Counter[str] = Counter()
    for verdict in verdicts:
        votes.update(verdict)
    chosen = [word for word, count in votes.most_common() if count]
    notes = []
    if others := [word for word in chosen if word_key(word) not in spellings]:
        items = f", and with them {counted(lost, 'item')}" if lost else ""
        notes.append(
            f"Answers that are not among the options are left out: {sum(votes[word] for word in others):g} of "
            f"{votes.total():g} ({_some(others)}){items}."
        )
    used = {spellings.get(word_key(word)) for word in chosen}
    if idle := [word for word in dict.fromkeys(spellings.values()) if word not in used]:
        notes.append(f"Nobody chose {_some(idle)} in these items.")
    # Among free answers, a slip of the finger would become an option, and lower the level of chance.
    rare = [word for word in chosen if votes[word] == 1 and word in spellings.values()]
    if rare and votes.total() >= 10 * len(set(spellings.values())):
        notes.append(f"Chosen only once: {_some(rare)}. To leave an option out, name the others with `connectives=`.")
    return notes


def _some(words: Sequence[str]) -> str:
    return some_of(list(map(quoted, words)), 6)


def _warnings(items: Sequence[Row], options: Sequence[str]) -> Iterator[str]:
    lefts = [item["masked"].partition(MASK)[0] for item in items]
    opening = sum(bool(_ENDS_A_SENTENCE.search(left)) for left in lefts) > len(lefts) / 2
    if odd := [word for word in options if (word[0].islower() if opening else word[0].isupper())]:
        better = ", ".join(f'"{word.capitalize() if opening else word.lower()}"' for word in options[:6])
        yield (
            f"Most gaps {'begin' if opening else 'lie inside'} a sentence, yet {quoted(odd[0])} is scored as written. "
            f"To change the case, pass `connectives=[{better}{', ...' if options[6:] else ''}]`."
        )
    if several := [word for word in options if re.search("[|/]", word)]:
        yield f"{quoted(several[0])} is scored as one text. To score one word for it, rename it with `label=`."
    if elided := [word for word in options if word.endswith(("'", "’"))]:
        yield f"{quoted(elided[0])} is scored with the gap's own spaces, so it is not joined to the next word."


def _lost_capitals(rows: Sequence[Row]) -> list[str]:
    """Where nouns have capitals, the lower-cased first words of Arg2 that the table never has in lower case."""
    texts = {row["masked"]: row["arg2"] for row in rows if row.get("arg2")}
    inner = [word for text in texts for word in _INNER_WORD.findall(text)]
    if sum(word.istitle() and len(word) > 1 for word in inner) <= _NOUNS * len(inner):
        return []
    firsts = ((arg2.split()[0], text.split(MASK)[1].lstrip()) for text, arg2 in texts.items())
    lowered = {word for word, right in firsts if not right.startswith(word) and right.lower().startswith(word.lower())}
    if not (unsure := sorted(lowered - {word.title() for word in inner if word.islower()})):
        return []
    shown = some_of(list(map(quoted, unsure)), 8)
    return [
        f"These first words of arg2 lost their capital: {shown}. "
        "If nouns or names are among them, write each arg2 as it stands after a connective, and set `keep_case=True`."
    ]
