"""A masked LM on the Hub or in a folder: what it is, known without loading its weights."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import transformers
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from safetensors import SafetensorError

from connectives.dataset_scripts.errors import InputError
from connectives.harness.scoring.families import Family, family_of

# Notes, results or a classifier in a model's folder are no part of the model.
_MODEL_FILES = re.compile(
    r".*\.(safetensors|index\.json|model|py)|(pytorch_model|adapter_|tokenizer|vocab|merges).*"
    r"|(config|added_tokens|special_tokens_map)\.json"
)
# These number their positions from the padding id plus one, so they have fewer than the config says.
_OFFSET_POSITIONS = {"camembert", "data2vec-text", "esm", "ibert", "longformer", "luke", "mpnet", "xmod"}


@dataclass(frozen=True)
class Checkpoint:
    """`revision` is the Hub's commit, or a hash of a folder's files, so it changes whenever the weights do."""

    name: str
    revision: str
    local: bool
    trust_remote_code: bool = False
    in_memory: ClassVar[bool] = False

    @classmethod
    def find(cls, name: str | Path, revision: str | None = None, trust_remote_code: bool = False) -> "Checkpoint":
        """`name` is a folder, a Hub id, or `id@revision`."""
        if not isinstance(name, str | Path):
            raise InputError(
                f"The model is a {type(name).__name__}, and not a name or a folder. "
                "For a model in memory, give `Scorer.from_model(model, tokenizer)` in its place."
            )
        name = str(name)
        if not Path(name).expanduser().is_dir() and "@" in name and revision is None:
            name, revision = name.rsplit("@", 1)
        if (folder := Path(name).expanduser()).is_dir():
            digest = _folder_hash(folder)
            if revision not in (None, digest):
                raise InputError(
                    f"The model in {name} is at revision {digest}, not {revision}: its files have changed. "
                    "Restore them, or name no revision (and fit any classifier on it again)."
                )
            return cls(str(folder), digest, True, trust_remote_code)
        try:
            config = hf_hub_download(name, "config.json", revision=revision)
        except (HfHubHTTPError, HFValidationError, OSError) as error:
            at = f" at revision {revision}" if revision else ""
            raise InputError(
                f"Found no model {name!r}{at}: it is not a folder, and the Hub did not give it "
                f"({type(error).__name__}). Check the spelling and the connection; for a private or gated model, "
                "run `hf auth login`."
            ) from error
        return cls(name, Path(config).parent.name, False, trust_remote_code)

    def _load(self, auto_class: Any, what: str, **options: Any) -> Any:
        revision = {} if self.local else {"revision": self.revision}
        try:
            with _quiet_transformers():
                return auto_class.from_pretrained(
                    self.name, trust_remote_code=self.trust_remote_code, **revision, **options
                )
        except (OSError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
            if "trust_remote_code" in str(error):
                raise InputError(
                    f"{self.name} needs to run its own code. Read that code, and if you trust it, pass "
                    "`trust_remote_code=True`."
                ) from error
            raise InputError(f"Cannot load the {what} of {self.name}: {error}") from error

    @cached_property
    def config(self) -> Any:
        return self._load(transformers.AutoConfig, "config")

    @cached_property
    def family(self) -> Family:
        return family_of(self.config, self.name)

    @cached_property
    def tokenizer(self) -> Any:
        tokenizer = self._load(transformers.AutoTokenizer, "tokenizer", config=self.config)
        # With no files, transformers makes a tokenizer of special tokens alone.
        if len(tokenizer) <= len(tokenizer.added_tokens_decoder) + 1:
            raise InputError(f"{self.name} has no tokenizer files. Add them with `tokenizer.save_pretrained(folder)`.")
        return tokenizer

    @property
    def max_length(self) -> int:
        return max_length(self.config, self.tokenizer)

    def load_model(self, dtype: str) -> Any:
        if self.local:  # the folder may have changed since it was hashed, or be another machine's copy
            self.find(self.name, self.revision)
        model, report = self._load(
            getattr(transformers, self.family.auto_class), "weights", dtype=dtype, output_loading_info=True
        )
        if missing := sorted(report["missing_keys"]):
            raise InputError(
                f"{self.name} has no trained masked-LM head: {len(missing)} weights, such as {missing[0]}, would be "
                "random, and so would the scores. Use the pretrained masked LM (for ELECTRA, the generator)."
            )
        return model.eval().requires_grad_(False)


def max_length(config: Any, tokenizer: Any) -> int:
    positions = getattr(config, "max_position_embeddings", None) or tokenizer.model_max_length
    if "roberta" in config.model_type or config.model_type in _OFFSET_POSITIONS:
        positions -= config.pad_token_id + 1
    return int(min(positions, tokenizer.model_max_length))


def _folder_hash(folder: Path) -> str:
    if not (folder / "config.json").is_file():
        raise InputError(f"The folder {folder} has no config.json. Name the folder that `save_pretrained` wrote.")
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if _MODEL_FILES.fullmatch(path.name) and path.is_file():
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


@contextmanager
def _quiet_transformers() -> Iterator[None]:
    """Hide the table of unused weights that every BERT prints. `load_model` checks the ones that matter."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    hook = transformers.logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **{**options, "disable": True}))
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
        transformers.logging.set_tqdm_hook(hook)
