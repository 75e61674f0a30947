"""The columns of each kind of config, as `datasets` types them."""

from datasets import ClassLabel, Features, Value

from connectives.dataset_scripts.config import Config
from connectives.dataset_scripts.rows import SO_BUT_LABELS, STANCE_LABELS, VOTE_OPTIONS


def _strings(*names: str) -> dict[str, Value]:
    return {name: Value("string") for name in names}


STANCE_FEATURES = Features(
    {
        **_strings("id", "topic", "claim", "premise", "masked_clwp", "masked_plwc"),
        "label": ClassLabel(names=list(STANCE_LABELS)),
        "position": Value("int64"),
    }
)
SO_BUT_FEATURES = Features(
    {
        **_strings("id", "pair_id", "scenario_id", "context", "arg1", "arg2", "masked", "connective"),
        "label": ClassLabel(names=list(SO_BUT_LABELS)),
        **_strings("reasoning", "domain", "language"),
        "participants": Value("int64"),
        "agreement": Value("float64"),
        "votes": {option: Value("int64") for option in VOTE_OPTIONS},
        "intended_share": Value("float64"),
        "source": Value("string"),
    }
)
AGREEMENT_FEATURES = Features(
    {
        "language": Value("string"),
        "pair": Value("int64"),
        "label": ClassLabel(names=list(SO_BUT_LABELS)),
        "participants": Value("int64"),
        "agreement": Value("float64"),
        "source": Value("string"),
    }
)
# By the config's kind.
FEATURES = {"stance": STANCE_FEATURES, "preference": SO_BUT_FEATURES, "agreement": AGREEMENT_FEATURES}


def features_of(config: Config) -> Features:
    usual = FEATURES.get(config.kind, {})
    types = {**usual, "label": ClassLabel(names=list(config.labels))} if config.labels else usual
    return Features({name: types.get(name) or _type_by_name(name) for name in config.schema.columns or usual})


def _type_by_name(column: str) -> Value:
    return Value("float64" if column.startswith("rating_") else "string")
