"""Any stance system as a JSON file, with the models and the signals that it reads, and any adapter beside it."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import connectives
from connectives.errors import InputError, offline_error
from connectives.files import Format, check, damaged, digest, parse, write_bytes
from .. import migrations
from ..models.base import ModelInfo
from ..models.options import ModelOptions
from ..results.store import CLASSIFIER_FILE
from ..tables.table import as_text
from .comments import Comment
from .registry import RECIPE_SYSTEM, SIGNALS, SYSTEMS, system_names
from .signals.base import Signal
from .system import Setup, System, SystemOptions

_REMEDY = "Restore it, or save the classifier again."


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
    server: str = ""
    """Only a hash of the address, since a file from anyone must not decide where texts and keys go."""
    request: str = ""

    @classmethod
    def of(cls, model: ModelInfo) -> "StoredModel":
        revision = model.revision  # first, since a server is asked for it, and may then give its model another name
        name = str(Path(model.name).resolve()) if model.local and not model.in_memory else model.name
        where = model.served, model.server, model.request
        return cls(name, revision, model.local, model.in_memory, model.method, model.prompt, *where)


@dataclass(frozen=True)
class SavedClassifier:
    """The content of a classifier.json."""

    models: list[StoredModel]
    dtype: str
    train_rows: int
    seed: int
    labels: list[str | int | float | bool] = field(default_factory=lambda: [0, 1])
    """How the training data spelt attack, support and any neutral, or a codebook's labels."""
    system: str = RECIPE_SYSTEM
    language: str = ""
    """The language of the texts that it is for. Formats 1 and 2 do not say."""
    signals: Any = field(default_factory=dict)
    """Each signal's version and settings, by its name."""
    state: Any = None
    """What the system's `save` gave."""
    seen: list[str] | None = None
    """A short hash of each training text, so that `predict` gives no figure from one. It never goes to the Hub."""
    version: str = field(default_factory=lambda: connectives.__version__)
    files: Any = field(default_factory=dict, repr=False)
    """The bytes of each file that the system keeps beside classifier.json, by its name."""

    @classmethod
    def of(cls, system: System, models: Sequence[ModelInfo], train: Sequence[Comment], labels: Sequence[Any]) -> Self:
        """Describe a system as it is now, with the user's models that it reads and the comments it was fitted on."""
        return cls(
            models=list(map(StoredModel.of, models)),
            dtype=models[0].dtype if models else "",
            train_rows=len(train),
            seed=system.setup.options.seed,
            labels=list(labels),
            system=next(name for name, kind in SYSTEMS.items() if kind is type(system)),
            language=system.setup.language,
            signals={one.name: one for one in system.signals}
            | {one.name: one.pinned(model) for one, model in system.own_sources},
            state=system.save(),
            seen=sorted(set(map(_text_hash, train))) or None,
            files=system.files(),
        )

    def may_have_seen(self, comments: Sequence[Comment]) -> list[bool]:
        """Tell for each comment whether it was fitted on that text. Without a record, any text may be one."""
        if self.seen is None:
            return [self.train_rows > 0] * len(comments)
        seen = set(self.seen)
        return [_text_hash(one) in seen for one in comments]

    def restore(self, loading: ModelOptions) -> System:
        system = SYSTEMS[self.system](Setup(SystemOptions(seed=self.seed), loading, language=self.language))
        system.signals = list(self.signals.values())
        system.load(self.state)
        system.load_files(self.files)
        return system

    def save(self, folder: str | Path) -> None:
        path = Path(folder)
        self.check_folder(path, self.files)
        for name, content in (self.files | {CLASSIFIER_FILE: self.content()}).items():
            write_bytes(path / name, content)

    @staticmethod
    def check_folder(folder: Path, file_names: Collection[str]) -> None:
        """Refuse to put an adapter over one of the user's, or beside a model, which transformers would then change."""
        in_the_way = ["config.json", *(() if (folder / CLASSIFIER_FILE).exists() else file_names)]
        if file_names and (found := [name for name in in_the_way if (folder / name).exists()]):
            raise InputError(f"{folder} holds a model's {found[0]}. Save a tuned classifier in a folder of its own.")

    def content(self) -> bytes:
        """Give the bytes of classifier.json."""
        stored = asdict(self)
        del stored["files"]
        return _FORMAT.dump({**stored, "checksum": digest({"format": _FORMAT.version, **stored})})

    @classmethod
    def from_content(cls, content: bytes, name: str) -> "SavedClassifier":
        """Read the bytes of a classifier.json in any format. `name` is what errors call it."""
        saved, written = _FORMAT.load(content, name), parse(dict[str, Any], content, name, _REMEDY)
        if saved.system not in SYSTEMS:
            raise InputError(f"{name} needs the system {saved.system!r}. Add it to `SYSTEMS`, or upgrade connectives.")
        is_current = written["format"] == _FORMAT.version
        signals, state = (saved.signals, saved.state) if is_current else migrations.signals_and_state(written)
        saved = replace(
            saved,
            signals={
                kind: _signal(kind, settings, name, f"signals.{kind}" if is_current else "")
                for kind, settings in check(dict[str, dict[str, Any]], signals, name, _REMEDY, "signals").items()
            },
            state=check(
                SYSTEMS[saved.system].state_type, state, name, _REMEDY, "state" if written["format"] > 2 else ""
            ),
        )
        # LightGBM can abort the whole process on damaged trees, which are all that format 1's checksum covers.
        checksum = written.pop("checksum", None)
        if checksum != digest(saved.state.head.trees if written["format"] == 1 else written):
            raise damaged(name, "checksum", "the content does not match it", _REMEDY)
        return saved

    @classmethod
    def load(cls, source: str | Path, token: str | None = None) -> "SavedClassifier":
        """Read one from a folder, or from a Hub repository given as `id` or `id@revision`."""
        file = _locate(source, token)
        saved = cls.from_content(file.read_bytes(), str(file))
        files = {}
        for name in SYSTEMS[saved.system].file_names:
            if Path(source).expanduser().exists():
                beside = file.with_name(name)
            else:  # from the same commit, whose hash names the folder in the Hub's cache
                beside = _download(f"{str(source).partition('@')[0]}@{file.parent.name}", name, token)
            if not beside.is_file():
                raise InputError(f"The classifier needs {beside}, which is not there. Copy its whole folder.")
            files[name] = beside.read_bytes()
        return replace(saved, files=files)


_FORMAT = Format(SavedClassifier, 4, _REMEDY)


def _text_hash(comment: Comment) -> str:
    return digest("".join(filter(str.isalnum, as_text(comment.text).casefold())))[:10]


def _signal(kind: str, settings: dict[str, Any], name: str, place: str) -> Signal:
    """Read a signal's settings from the file `name`, where they stand at `place`."""
    version = settings.get("version")
    if kind not in SIGNALS or version not in range(1, SIGNALS[kind].latest + 1):
        raise InputError(
            f"{name} needs version {version} of the signal {kind!r}, which this release does not know. "
            "Upgrade connectives, or add the signal to `SIGNALS`."
        )
    return check(SIGNALS[kind], settings, name, _REMEDY, place)


def _locate(source: str | Path, token: str | None) -> Path:
    path = Path(source).expanduser()
    if path.is_file():
        return path
    return _only_one_in(path) if path.is_dir() else _download(str(source), CLASSIFIER_FILE, token)


def _download(source: str, name: str, token: str | None) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError

    repository, _, revision = source.partition("@")
    try:
        return Path(hf_hub_download(repository, name, revision=revision or None, token=token))
    except (HfHubHTTPError, HFValidationError, OSError) as error:
        raise offline_error(f"The classifier {source!r}") or InputError(
            f"Found no classifier {source!r}: it is not a folder, and the Hub has no {name} for it "
            f"({type(error).__name__}). Check the spelling; for a private repository, run `hf auth login` "
            "or give `token=`."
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
