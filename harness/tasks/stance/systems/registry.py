"""The stance systems by name, and any of them saved as one JSON file. A new system is a row of `SYSTEMS`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import connectives
from connectives.errors import InputError, unknown_name
from connectives.files import Format, check, damaged, digest, parse, write_bytes

from ....models.base import ModelInfo, ModelOptions
from ....results.store import CLASSIFIER_FILE
from .base import Setup, System, SystemOptions
from .baselines import Majority, Nli, TfIdf
from .connective import PremiseOnly, RecipeSystem
from .ensemble import Ensemble
from .recipes import RECIPES

_RECIPE = "recipe"  # the system of every row of `RECIPES`
_REMEDY = "Restore it, or save the classifier again."

SYSTEMS: dict[str, type[System]] = {
    _RECIPE: RecipeSystem,
    "ensemble": Ensemble,
    "majority": Majority,
    "tfidf": TfIdf,
    "premise-only": PremiseOnly,
    "nli": Nli,
}


def system_names(baselines: bool) -> list[str]:
    """List the baselines, or the other systems."""
    own = [name for name, system in SYSTEMS.items() if system.is_baseline == baselines and name != _RECIPE]
    return own if baselines else [*RECIPES, *own]


def create_system(name: str, setup: Setup, kind: str = "recipe") -> System:
    """Make the system that a user names, as NAME or NAME=ARGUMENT. `kind` is what an error calls it."""
    name, _, argument = str(name).partition("=")
    if name not in (known := [*system_names(False), *system_names(True)]):
        raise unknown_name(kind, name, known)
    system = RecipeSystem if name in RECIPES else SYSTEMS[name]
    if argument and "argument" not in system.heeds:
        raise InputError(f"The {kind} {name} has no model of its own. Leave out ={argument}.")
    return system(setup._replace(argument=argument, recipe=name if name in RECIPES else setup.recipe))


@dataclass(frozen=True)
class StoredModel:
    """One of the user's language models, as a saved classifier finds it again."""

    name: str
    revision: str
    local: bool
    in_memory: bool = False
    method: str = "mask"
    prompt: str | None = None
    served: bool = False
    """The server's address is not stored, since a file from anyone must not decide where texts and keys go."""

    @classmethod
    def of(cls, model: ModelInfo) -> "StoredModel":
        name = str(Path(model.name).resolve()) if model.local and not model.in_memory else model.name
        return cls(name, model.revision, model.local, model.in_memory, model.method, model.prompt, model.served)


@dataclass(frozen=True)
class SavedClassifier:
    """The content of a classifier.json."""

    models: list[StoredModel]
    dtype: str
    train_rows: int
    seed: int
    labels: list[str | int | float | bool] = field(default_factory=lambda: [0, 1])
    """How the training data spelt attack, support and any neutral."""
    system: str = _RECIPE
    language: str = ""
    """That of the texts that it is for. Formats 1 and 2 do not say."""
    state: Any = None
    """What the system's `save` gave."""
    version: str = field(default_factory=lambda: connectives.__version__)

    @classmethod
    def of(cls, system: System, models: Sequence[ModelInfo], train_rows: int, labels: Sequence[Any]) -> Self:
        """Describe a system as it is now, with the user's models that it reads."""
        return cls(
            models=list(map(StoredModel.of, models)),
            dtype=models[0].dtype if models else "",
            train_rows=train_rows,
            seed=system.setup.options.seed,
            labels=list(labels),
            system=next(name for name, kind in SYSTEMS.items() if kind is type(system)),
            language=system.setup.language,
            state=system.save(),
        )

    def restore(self, loading: ModelOptions) -> System:
        system = SYSTEMS[self.system](Setup(SystemOptions(seed=self.seed), loading, language=self.language))
        system.load(self.state)
        return system

    def save(self, folder: str | Path) -> None:
        write_bytes(Path(folder) / CLASSIFIER_FILE, self.content())

    def content(self) -> bytes:
        stored = asdict(self)
        return _FORMAT.dump({**stored, "checksum": digest({"format": _FORMAT.version, **stored})})

    @classmethod
    def from_content(cls, content: bytes, name: str, checked: bool = True) -> "SavedClassifier":
        """Read the bytes of a classifier.json in any format. `name` is what errors call it."""
        saved, written = _FORMAT.load(content, name), parse(dict[str, Any], content, name, _REMEDY)
        if saved.system not in SYSTEMS:
            raise InputError(f"{name} needs the system {saved.system!r}. Add it to `SYSTEMS`, or upgrade connectives.")
        state, place = (saved.state, "state") if written["format"] > 2 else (_earlier_state(written), "")
        saved = replace(saved, state=check(SYSTEMS[saved.system].state_type, state, name, _REMEDY, place))
        # LightGBM can abort the whole process on damaged trees, which are all that format 1's checksum covers.
        checksum = written.pop("checksum", None)
        if checked and checksum != digest(saved.state.head.trees if written["format"] == 1 else written):
            raise damaged(name, "checksum", "the content does not match it", _REMEDY)
        return saved

    @classmethod
    def load(cls, source: str | Path) -> "SavedClassifier":
        """Read one from a folder, or from a Hub repository given as `id` or `id@revision`."""
        file = _locate(source)
        return cls.from_content(file.read_bytes(), str(file))


_FORMAT = Format(SavedClassifier, 3, _REMEDY)


def _earlier_state(written: dict[str, Any]) -> dict[str, Any]:
    """Formats 1 and 2 hold a recipe's state at their top, and give each of the head's axes fields of its own."""
    if not isinstance(head := written.get("head"), dict):
        return written | {"head": "missing"}
    if isinstance(recipe := written.get("recipe"), dict) and recipe.get("tidy"):
        written = written | {"recipe": recipe | {"tidying": 2}}
    axes = [""] if head.get("neutral_intercept") is None else ["", "neutral_"]
    weights = [head.get(f"{axis}weights") for axis in axes] if head.get("weights") else []
    return written | {
        "head": head | {"weights": weights, "intercepts": [head.get(f"{axis}intercept") for axis in axes]}
    }


def _locate(source: str | Path) -> Path:
    path = Path(source).expanduser()
    if path.is_file():
        return path
    if path.is_dir():
        return _only_one_in(path)
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError

    repository, _, revision = str(source).partition("@")
    try:
        return Path(hf_hub_download(repository, CLASSIFIER_FILE, revision=revision or None))
    except (HfHubHTTPError, HFValidationError, OSError) as error:
        raise InputError(
            f"Found no classifier {str(source)!r}: it is not a folder, and the Hub has no {CLASSIFIER_FILE} for it "
            f"({type(error).__name__}). Check the spelling; for a private repository, run `hf auth login`."
        ) from error


def _only_one_in(folder: Path) -> Path:
    """A run's folder will do if it has only one classifier besides those of its baselines."""
    inner = [*folder.glob(f"*/{CLASSIFIER_FILE}"), *folder.glob(f"classifiers/*/{CLASSIFIER_FILE}")]
    found = [*folder.glob(CLASSIFIER_FILE)] or sorted(inner)
    if len(found) > 1:
        found = [file for file in found if _FORMAT.read(file).system not in system_names(True)] or found
    if len(found) != 1:
        choices = ", ".join(str(file.parent) for file in found) or "a folder that `save_pretrained` or `run` wrote"
        raise InputError(f"{folder} holds {len(found) or 'no'} classifiers. Name one: {choices}.")
    return found[0]
