"""Files of our own: where the cache is, writing that a kill never leaves half done, and stored JSON with its format."""

import codecs
import glob
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar, cast

import yaml

from .errors import InputError

T = TypeVar("T")


def cache_root() -> Path:
    """`CONNECTIVES_CACHE`, or else our place in the Hugging Face cache's assets folder. It may not exist yet."""
    if folder := os.environ.get("CONNECTIVES_CACHE"):
        return Path(folder).expanduser()
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE) / "connectives"


def digest(value: object) -> str:
    """Twelve hexadecimal digits that identify a value made of lists, dicts, text and numbers."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:12]


@contextmanager
def naming(path: str | Path, stand_in: str = "") -> Iterator[None]:
    """Make an `OSError` name `path`, where it names no file (a full disk) or one that begins with `stand_in`."""
    try:
        yield
    except OSError as error:
        if error.filename is not None and not (stand_in and str(error.filename).startswith(stand_in)):
            raise
        if error.errno is None:
            raise OSError(f"Cannot write {path}: {error}") from error
        raise OSError(error.errno, os.strerror(error.errno), str(path)) from error


@contextmanager
def atomic_path(path: str | Path, overwrite: bool = True) -> Iterator[Path]:
    """Yield a temporary path with the suffix of `path`, and move it into place on success.

    A file that is replaced keeps its permissions, its group and the symbolic links to it. Without `overwrite`, a file
    that is there by then raises `FileExistsError`.
    """
    target = Path(path).resolve()
    with naming(path, str(_unfinished(target))):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=_unfinished(target).name, dir=target.parent) as private:
            yield (temporary := Path(private, f"part{Path(path).suffix}"))
            with temporary.open("r+b") as written:
                os.fsync(written.fileno())
            if not overwrite:
                target.touch(exist_ok=False)  # Of two writers at once, only one can create it.
            if target.exists():
                with suppress(PermissionError, AttributeError):  # We are not in that group, or on Windows.
                    os.chown(temporary, -1, target.stat().st_gid)
                shutil.copymode(target, temporary)
            temporary.replace(target)


def _unfinished(target: Path) -> Path:
    """How the folder begins in which a file is written. It is not hidden, since a kill would leave it behind."""
    return target.with_name(f"{target.name[:50]}.unfinished-")


def remove_unfinished(path: Path) -> None:
    """Delete what a kill left behind while `path` was written. Nobody else may be writing it now."""
    start = _unfinished(path.resolve())
    for folder in start.parent.glob(f"{glob.escape(start.name)}*"):
        shutil.rmtree(folder, ignore_errors=True)


def read_yaml(file: Path) -> Any:
    """Read one of the package's data files, with the parser in C where PyYAML was built with it."""
    return yaml.load(file.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def write_bytes(path: str | Path, content: bytes) -> None:
    with atomic_path(path) as temporary:
        temporary.write_bytes(content)


def write_text(path: str | Path, text: str) -> None:
    write_bytes(path, text.encode())


@dataclass(frozen=True)
class Format(Generic[T]):
    """A kind of file: a JSON object with the fields of `type`, and its version under `format`."""

    type: type[T]
    version: int
    """The one that is written. Every earlier one is read."""
    remedy: str
    """What to do about a damaged file."""

    def dump(self, content: Mapping[str, Any], **layout: Any) -> bytes:
        stored = {"format": self.version, **content}
        return (json.dumps(stored, ensure_ascii=False, allow_nan=False, **{"indent": 1, **layout}) + "\n").encode()

    def read(self, file: Path, name: str | None = None) -> T:
        """Read and check a file. `name` is what errors call it, where its path would say nothing."""
        return self.load(file.read_bytes(), name or str(file))

    def load(self, content: bytes, name: str) -> T:
        if (version := parse(_Versioned, content, name, self.remedy).format) > self.version:
            raise InputError(
                f"{name} has format {version}, and this version reads up to {self.version}. Upgrade connectives."
            )
        if version < 1:
            raise damaged(name, "format", f"there is no format {version}", self.remedy)
        return parse(self.type, content, name, self.remedy)


@dataclass(frozen=True)
class _Versioned:
    format: int


def parse(kind: type[T], content: bytes, name: str, remedy: str, within: str = "") -> T:
    """JSON as a `kind`. No value is converted, so "0.5" is no number. `within` is its place in the file."""
    from pydantic import ValidationError

    model = _model(cast(Any, kind))
    try:
        parsed: T = model.model_validate_json(content.removeprefix(codecs.BOM_UTF8), strict=True).root
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(filter(None, [within, *map(str, first["loc"])]))
        raise damaged(name, field, first["msg"].removeprefix("Value error, "), remedy) from None
    return parsed


class Checked(NamedTuple):
    """A rule on a stored value, for `Annotated`. `parse` reports the `fault` of one for which it does not hold."""

    holds: Callable[[Any], bool]
    fault: str

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        def checked(value: Any) -> Any:
            if not self.holds(value):
                raise ValueError(self.fault)
            return value

        return core_schema.no_info_after_validator_function(checked, handler(source))


def check(kind: type[T], value: Any, name: str, remedy: str, within: str) -> T:
    """`parse`, for a part of a file whose type depends on the rest."""
    return parse(kind, json.dumps(value).encode(), name, remedy, within)


def damaged(name: str, field: str, fault: str, remedy: str) -> InputError:
    return InputError(f"{name} is damaged{f' at {field}' if field else ''}: {fault.rstrip('.')}. {remedy}")


@cache
def _model(kind: Any) -> Any:
    from pydantic import ConfigDict, RootModel

    class Finite(RootModel):  # type: ignore[type-arg]
        model_config = ConfigDict(allow_inf_nan=False)
        root: kind

    return Finite
