"""So or but: whether the context decides between a causal and a concessive connective."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from connectives import arabic
from connectives.dataset_scripts.rows import SO_BUT_LABELS
from connectives.errors import InputError
from connectives.languages import LANGUAGES, Language, no_wording, usual_connectives
from connectives.text import MASK, Casing, Gap, so_but_parts
from ...common_options import LanguageOption, TaskOptions
from ...models.base import ASK, Model, Scores, Spelling, UnspellableError
from ...models.options import ModelOptions
from ...options import Options, option
from ...results.result import Result
from ...results.statistics import Statistic, values_of
from ...results.store import Outcome, Row
from ...tables.sheets import ReadOptions
from ...tables.table import UserTable
from ..base import GapJob, Job, Task, left_out_note, tokens_of, unequal_counts
from ..corpus import Corpus, Items
from . import data, metrics
from .metrics import SoButDetails, SoButRow, TopWord

if TYPE_CHECKING:
    from ..view import View

TWO_WAY = ("causal", "concessive")
# The option that names each relation's connective.
RELATIONS = {"causal": "so", "concessive": "but", "temporal": "when", "expansion": "in_fact"}
_CALIBRATED = (
    "Token counts differ ({}), so the figures are calibrated: an item is decided after subtracting its log-odds "
    "without the context, which cancels the length."
)


@dataclass(frozen=True, kw_only=True)
class RelationOptions(Options):
    """The four answers. By default they are the items' own, or else those of Ruby et al. in their language."""

    title = "so/but"

    so: str | None = option(None, "Another causal connective.", metavar="WORD")
    but: str | None = option(None, "Another concessive connective.", metavar="WORD")
    when: str | None = option(None, "Another temporal connective.", metavar="WORD")
    in_fact: str | None = option(None, "Another expanding connective.", metavar="WORD")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in RELATIONS.values():
            if not isinstance(word := getattr(self, name), str | None):
                raise InputError(f"`{name}=` is {word!r}. Give one connective, as text.")

    @property
    def by_relation(self) -> dict[str, str]:
        return {relation: word for relation, name in RELATIONS.items() if (word := getattr(self, name)) is not None}

    def with_own(self, corpus: Corpus) -> Self:
        """Fill in the items' own `connective`, where it is not the usual one and the user named no other."""
        found: dict[str, Any] = {}
        for label, relation in enumerate(SO_BUT_LABELS):
            words = (row["connective"] for row in corpus.splits["test"] if row["label"] == label and row["connective"])
            own, option = list(dict.fromkeys(map(_plain, words))), RELATIONS[relation]
            if relation in self.by_relation or own in (
                [],
                [_plain(usual_connectives(corpus.language).get(relation, ""))],
            ):
                continue
            if len(own) > 1:
                raise InputError(
                    f"The {relation} items of {corpus.name} have both {own[0]!r} and {own[1]!r} as their connective. "
                    f"Give each its own table, or name one for all with `{option}=`."
                )
            found[option] = own[0]
        return replace(self, **found)


def _plain(connective: str) -> str:
    return arabic.normalise(connective).lower().strip(" ,،")


@dataclass(frozen=True, kw_only=True)
class SoButOptions(RelationOptions, LanguageOption, TaskOptions):
    controls: bool = option(False, "Also score each item with the context alone, and without Arg1.")
    two_way: bool = option(False, "Leave out the four-way choice, and save its passes.")
    min_agreement: float | None = option(
        None, "Score only the pairs whose items both reach this agreement among participants.", metavar="ALPHA"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_agreement is not None:
            if not (isinstance(self.min_agreement, Real) and -1 <= float(self.min_agreement) <= 1):
                raise InputError(f"`min_agreement=` is {self.min_agreement!r}. Give an alpha up to 1, such as 0.7.")
            object.__setattr__(self, "min_agreement", float(self.min_agreement))
        if self.two_way and (self.when or self.in_fact):
            raise InputError("`when=` and `in_fact=` are for the four-way choice. Leave out them or `two_way=`.")


class SoBut(Task[SoButRow, SoButOptions]):
    kind, title = "preference", "so/but"  # the kind is the name that stored results have
    metrics = metrics.METRICS
    metrics_of_choices = tuple(name for name, metric in metrics.items() if metric.raw)
    layouts, optional_columns = data.LAYOUTS, data.OPTIONAL
    options_type, details_type, row_type = SoButOptions, SoButDetails, SoButRow

    def read(self, table: UserTable, reading: ReadOptions, name: str, options: SoButOptions | None) -> Items:
        return data.so_but_items(table, reading, name)

    def select(self, corpus: Corpus, options: SoButOptions) -> Corpus:
        return corpus if options.min_agreement is None else data.agreed_on(corpus, options.min_agreement)

    def job(self, corpus: Corpus, options: SoButOptions, loading: ModelOptions) -> Job:
        return _Job(self, corpus, options.with_own(corpus))

    def statistics(self, rows: Sequence[SoButRow]) -> dict[str, Statistic]:
        return metrics.so_but_statistics(rows)

    def part_statistics(self, rows: Sequence[SoButRow], parts: Iterable[list[int]]) -> Iterator[dict[str, Statistic]]:
        return metrics.part_statistics(rows, parts)

    def groups(self, unit: str, rows: Sequence[SoButRow]) -> Sequence[Any]:
        return metrics.scenarios(rows)

    def sample(self, rows: Sequence[Row], most: int, seed: int) -> list[int]:
        """Keep whole pairs, and whole scenarios too, unless not even one fits."""
        members: dict[str, list[int]] = defaultdict(list)
        for index, row in enumerate(rows):
            members[row["scenario_id"]].append(index)
        shuffled = random.Random(seed).sample(list(members.values()), len(members))
        chosen: list[int] = []
        for scenario in shuffled:
            if len(chosen) + len(scenario) <= most:
                chosen += scenario
        return chosen or sorted(shuffled[0], key=lambda index: rows[index]["pair_id"])[: most - most % 2]

    def baseline_statistics(self, name: str, result: Result, rows: Sequence[SoButRow]) -> dict[str, Statistic]:
        language = LANGUAGES.get(result.details.get("language", ""))
        return metrics.negation_rule(rows, language) if name == "negation_rule" and language else {}

    def score_names(self, result: Result) -> list[str]:
        return list(result.details.get("connectives", {}).values())

    @property
    def view(self) -> "View":
        from .view import SoButView

        return SoButView(self.metrics)


class _Job(GapJob[SoButRow, SoButOptions]):
    def __init__(self, task: SoBut, corpus: Corpus, options: SoButOptions) -> None:
        super().__init__(task, corpus, options)
        self._language = LANGUAGES.get(corpus.language)
        self._connectives = _connectives(corpus, options, self._language)
        # Short Persian texts may be detected as Arabic, and must keep their letters.
        stated = options.language is not None or not corpus.user_data
        is_arabic = stated and self._language is not None and self._language.in_arabic_script
        self._spelling = Spelling(arabic=is_arabic, language=corpus.language)
        self._items = corpus.splits["test"]
        clauses = (item[part] for item in self._items for part in ("context", "arg1", "arg2"))
        self._inside = Casing.of(clauses, options.keep_case).inside

    def check(self, model: Model) -> None:
        self._spellable(model)

    def _spellable(self, model: Model) -> dict[str, str]:
        """The connectives by relation: all of them, or the two alone if the model cannot spell the others."""
        two = {relation: self._connectives[relation] for relation in TWO_WAY}
        tokens_of(model, two.values())
        try:
            tokens_of(model, self._connectives.values())
        except UnspellableError:
            return two
        return self._connectives

    def evaluate(self, model: Model) -> Outcome:
        by_relation = self._spellable(model)
        words = list(by_relation.values())
        gaps = [so_but_parts(item["context"], item["arg1"], item["arg2"], self._inside) for item in self._items]
        two_unequal, all_unequal = (
            unequal_counts(model, gaps, some) if model.favours_short else "" for some in (words[:2], words)
        )
        # A phrase against a word, as in arz, is unequal for every model. Users who name their own can choose others.
        phrase_against_word = len({len(word.split()) for word in words[:2]}) > 1
        calibrated = bool(two_unequal and self._language) and phrase_against_word and not self._named(TWO_WAY)
        rows, scores = self._scored_rows(model, gaps, by_relation, calibrated)

        raw = [name for name, metric in metrics.METRICS.items() if metric.raw]
        biased = raw if two_unequal and not calibrated else ["four_way_accuracy"] if all_unequal and words[2:] else []
        warnings = [_CALIBRATED.format(two_unequal)] if calibrated else [left_out_note(all_unequal)] if biased else []
        if by_relation != self._connectives:
            warnings.append(f"{model.name} cannot spell all four options, so there is no four-way choice.")

        own, tokens = self._named(by_relation), tokens_of(model, words)
        alphas = [item["agreement"] for item in self._items if item["agreement"] is not None]
        return self.assemble(
            model,
            rows,
            connectives=words,
            unit="scenario",
            baselines=self._baselines(model, words[:2], raw if calibrated else []),
            biased=biased,
            calibrated=calibrated,
            trimmed=int(scores.trimmed[: len(gaps)].sum()),
            unreadable=int(scores.unreadable[: len(gaps)].sum()),
            changes=["connectives=" + "+".join(own)] if own else [],
            warnings=warnings,
            details=SoButDetails(
                language=self.corpus.language,
                connectives=by_relation,
                tokens={relation: tokens[word] for relation, word in by_relation.items() if word in tokens},
                by_reasoning=metrics.by_reasoning(rows),
                participants_alpha=float(np.mean(alphas)) if alphas else None,
            ),
        )

    def _named(self, relations: Iterable[str]) -> list[str]:
        """List the relations' connectives that are not the language's usual ones."""
        usual = usual_connectives(self.corpus.language)
        return [self._connectives[one] for one in relations if self._connectives[one] != usual.get(one)]

    def _scored_rows(
        self, model: Model, gaps: Sequence[Gap], by_relation: dict[str, str], calibrated: bool
    ) -> tuple[list[SoButRow], Scores]:
        """Score each item with its context and then without. If `calibrated`, the difference decides the item."""
        bare = [so_but_parts("", item["arg1"], item["arg2"], self._inside) for item in self._items]
        scores = model.read([*gaps, *bare], by_relation.values(), top_words=True, spelling=self._spelling)
        with_context, without = np.split(scores.log_probs, 2)
        two = scores
        if model.method == ASK and len(by_relation) > 2:  # further options would change the choice between these two
            two = model.read([*gaps, *bare], list(by_relation.values())[:2], spelling=self._spelling)
        log_odds, bare_log_odds = np.split(two.log_probs[:, 0] - two.log_probs[:, 1], 2)
        deciding = log_odds - bare_log_odds if calibrated else log_odds
        rows, relations = [], list(by_relation)
        for index, (item, raw, relative) in enumerate(
            zip(self._items, with_context, with_context - without, strict=True)
        ):
            row = SoButRow(
                id=item["id"],
                pair_id=item["pair_id"],
                scenario_id=item["scenario_id"],
                reasoning=item["reasoning"],
                context=item["context"],
                arg1=item["arg1"],
                arg2=item["arg2"],
                label=item["label"],
                participants=item["participants"],
                agreement=item["agreement"],
                masked=MASK.join(gaps[index]),
                prediction=int(deciding[index] > 0) if deciding[index] else None,
                scores=dict(zip(relations, raw.tolist(), strict=True)),
                log_odds=float(log_odds[index]),
                calibrated_log_odds=float(log_odds[index] - bare_log_odds[index]),
            )
            if scores.top_words is not None:
                row["top3"] = [self._top_word(*guess) for guess in scores.top_words[index][:3]]
            if len(relations) > 2:
                row["four_way"], row["calibrated_four_way"] = (
                    _likeliest(relations, raw),
                    _likeliest(relations, relative),
                )
            rows.append(row)
        return rows, scores

    def _top_word(self, word: str, log_prob: float) -> TopWord:
        is_connective = self._language.is_connective(word) if self._language else None
        return TopWord(word=word, probability=math.exp(log_prob), is_connective=is_connective)

    def _baselines(self, model: Model, two_words: list[str], distorted: list[str]) -> dict[str, dict[str, float]]:
        """Score chance, the negation rule and any controls, which run the model on items with a part taken out.

        A control is not calibrated, so it goes without the `distorted` metrics.
        """
        items, language = self._items, self._language
        baselines = {"chance": metrics.chance(items)}
        if language:
            baselines["negation_rule"] = values_of(metrics.negation_rule(items, language))
        if self.options.controls:
            texts = {"without_arg1": [so_but_parts("", item["context"], item["arg2"], self._inside) for item in items]}
            if language:
                texts["context_only"] = [
                    so_but_parts(item["context"], language.dummy[0], language.dummy[1]) for item in items
                ]
            for name, gaps in texts.items():
                log_odds = model.read(gaps, two_words, spelling=self._spelling).log_probs @ [1, -1]
                values = values_of(metrics.log_odds_statistics(items, log_odds))
                baselines[name] = {key: values[key] for key in values if key not in distorted}
        return baselines


def _connectives(corpus: Corpus, options: SoButOptions, language: Language | None) -> dict[str, str]:
    """The language's own connectives by relation, with the user's in their place: the two, or all four."""
    named = {**usual_connectives(corpus.language), **options.by_relation}
    words = {relation: named[relation] for relation in (TWO_WAY if options.two_way else RELATIONS) if relation in named}
    if set(words) not in (set(TWO_WAY), set(RELATIONS)):
        remedy = "Give `so=` and `but=`, and both or neither of `when=` and `in_fact=`."
        raise no_wording(corpus.language, "are no built-in connectives", remedy)
    for word in words.values():
        if language and arabic.has_arabic(word) != language.in_arabic_script:
            raise InputError(f"{word!r} is not in the script of the task {corpus.name}. Choose the task with `task=`.")
    return {relation: arabic.normalise(word).strip() for relation, word in words.items()}


def _likeliest(relations: list[str], scores: NDArray[np.float64]) -> str | None:
    return relations[scores.argmax()] if (scores == scores.max()).sum() == 1 else None
