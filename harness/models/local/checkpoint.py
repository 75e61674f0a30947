"""Where a model comes from: the Hub, a folder or the user's memory. What it is can be told without its weights."""

import hashlib
import json
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

import torch
import transformers
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError, HFValidationError
from safetensors import SafetensorError

from connectives.errors import InputError, offline_error, unknown_name
from connectives.files import cache_root, digest
from .architectures import (
    ENTAILMENT,
    MASKED,
    Family,
    check_config,
    family_of,
    max_length,
    runs_only_whole,
)
from .hardware import is_out_of_memory

# Notes, results or a classifier in a model's folder are no part of the model.
_MODEL_FILES = re.compile(
    r".*\.(safetensors|index\.json|model|py)|(pytorch_model|adapter_|tokenizer|vocab|merges).*"
    r"|(config|added_tokens|special_tokens_map)\.json"
)
CONFIG = "config.json"
_DEVICE_MAPS = ("auto", "balanced", "balanced_low_0", "sequential")

ADAPTER_CONFIG = "adapter_config.json"

_INTEGERS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


@dataclass(frozen=True)
class Checkpoint:
    """A model's files. `revision` is the Hub's commit or a hash of a folder, so it changes whenever the weights do."""

    name: str
    revision: str
    local: bool
    trust_remote_code: bool = False
    token: str | None = None
    base: "Checkpoint | None" = None
    """The model that this one is a PEFT adapter for."""
    device_map: Any = None
    used_as: Family | None = None
    """Its family, if it is not to be the language model that its config suggests."""
    in_memory: ClassVar[bool] = False

    @classmethod
    def find(
        cls, name: str | Path, revision: str | None = None, trust_remote_code: bool = False, token: str | None = None
    ) -> "Checkpoint":
        """Find a model by its folder, its Hub id or `id@revision`."""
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
            config = folder / (CONFIG if (folder / CONFIG).is_file() else ADAPTER_CONFIG)
            return cls(str(folder), digest, True, trust_remote_code, token)._with_base(config)
        try:
            config = _hub_file(name, revision, token)
        except (HfHubHTTPError, HFValidationError, OSError) as error:
            at = f" at revision {revision}" if revision else ""
            raise offline_error(f"The model {name!r}{at}") or InputError(
                f"Found no model {name!r}{at}: it is not a folder, and the Hub did not give it "
                f"({type(error).__name__}). Check the spelling and the connection; for a private or gated model, "
                "run `hf auth login` or give `token=`."
            ) from error
        return cls(name, config.parent.name, False, trust_remote_code, token)._with_base(config)

    def _with_base(self, config: Path) -> "Checkpoint":
        if config.name != ADAPTER_CONFIG:
            return self
        name, revision = base_of(config, self.name)
        try:
            return replace(self, base=self.find(name, revision, self.trust_remote_code, self.token))
        except InputError as error:
            raise InputError(f"{self.name} is an adapter for {name}. {error}") from error

    def _load(self, auto_class: Any, what: str, **options: Any) -> Any:
        on_hub = {} if self.local else {"revision": self.revision, "token": self.token}
        with self._loading(what):
            return auto_class.from_pretrained(self.name, trust_remote_code=self.trust_remote_code, **on_hub, **options)

    @contextmanager
    def _loading(self, what: str) -> Iterator[None]:
        try:
            with _quiet_transformers():
                yield
        except (OSError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
            if isinstance(error, RuntimeError) and is_out_of_memory(error):
                raise
            if "trust_remote_code" in str(error):
                raise InputError(
                    f"{self.name} needs to run its own code. Read that code, and if you trust it, pass "
                    "`trust_remote_code=True`."
                ) from error
            if isinstance(error, OSError) and not self.local and (offline := offline_error(f"Part of {self.name}")):
                raise offline from error
            raise InputError(f"Cannot load the {what} of {self.name}: {error}") from error

    @cached_property
    def config(self) -> Any:
        config = self.base.config if self.base else self._load(transformers.AutoConfig, "config")
        check_config(config, self.name)
        return config

    @cached_property
    def family(self) -> Family:
        return self.used_as or family_of(self.config, self.name)

    @cached_property
    def tokenizer(self) -> Any:
        if self.base and not self._has("tokenizer_config.json"):
            return self.base.tokenizer
        tokenizer = self._load(transformers.AutoTokenizer, "tokenizer", config=self.config)
        # With no files, transformers makes a tokenizer of special tokens alone.
        if len(tokenizer) <= len(tokenizer.added_tokens_decoder) + 1:
            raise InputError(f"{self.name} has no tokenizer files. Add them with `tokenizer.save_pretrained(folder)`.")
        return tokenizer

    def _has(self, file: str) -> bool:
        try:
            if self.local:
                return Path(self.name, file).is_file()
            return bool(hf_hub_download(self.name, file, revision=self.revision, token=self.token))
        except EntryNotFoundError:
            return False

    @property
    def max_length(self) -> int:
        return max_length(self.config, self.tokenizer)

    def load_model(self, dtype: str, device: str | None = None) -> Any:
        """The weights go straight to `device`, or where the device map says. A quantised model cannot be moved."""
        if self.local and (found := _folder_hash(Path(self.name))) != self.revision:
            raise InputError(
                f"The model in {self.name} is at revision {found}, and the run began with {self.revision}. Its files "
                "have changed since, or differ between machines. Give every machine the same files, and run it again."
            )
        if self.base:
            model = replace(self.base, device_map=self.device_map, used_as=self.used_as).load_model(dtype, device)
            with self._loading("adapter"):
                revision = None if self.local else self.revision
                model = _with_adapter(model, self.name, len(self.tokenizer), revision=revision, token=self.token)
            return model.eval().requires_grad_(False)
        options: dict[str, Any] = {"device_map": self.device_map or (None if device == "cpu" else device)}
        if self.config.return_dict is False:  # transformers' own code fails on tuples
            options["return_dict"] = True
        options["ignore_mismatched_sizes"] = True  # its own error points to the report that we hide
        auto_class = getattr(transformers, self.family.auto_class)
        with ExitStack() as cleanup:
            if self.device_map:
                options["offload_folder"] = _offload_folder()
                cleanup.callback(shutil.rmtree, options["offload_folder"], ignore_errors=True)
            model, report = self._load(auto_class, "weights", dtype=dtype, output_loading_info=True, **options)
            weakref.finalize(model, cleanup.pop_all().close)
        if misfits := sorted(key for key, *_ in report["mismatched_keys"]):
            raise InputError(f"The weights of {self.name}, such as {misfits[0]}, lack the sizes in its {CONFIG}.")
        if missing := sorted(report["missing_keys"]):
            if self.family == ENTAILMENT:
                raise InputError(
                    f"{self.name} has no trained entailment head. Name a model that was fine-tuned on NLI."
                )
            head = "masked-LM" if self.family == MASKED else "language-model"
            raise InputError(
                f"{self.name} has no trained {head} head: {len(missing)} weights, such as {missing[0]}, would "
                "be random, and so would the scores. Use the pretrained language model (for ELECTRA, the generator)."
            )
        return model.eval().requires_grad_(False)


def check_device_map(device_map: Any, processes: int) -> None:
    if device_map is not None and not isinstance(device_map, dict) and device_map not in _DEVICE_MAPS:
        raise unknown_name("device map", str(device_map), _DEVICE_MAPS)
    if device_map is not None and processes > 1:
        raise InputError("`device_map=` spreads one model over all devices. Start one process, or leave it out.")


def _offload_folder() -> str:
    """For weights that fit in no memory. The system's temporary folder may itself be in memory."""
    try:
        cache_root().mkdir(parents=True, exist_ok=True)
        return tempfile.mkdtemp(prefix="offload-", dir=cache_root())
    except OSError:
        return tempfile.mkdtemp(prefix="connectives-offload-")


def _hub_file(name: str, revision: str | None, token: str | None) -> Path:
    """The model's config, or else an adapter's."""
    try:
        return Path(hf_hub_download(name, CONFIG, revision=revision, token=token))
    except EntryNotFoundError:
        return Path(hf_hub_download(name, ADAPTER_CONFIG, revision=revision, token=token))


def _folder_hash(folder: Path) -> str:
    if not any((folder / name).is_file() for name in (CONFIG, ADAPTER_CONFIG)):
        raise InputError(f"The folder {folder} has no config.json. Name the folder that `save_pretrained` wrote.")
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if _MODEL_FILES.fullmatch(path.name) and path.is_file():
            digest.update(path.name.encode() + _file_hash(path.resolve(), path.stat().st_size, path.stat().st_ctime_ns))
    return digest.hexdigest()[:40]


@cache
def _file_hash(path: Path, size: int, changed_ns: int) -> bytes:
    """The size and the time of the last change are part of the key, so a file is read again only if it has changed."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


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


def base_of(config: Path, name: str) -> tuple[str, str | None]:
    """The name and revision of the model that an adapter was trained on."""
    try:
        settings = json.loads(config.read_bytes())
        base, revision = settings["base_model_name_or_path"], settings.get("revision")
    except (ValueError, KeyError, TypeError):
        base = revision = None
    if not base or not isinstance(base, str) or (Path(base) / ADAPTER_CONFIG).resolve() == config.resolve():
        raise InputError(f"The adapter {name} names no base model. Set base_model_name_or_path in its {config.name}.")
    if find_spec("peft") is None:
        raise InputError(f"{name} is a PEFT adapter. To load it, run: pip install peft")
    return base, revision


def _with_adapter(model: Any, name: str, tokens: int, **on_hub: Any) -> Any:
    """The base model with its adapter. `tokens` is the size of the adapter's tokenizer, which may have added some."""
    import peft

    config = peft.PeftConfig.from_pretrained(name, **on_hub)
    _check_adapter(config)
    if any(weight.is_meta for weight in model.parameters()):  # the adapter's weights in those layers would be lost
        raise ValueError("`device_map=` offloads some layers. Leave it out, or merge the adapter into its base model.")
    weights = peft.load_peft_weights(name, device="cpu", **on_hub)
    embeddings = model.get_input_embeddings()
    layer = next(path for path, module in model.named_modules() if module is embeddings)
    # The saved embeddings may be padded beyond the tokenizer.
    saved = (weights.get(f"base_model.model.{layer}{part}.weight") for part in ("", ".base_layer"))
    rows = next((len(weight) for weight in saved if weight is not None), max(tokens, len(embeddings.weight)))
    if rows != len(embeddings.weight):
        model.resize_token_embeddings(rows)
    # Not transformers' `load_adapter`, which never activates an aLoRA.
    adapted = peft.get_peft_model(model, config)
    report = adapted.load_adapter(name, "default", torch_device="cpu", **on_hub)
    # PEFT only warns of this, and the scores would be those of the base model. It saves trained embeddings twice.
    unused = (key for key in report.unexpected_keys if not re.search(r"\.(modules_to_save|token_adapter)\.", key))
    if unmatched := [*report.missing_keys, *unused]:
        raise ValueError(f"{len(unmatched)} weights, such as {min(unmatched)}, do not match its base model.")
    return adapted if runs_only_whole(adapted) else model


def _check_adapter(config: Any) -> None:
    if config.is_prompt_learning or config.peft_type == "XLORA":
        raise InputError("A learnt prompt or X-LoRA is no part of the model's layers, and would be left out. Use LoRA.")


class LiveModel:
    """What `Checkpoint` knows of files, for a model as it is at each moment."""

    local = in_memory = True

    def __init__(self, model: Any, tokenizer: Any, name: str | None) -> None:
        modules: list[Any] = list(model.modules()) if isinstance(model, torch.nn.Module) else []
        # The outermost one is the model itself, inside any wrapper for DDP, PEFT or torch.compile.
        inner: Any = next((one for one in modules if isinstance(one, transformers.PreTrainedModel)), None)
        if inner is None or not isinstance(tokenizer, transformers.PreTrainedTokenizerBase):
            raise InputError(
                f"`from_model` takes a transformers model and its tokenizer, not a {type(model).__name__} and a "
                f"{type(tokenizer).__name__}. For a name or a folder, use `Scorer.from_pretrained`."
            )
        self.model: Any = next(one for one in modules if one is inner or runs_only_whole(one))
        for config in (config for one in modules for config in getattr(one, "peft_config", {}).values()):
            _check_adapter(config)
            if getattr(config, "alora_invocation_tokens", None) and model is inner:
                raise InputError("Only PEFT's own forward pass activates an aLoRA. Give `from_model` the `PeftModel`.")
        self.config, self.tokenizer = self.model.config, tokenizer
        self.name = name or f"{self.config.model_type}-in-memory"
        self.family, self.max_length = family_of(self.config, self.name), max_length(self.config, tokenizer)
        check_config(self.config, self.name)
        if self.model.get_output_embeddings() is None:
            raise InputError(
                f"A {type(self.model).__name__} has no language-model head. Load it with {self.family.auto_class}."
            )

    @property
    def revision(self) -> str:
        """Changes with the weights. Summing their bits is exact, and far quicker than hashing them."""
        weights = (weight.detach() for weight in self.model.parameters() if not weight.is_meta)
        wholes = (weight.full_tensor() if hasattr(weight, "full_tensor") else weight for weight in weights)  # FSDP's
        return digest([int(whole.reshape(-1).view(_INTEGERS[whole.element_size()]).sum()) for whole in wholes])
