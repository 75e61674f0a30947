"""The options of a run, and its items with people's verdict on just those."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from connectives.dataset_scripts import arabic
from connectives.dataset_scripts.configs import CONFIGS
from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.errors import InputError, unknown_name
from connectives.dataset_scripts.languages import LANGUAGES
from connectives.dataset_scripts.masking import MASK
from connectives.harness.display.text import counted
from connectives.harness.results.store import Row
from connectives.harness.tasks.choice.items import MAX_OPTIONS
from connectives.harness.tasks.choice.people import Measure, Verdict, favourite, pooled, word_key
from connectives.harness.tasks.choice.slips import lost_capitals, slips
from connectives.harness.tasks.corpus import Corpus
from connectives.harness.tasks.options import Options, listed
from connectives.harness.tasks.spelling import refuse_alike
from connectives.harness.userdata.cells import quoted

if TYPE_CHECKING:
    from connectives.harness.scoring.scorer import Scorer

_EXAMPLE = '`connectives=["so", "but"]`'


@dataclass(frozen=True)
class Ballot:
    corpus: Corpus
    """Other options make another test, so they give it another revision."""
    options: list[str]
    measure: Measure
    items: list[Row]
    changes: list[str]
    arabic: bool
    """Whether the items are known to be Arabic. The script alone could be Persian or Urdu."""

    @classmethod
    def of(cls, corpus: Corpus, asked: Options) -> "Ballot":
        if asked.language not in (None, "other", *LANGUAGES):
            raise unknown_name("language", str(asked.language), [*LANGUAGES, "other"])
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
        notes = [*corpus.notes, *slips(items, options)]
        if corpus.user_data and not asked.keep_case:
            notes += lost_capitals(corpus.splits["test"])
        if measure != "ratings":
            notes += _unmatched(verdicts, spellings, len(kept) - len(items))
        changed = set(options) != set(own)
        revision = digest([corpus.revision, sorted(spellings.items())]) if changed else corpus.revision
        changes = ["connectives=" + "+".join(options)] * changed + ["keep_case"] * asked.keep_case
        language = LANGUAGES.get((asked.language if corpus.user_data else corpus.language) or "")
        known = language is not None and language.in_arabic_script
        return cls(replace(corpus, revision=revision, notes=notes), options, measure, items, changes, known)

    def tokens(self, scorer: "Scorer") -> dict[str, list[str]]:
        tokens = {word: scorer.spell(word) for word in self.options}
        refuse_alike(scorer, tokens, tokens.values())
        return tokens


def _people(corpus: Corpus) -> tuple[list[str], Measure, list[Verdict]]:
    """The corpus's own options, and each test row's verdict."""
    rows = corpus.splits["test"]
    if corpus.user_data:
        return rows[0]["options"], rows[0]["measure"], [row["people"] for row in rows]
    words = list(CONFIGS[corpus.name].labels)
    forms: dict[str, Measure] = {"count": "counts", "rating": "ratings"}
    for prefix, measure in forms.items():
        if f"{prefix}_{words[0]}" in rows[0]:
            return words, measure, [{word: row[f"{prefix}_{word}"] for word in words} for row in rows]
    return words, "answer", [{row["answer"]: 1} for row in rows]


def _spellings(own: Sequence[str], named: str | Sequence[str] | None, name: str) -> dict[str, str]:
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


def _item(row: Row, verdict: Verdict, measure: Measure, keep_case: bool) -> Row:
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
        items = f", and with them {counted(lost, 'item')}" * (lost > 0)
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
    return ", ".join(map(quoted, words[:6])) + f" and {len(words) - 6:,} more" * (len(words) > 6)
