"""From so/but items to a survey."""

import logging
from collections.abc import Mapping
from pathlib import Path

from connectives.dataset_scripts.config import SO_BUT
from connectives.dataset_scripts.configs import CONFIGS, get_config
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.languages import LANGUAGES, language_by_script
from connectives.dataset_scripts.masking import MASK, lower_first, so_but_parts
from connectives.dataset_scripts.rows import SO_BUT_LABELS, participant_columns
from connectives.harness.survey.design import casing_of, clauses, make_lists
from connectives.harness.survey.manifest import Survey
from connectives.harness.survey.wording import answer_options, load_wording, read_distractors
from connectives.harness.tasks.corpus import Corpus
from connectives.harness.tasks.loading import builtin_corpus, user_corpus
from connectives.harness.tasks.options import RELATIONS
from connectives.harness.userdata.reading import ReadOptions

log = logging.getLogger(__name__)


def survey_items(task: str | None, data: str | None, source: Path | None, options: ReadOptions) -> Corpus:
    if task is not None:
        if get_config(task).schema is not SO_BUT:
            names = ", ".join(name for name, config in CONFIGS.items() if config.schema is SO_BUT)
            raise InputError(f"{task} has no so/but items. A survey takes one of {names}, or `data=`.")
        return builtin_corpus(task, source)
    if (corpus := user_corpus(data, options, seed=0)).kind != SO_BUT.kind:
        raise InputError(f"{data} holds no so/but items. A survey takes the columns context, arg1, arg2 and label.")
    return corpus


def plan_survey(
    corpus: Corpus,
    named: Mapping[str, str],
    own_distractors: str | None,
    options: ReadOptions,
    minutes: int,
    seed: int,
    keep_case: bool = False,
) -> Survey:
    language, rows = corpus.language, corpus.splits["test"]
    connectives = answer_options(language, named)
    if own_distractors is not None:
        distractors = read_distractors(own_distractors, options)
    else:
        distractors = load_wording(language).distractors
        # Among clauses that were typed to follow a connective, a capital would mark a bundled distractor.
        if keep_case and any(row["arg2"][0].islower() for row in rows):
            distractors = {
                relation: [[context, arg1, lower_first(arg2)] for context, arg1, arg2 in texts]
                for relation, texts in distractors.items()
            }
        if named or language != language_by_script(LANGUAGES[language].options["causal"]):
            log.info(
                "The distractors are the bundled ones in the items' script. For another language, give `distractors=`."
            )
    for label, relation in enumerate(SO_BUT_LABELS):
        own = sorted({row["connective"] for row in rows if row["label"] == label} - {connectives[relation]})
        if own and relation not in named:
            option, flag = connectives[relation], f"`{RELATIONS[relation]}=`"
            log.warning("The items have %r, but the option is %r. Change it with %s.", own[0], option, flag)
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
