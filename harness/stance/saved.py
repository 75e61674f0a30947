"""A fitted classifier as one JSON file. It holds its whole recipe, so no later version's recipes can change it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

import connectives
from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import write_text
from connectives.harness.stance.features import Feature
from connectives.harness.stance.head import Head
from connectives.harness.stance.recipes import Recipe

if TYPE_CHECKING:  # reading a saved classifier needs no torch
    from connectives.harness.scoring.scorer import Scorer

FORMAT = 1
FILE = "classifier.json"


@dataclass(frozen=True)
class Model:
    name: str
    revision: str
    local: bool

    @classmethod
    def of(cls, scorer: "Scorer") -> "Model":
        return cls(str(Path(scorer.name).resolve()) if scorer.local else scorer.name, scorer.revision, scorer.local)


@dataclass(frozen=True)
class Fitted:
    models: list[Model]
    dtype: str
    recipe: Recipe
    features: list[Feature]
    head: Head
    train_rows: int
    seed: int
    labels: list[Any] = field(default_factory=lambda: [0, 1])
    """How the training data spelt attack and support."""
    version: str = field(default_factory=lambda: connectives.__version__)

    def save(self, folder: str | Path) -> None:
        content = {"format": FORMAT, **asdict(self), "checksum": digest(self.head.trees)}
        write_text(Path(folder) / FILE, json.dumps(content, ensure_ascii=False, indent=1) + "\n")

    @classmethod
    def load(cls, source: str | Path) -> "Fitted":
        """From a folder, or from a Hub repository given as `id` or `id@revision`."""
        file = _locate(source)
        try:
            stored = json.loads(file.read_bytes())
            if (version := stored.pop("format")) != FORMAT:
                raise InputError(f"{file} has format {version}, and this version reads {FORMAT}. Upgrade connectives.")
            # LightGBM can abort the whole process on a damaged model.
            if stored.pop("checksum") != digest(stored["head"]["trees"]):
                raise ValueError("the trees do not match their checksum")
            stored["models"] = [Model(**model) for model in stored["models"]]
            stored["features"] = [Feature(*feature) for feature in stored["features"]]
            return cls(**{**stored, "recipe": Recipe.from_dict(stored["recipe"]), "head": Head(**stored["head"])})
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{file} is damaged or not a classifier ({error!r}). Save it again.") from error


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
