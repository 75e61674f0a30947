"""From so/but items to a survey: its counterbalanced lists, and their pages and files."""

import logging
import math
import random
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, cycle, islice
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from connectives.dataset_scripts.corpora import CONFIGS, get_config
from connectives.dataset_scripts.rows import SO_BUT_LABELS, VOTE_OPTIONS, Row, participant_columns
from connectives.errors import InputError
from connectives.files import write_text
from connectives.languages import no_wording
from connectives.text import MASK, Casing, lower_first, so_but_parts
from ..tables.sheets import ReadOptions
from ..tables.writing import write_table
from ..tasks.corpus import Corpus
from ..tasks.registry import builtin_corpus, user_corpus
from ..tasks.so_but.task import RelationOptions
from .manifest import (
    GAP,
    MANIFEST,
    WORDINGS,
    Distractors,
    Question,
    Survey,
    answer_options,
    load_wording,
    read_distractors,
    read_manifest,
    write_manifest,
)

log = logging.getLogger(__name__)

# The paper's participants took about ten minutes over some 30 items and 10 distractors.
ITEMS_PER_MINUTE = 3
QUESTIONS_PER_MINUTE = 4
MAX_ITEMS = 20_000

# The id, the scenario, the intended relation, and the context, Arg1 and Arg2.
_Stimulus = tuple[str, str | None, str, Sequence[str]]

PAGES = "pages"
PLATFORM = "platform"

# In right-to-left text, the groups of such a number would be shown in reverse order.
_PHONE_NUMBER = re.compile(r"([+(]?\d[\d ().-]{5,}\d)")
_ENVIRONMENT = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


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


def survey_items(
    task: str | None, data: str | None, source: Path | None, options: ReadOptions, language: str | None = None
) -> Corpus:
    if task is not None:
        if language not in (None, get_config(task).language):
            raise InputError("`language=` is for your own tables, and none is read. Leave it out.")
        if get_config(task).kind != "preference":
            names = ", ".join(name for name, config in CONFIGS.items() if config.kind == "preference")
            raise InputError(f"{task} has no so/but items. A survey takes one of {names}, or `data=`.")
        return builtin_corpus(task, source, options.token)
    if (corpus := user_corpus(data, options, language=language)).kind != "preference":
        raise InputError(f"{data} holds no so/but items. A survey takes the columns context, arg1, arg2 and label.")
    return corpus


def plan_survey(
    corpus: Corpus,
    relations: RelationOptions,
    own_distractors: str | None,
    options: ReadOptions,
    minutes: int,
    seed: int,
    keep_case: bool = False,
) -> Survey:
    language, rows = corpus.language, corpus.splits["test"]
    named = relations.with_own(corpus).by_relation
    connectives = answer_options(language, named)
    if own_distractors is not None:
        distractors = read_distractors(own_distractors, options)
    elif language not in WORDINGS:
        raise no_wording(language, "are no bundled distractors", "Give your own with `distractors=`.")
    else:
        distractors = load_wording(language).distractors
        # Among clauses that were typed to follow a connective, a capital would mark a bundled distractor.
        if keep_case and any(row["arg2"][0].islower() for row in rows):
            distractors = {
                relation: [[context, arg1, lower_first(arg2)] for context, arg1, arg2 in texts]
                for relation, texts in distractors.items()
            }
        if named:
            log.info("The distractors are the bundled ones. To suit your connectives, give `distractors=`.")
    if language not in WORDINGS:
        log.warning("The pages' title and buttons are in English. Give the opening text with `instructions=`.")
    inside = casing_of(rows, keep_case).inside
    # Earlier participants may have had other options, so their figures never mix with this survey's.
    items = [
        {
            **row,
            "masked": MASK.join(so_but_parts(*clauses(row), inside)),
            "connective": connectives[SO_BUT_LABELS[row["label"]]],
            **participant_columns(row["label"], None),
        }
        for row in rows
    ]
    lists = make_lists(items, distractors, minutes, seed, keep_case)
    return Survey(
        corpus.name,
        None if corpus.user_data else CONFIGS[corpus.name].license,
        language,
        seed,
        connectives,
        items,
        lists,
    )


def write_survey(survey: Survey, folder: Path, instructions: str | None = None) -> None:
    """Write the folder. `instructions` replaces the page's opening paragraph, with a paragraph for each line."""
    _check_folder(survey, folder)
    # First, so that repeating an interrupted export recognises the folder as its own.
    write_manifest(survey, folder)
    wording = load_wording(survey.language)
    paragraphs = [line for line in (instructions or wording.page["instructions"]).splitlines() if line.strip()]
    for name, questions in survey.named_lists.items():
        page = _ENVIRONMENT.get_template("page.html.jinja").render(
            survey=survey.id,
            name=name,
            language=survey.language if survey.language in WORDINGS else "en",
            direction=wording.direction,
            words=wording.page,
            instructions=[(_direction(one), _PHONE_NUMBER.split(one)) for one in paragraphs],
            minutes=duration(len(questions)),
            gap=GAP,
            questions=[_shown(survey, code, question) for code, question in questions.items()],
        )
        write_text(folder / PAGES / f"{name}.html", page)
        write_table(folder / PLATFORM / f"{name}.csv", _platform_columns(survey, questions))


def _check_folder(survey: Survey, folder: Path) -> None:
    if (folder / MANIFEST).exists():
        if (other := read_manifest(folder).id) != survey.id:
            raise InputError(
                f"{folder} holds another survey, {other}, whose answers cannot be read without it. "
                "Choose another `output=`."
            )
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists, and is not an empty folder. Choose another `output=`.")


def _direction(text: str) -> str:
    """Most of the letters decide. A browser would go by the first letter, which may open a foreign name."""
    kinds = Counter(map(unicodedata.bidirectional, text))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def _shown(survey: Survey, code: str, question: Question) -> dict[str, object]:
    """All that a page learns of a question, so that its source cannot give the answer away."""
    return {
        "code": code,
        "direction": _direction(question.text),
        "context": question.context,
        "before": question.before,
        "after": question.after,
        "options": [survey.connectives[relation] for relation in question.order],
    }


def _platform_columns(survey: Survey, questions: dict[str, Question]) -> dict[str, list[str]]:
    rows = questions.values()
    return {
        "question": list(questions),
        "text": [question.text for question in rows],
        **{
            f"option_{place + 1}": [survey.connectives[question.order[place]] for question in rows]
            for place in range(len(survey.connectives))
        },
        "context": [question.context for question in rows],
        "sentence": [question.sentence for question in rows],
    }
