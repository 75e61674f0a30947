"""Deal so/but items into counterbalanced lists, after section 4.3 of Ruby et al. (2023)."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, cycle, islice

from connectives.dataset_scripts.casing import Casing
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.masking import so_but_parts
from connectives.dataset_scripts.rows import SO_BUT_LABELS, VOTE_OPTIONS, Row
from connectives.harness.survey.manifest import Question
from connectives.harness.survey.wording import Distractors

# The paper's participants took about ten minutes over some 30 items and 10 distractors.
ITEMS_PER_MINUTE = 3
QUESTIONS_PER_MINUTE = 4
MAX_ITEMS = 20_000

# The id, the scenario, the intended relation, and the context, Arg1 and Arg2.
_Stimulus = tuple[str, str | None, str, Sequence[str]]


def clauses(row: Row) -> tuple[str, str, str]:
    return row["context"], row["arg1"], row["arg2"]


def casing_of(items: Sequence[Row], keep_case: bool, more: Iterable[Sequence[str]] = ()) -> Casing:
    return Casing.of(chain(*map(clauses, items), *more), keep_case)


def make_lists(
    items: Sequence[Row], distractors: Distractors, minutes: int, seed: int, keep_case: bool = False
) -> list[list[Question]]:
    """Lists that hold every item exactly once, and never two of one scenario. The items must come in whole pairs."""
    if len(items) > MAX_ITEMS:
        raise InputError(f"A survey takes at most {MAX_ITEMS:,} items, and there are {len(items):,}. Take a sample.")
    if minutes < 1:
        raise InputError(f"`minutes=` must be 1 or more, not {minutes}.")
    generator = random.Random(seed)
    dealt = _deal(items, minutes * ITEMS_PER_MINUTE, generator)
    # One distractor to three items, half of each relation. All lists get as many, and the bank is used in turn.
    wanted = math.ceil(max(map(len, dealt)) / (2 * ITEMS_PER_MINUTE))
    each = min(wanted, *map(len, distractors.values()))
    banks = [_in_turn(relation, texts, generator) for relation, texts in distractors.items()]
    # A model never sees the distractors, so they have no say in the capitals of the items.
    of_items, of_distractors = casing_of(items, keep_case), casing_of(items, keep_case, chain(*distractors.values()))
    lists = []
    for rows in dealt:
        stimuli: list[_Stimulus] = [
            (row["id"], row["scenario_id"], SO_BUT_LABELS[row["label"]], clauses(row)) for row in rows
        ]
        stimuli += [stimulus for bank in banks for stimulus in islice(bank, each)]
        generator.shuffle(stimuli)
        lists.append([_question(one, of_distractors if one[1] is None else of_items, generator) for one in stimuli])
    return lists


def duration(questions: int) -> int:
    """The minutes that so many questions take at the paper's pace."""
    return math.ceil(questions / QUESTIONS_PER_MINUTE)


def _deal(items: Sequence[Row], most: int, generator: random.Random) -> list[list[Row]]:
    """Deal pairs in turn to twin lists, which get one variant each and alternate in getting the causal one."""
    grouped: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in sorted(items, key=lambda row: row["id"]):
        grouped[row["scenario_id"]][row["pair_id"]].append(row)
    scenarios = [generator.sample(list(pairs.values()), len(pairs)) for pairs in grouped.values()]
    generator.shuffle(scenarios)
    # Neighbours go to different lists, so sorting spreads each kind of reasoning over them all.
    scenarios.sort(key=lambda pairs: pairs[0][0]["reasoning"] or "")
    # A scenario's pairs are neighbours too, so with at least as many twins no list gets two of them.
    twins = max(math.ceil(len(items) / (2 * most)), *map(len, scenarios))
    lists: list[list[Row]] = [[] for _ in range(2 * twins)]
    for number, pair in enumerate(pair for pairs in scenarios for pair in pairs):
        turn, twin = divmod(number, twins)
        for row in pair:
            lists[2 * twin + (turn + row["label"]) % 2].append(row)
    return lists


def _in_turn(relation: str, texts: list[list[str]], generator: random.Random) -> Iterator[_Stimulus]:
    stimuli: list[_Stimulus] = [(f"{relation}-{n:02}", None, relation, parts) for n, parts in enumerate(texts, 1)]
    generator.shuffle(stimuli)
    return cycle(stimuli)


def _question(stimulus: _Stimulus, casing: Casing, generator: random.Random) -> Question:
    """People read the very text that a model scores."""
    item, scenario, intended, (context, arg1, arg2) = stimulus
    before, after = so_but_parts("", arg1, arg2, casing.inside)
    context = so_but_parts(context, arg1, arg2)[0].removesuffix(before)
    order = generator.sample(VOTE_OPTIONS, len(VOTE_OPTIONS))
    return Question(item, scenario, context.strip(), before.strip(), after.strip(), intended, order)
