"""A fitted classifier as one JSON file. It holds its whole recipe, so no later version's recipes can change it."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

import connectives
from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import write_bytes
from connectives.dataset_scripts.stored import Format, damaged, parse
from connectives.harness.results.outcome import CLASSIFIER_FILE as FILE
from connectives.harness.tasks.stance.features import Feature
from connectives.harness.tasks.stance.head import Head
from connectives.harness.tasks.stance.recipes import Recipe

if TYPE_CHECKING:  # reading a saved classifier needs no torch
    from connectives.harness.scoring.scorer import Scorer

_REMEDY = "Restore it, or save the classifier again."


@dataclass(frozen=True)
class StoredModel:
    name: str
    revision: str
    local: bool
    in_memory: bool = False
    method: str = "mask"

    @classmethod
    def of(cls, scorer: "Scorer") -> "StoredModel":
        name = str(Path(scorer.name).resolve()) if scorer.local and not scorer.in_memory else scorer.name
        return cls(name, scorer.revision, scorer.local, scorer.in_memory, scorer.method)


@dataclass(frozen=True)
class Fitted:
    models: list[StoredModel]
    dtype: str
    recipe: Recipe
    features: list[Feature]
    head: Head
    train_rows: int
    seed: int
    labels: list[Any] = field(default_factory=lambda: [0, 1])
    """How the training data spelt attack, support and any neutral."""
    version: str = field(default_factory=lambda: connectives.__version__)

    def __post_init__(self) -> None:
        if len(self.labels) != 2 + (self.head.neutral_intercept is not None) or not self.models:
            raise ValueError("it needs a spelling for each of its labels, and at least one model")
        if not self.recipe.templates or not all(isinstance(label, str | int | float) for label in self.labels):
            raise ValueError("it needs a template, and labels that are words or numbers")
        if self.head.weights and not self.recipe.vectors and len(self.head.weights) != len(self.features):
            raise ValueError("it needs a weight for each feature")

    def content(self) -> bytes:
        fields = asdict(self)
        return FORMAT.dump({**fields, "checksum": digest({"format": FORMAT.version, **fields})})

    def save(self, folder: str | Path) -> None:
        write_bytes(Path(folder) / FILE, self.content())

    @classmethod
    def load(cls, source: str | Path) -> "Fitted":
        """From a folder, or from a Hub repository given as `id` or `id@revision`."""
        file = _locate(source)
        fitted = FORMAT.read(file)
        written = parse(dict[str, Any], file.read_bytes(), str(file), _REMEDY)
        # LightGBM can abort the whole process on damaged trees, which are all that format 1's checksum covers.
        if written.pop("checksum", None) != digest(fitted.head.trees if written["format"] == 1 else written):
            raise damaged(str(file), "checksum", "the content does not match it", _REMEDY)
        return fitted


FORMAT = Format(Fitted, 2, _REMEDY)


def _locate(source: str | Path) -> Path:
    path = Path(source).expanduser()
    if path.is_file():
        return path
    if path.is_dir():
        # A run's folder will do if it has only one.
        found = [*path.glob(FILE)] or sorted([*path.glob(f"*/{FILE}"), *path.glob(f"classifiers/*/{FILE}")])
        if len(found) != 1:
            choices = ", ".join(str(file.parent) for file in found) or "a folder that `save_pretrained` or `run` wrote"
            raise InputError(f"{source} holds {len(found) or 'no'} classifiers. Name one: {choices}.")
        return found[0]
    repository, _, revision = str(source).partition("@")
    try:
        return Path(hf_hub_download(repository, FILE, revision=revision or None))
    except (HfHubHTTPError, HFValidationError, OSError) as error:
        raise InputError(
            f"Found no classifier {str(source)!r}: it is not a folder, and the Hub has no {FILE} for it "
            f"({type(error).__name__}). Check the spelling; for a private repository, run `hf auth login`."
        ) from error
