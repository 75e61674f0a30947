"""Every JSON file that we store: one writer, and one reader that checks it against its type."""

import codecs
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from connectives.dataset_scripts.errors import InputError

T = TypeVar("T")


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
        """`name` is what errors call the file, where its path would say nothing."""
        content, name = file.read_bytes(), name or str(file)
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


def check(kind: type, value: Any, name: str, remedy: str, within: str) -> None:
    """For a part of a file whose type depends on the rest."""
    parse(kind, json.dumps(value).encode(), name, remedy, within)


def damaged(name: str, field: str, fault: str, remedy: str) -> InputError:
    return InputError(f"{name} is damaged{f' at {field}' if field else ''}: {fault.rstrip('.')}. {remedy}")


@cache
def _model(kind: Any) -> Any:
    from pydantic import ConfigDict, RootModel

    class Finite(RootModel):  # type: ignore[type-arg]
        model_config = ConfigDict(allow_inf_nan=False)
        root: kind

    return Finite
