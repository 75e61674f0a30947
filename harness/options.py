"""Options, each declared once. A command's flags and a function's keywords both derive from these declarations."""

import inspect
import textwrap
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import Field, dataclass, field, fields
from functools import wraps
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, cast

from connectives.errors import InputError, unknown_name

F = TypeVar("F", bound=Callable[..., Any])

LARGEST = 2**31 - 1


class Option(NamedTuple):
    """What is known of an option besides its name, type and default."""

    help: str
    metavar: str | None
    choices: Collection[str]
    least: int | None


def option(
    default: Any, help: str, *, metavar: str | None = None, choices: Collection[str] = (), least: int | None = None
) -> Any:
    """Declare a field of an `Options` dataclass.

    Args:
        default: Its value when the user gives none.
        help: What it does, for `--help` and `help()`. Name other options as `limit=`, as messages do.
        metavar: What stands for its value in `--help`.
        choices: The values that it may have, if they are few.
        least: Makes it a whole number of at least this.
    """
    return field(default=default, metadata={"option": Option(help, metavar, choices, least)})


@dataclass(frozen=True, kw_only=True)
class Options:
    """Options that belong together. A switch that is on by default, such as `cache`, also answers to `no_cache`."""

    title: ClassVar[str] = "options"
    """Their heading in `--help`."""

    def __post_init__(self) -> None:
        for one in fields(self):
            value, about = getattr(self, one.name), one.metadata["option"]
            if value is None and one.default is None:
                continue
            if about.least is not None:
                if not isinstance(value, Integral) or not about.least <= int(value) <= LARGEST:
                    raise InputError(
                        f"`{one.name}=` is {value!r}. Give a whole number from {about.least} to {LARGEST}."
                    )
                object.__setattr__(self, one.name, int(value))  # JSON takes no numpy integer
            for choice in one_or_more(value) if about.choices else ():
                if choice not in about.choices:
                    raise unknown_name(one.name.replace("_", " "), str(choice), about.choices)

    @classmethod
    def pick(cls, keywords: Mapping[str, Any]) -> Self:
        """Make them from those of the keywords that are theirs."""
        own = {one.name: keywords[one.name] for one in fields(cls) if one.name in keywords}
        return cls(**own | {one.name: False for one in fields(cls) if keywords.get(f"no_{one.name}")})

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = {one: getattr(self, one.name) for one in fields(self)}
        return {one.name: value for one, value in values.items() if not _is_default(value, one.default)}


class Secret(str):
    """Text that is not shown with the object that holds it, since a notebook or a log keeps what it shows."""

    def __repr__(self) -> str:
        return "'***'"


@dataclass(frozen=True, kw_only=True)
class TokenOption(Options):
    """The base of all options whose code may reach the Hub."""

    title = "access to the Hub"

    token: str | None = option(
        None, "A Hugging Face token. By default HF_TOKEN, or the token from `hf auth login`. It is never saved."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.token, str):
            # The HTTP client's own error would print the token.
            if not (self.token.isascii() and self.token.isprintable()) or " " in self.token:
                raise InputError("The Hugging Face token holds a space or another stray character. Copy it again.")
            object.__setattr__(self, "token", Secret(self.token))


def _is_default(value: Any, default: Any) -> bool:
    return value is default or (isinstance(value, str | int) and value == default)


def declared(groups: Iterable[type[Options]]) -> dict[str, Field[Any]]:
    """The groups' options by name. One that several groups inherit stands once."""
    return {one.name: one for group in groups for one in fields(group)}


def takes(*groups: type[Options], without: Collection[str] = ()) -> Callable[[F], F]:
    """List the groups' options in the signature and docstring of a function with `**keywords`, and refuse any other."""
    options = {name: one for name, one in declared(groups).items() if name not in without}

    def decorate(function: F) -> F:
        signature = inspect.signature(function)
        own = [one for one in signature.parameters.values() if one.kind is not one.VAR_KEYWORD]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=one.default, annotation=one.type)
            for name, one in options.items()
        ]
        known = [one.name for one in own + added] + [f"no_{name}" for name in options if options[name].default is True]

        @wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            if unknown := [name for name in keywords if name not in known]:
                raise TypeError(str(unknown_name("keyword", unknown[0], known)))
            return function(*arguments, **keywords)

        lines = [
            textwrap.fill(
                f"{name}: {one.metadata['option'].help}", 100, initial_indent=" " * 4, subsequent_indent=" " * 8
            )
            for name, one in options.items()
        ]
        checked.__doc__ = "\n".join([inspect.getdoc(function) or "", *lines])
        checked.__signature__ = signature.replace(parameters=own + added)  # type: ignore[attr-defined]
        return cast(F, checked)

    return decorate


def one_or_more(value: Any) -> list[Any]:
    """The values of an option that takes one, a list or None."""
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
