"""Read and check a recipe that a user has written, as a YAML file or as a dict."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, StringConstraints, ValidationError

from connectives.errors import InputError, unknown_name
from connectives.languages import has_stance_wording, language_named
from connectives.text import MASK
from ..models.options import DTYPES
from .boosting import with_parameters
from .recipes import BUILT_IN, INSIDE, SETS, STEPS, Recipe, names_connectives, with_base, written_recipe

Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Name = Annotated[str, StringConstraints(pattern=r"^\w[\w .-]{0,39}$")]
Steps = list[Literal[(*STEPS, INSIDE)]]  # type: ignore[valid-type]


class _Keys(BaseModel):
    """A key that is left out gets its default from `written_recipe`, and not from here."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class TemplateKeys(_Keys):
    text: str
    name: Name | None = None
    sign: Literal[-1, 0, 1] | None = None
    opens_sentence: bool | None = None
    target_text: str | None = None
    claim: Steps | None = None
    premise: Steps | None = None
    target: Steps | None = None
    connectives: list[Word] | None = Field(None, min_length=1)


class RecipeKeys(_Keys):
    name: Name | None = None
    base: Literal[(*BUILT_IN,)] | None = None  # type: ignore[valid-type]
    language: str | None = None
    templates: list[TemplateKeys] | None = Field(None, min_length=1)
    supporting: list[Word] | None = Field(None, min_length=1)
    opposing: list[Word] | None = Field(None, min_length=1)
    connectives: list[Word] | str | None = None
    openers: list[Word] | bool | None = None
    short_list: list[Word] | None = None
    classifier: dict[str, Any] | None = None
    linear: list[PositiveFloat] | None = None
    centred: bool | None = None
    one_order: bool | None = None
    masked_only: bool | None = None
    any_language: bool | None = None
    verbatim: bool | None = None
    bare_entries: bool | None = None
    selects_on_validation: bool | None = None
    claim_steps: dict[str, Steps] | None = None
    dtype: Literal[DTYPES] | None = None  # type: ignore[valid-type]


class _Loader(yaml.SafeLoader):
    """Reads Yes and No as the words that they are, and refuses a key that stands twice."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        if twice := [key for place, (key, _) in enumerate(node.value) if key.value in keys[:place]]:
            raise yaml.MarkedYAMLError(problem=f"{twice[0].value} stands twice", problem_mark=twice[0].start_mark)
        return super().construct_mapping(node, deep)


_Loader.add_constructor(
    "tag:yaml.org,2002:bool", lambda _, node: {"true": True, "false": False}.get(node.value.lower(), node.value)
)


def read_recipe(source: str | Path | Mapping[str, Any], language: str) -> Recipe:
    """Make a user's recipe for texts in a language. Every fault is found before a model is loaded.

    >>> recipe = read_recipe({"supporting": ["indeed"], "opposing": ["but"]}, "en")
    >>> recipe.connectives, recipe.trains
    (['Indeed', 'But'], False)
    """
    try:
        if isinstance(source, Mapping):
            return _made(_checked(source), "own", language)
        file = Path(source).expanduser()
        name = re.sub(r"[^\w .-]", "_", file.name if file.stem in BUILT_IN else file.stem).lstrip(" .-")[:40]
        return _made(_checked(_load(file)), name or "own", language)
    except InputError as error:
        raise InputError(f"The recipe{'' if isinstance(source, Mapping) else f' {source}'}: {error}") from None


def _load(file: Path) -> Any:
    try:
        return yaml.load(file.read_bytes(), _Loader)
    except OSError as error:
        raise InputError(f"{error.strerror}. Check `recipe=`.") from None
    except yaml.MarkedYAMLError as error:
        raise InputError(
            f"Line {error.problem_mark.line + 1 if error.problem_mark else 1} is not valid YAML ({error.problem}). "
            "Indent with spaces, give each key once, and put quotes around a template's text."
        ) from None
    except yaml.YAMLError:
        raise InputError("It is not plain text. Save it as YAML in UTF-8.") from None


def _checked(content: Any) -> dict[str, Any]:
    """Give the keys that the user wrote, as plain lists, dicts, text and numbers."""
    if not isinstance(content, Mapping) or not content:
        raise InputError("It has no keys. Write some, such as templates, supporting and opposing.")
    if "classifier" in content and content["classifier"] is None:
        raise InputError("classifier is empty. Write {} for LightGBM's defaults, or leave the key out.")
    try:
        return RecipeKeys.model_validate(content).model_dump(exclude_none=True)
    except ValidationError as error:
        faults = error.errors()
    # A misspelt key also makes the right one missing.
    fault = next((one for one in faults if one["type"] == "extra_forbidden"), faults[0])
    path = [part for part in fault["loc"] if "[" not in str(part)]  # without the names of a union's members
    if fault["type"] == "extra_forbidden":
        raise unknown_name("key", str(path[-1]), (TemplateKeys if path[1:] else RecipeKeys).model_fields)
    place = ", ".join(f"number {part + 1}" if isinstance(part, int) else part for part in path)
    if fault["type"] == "missing":
        raise InputError(f"{place} is missing. Add it.")
    wanted = f'Write it as {{text: "{{claim}} {MASK} {{premise}}"}}' if fault["type"] == "model_type" else fault["msg"]
    raise InputError(f"{place} is {fault['input']!r:.80}. {wanted.replace('Input should', 'It should')}.")


def _made(own: dict[str, Any], name: str, language: str) -> Recipe:
    if (name := own.get("name", name)) in BUILT_IN:
        raise InputError(f"{name} is a built-in recipe. Choose another name. To start from it, write base: {name}.")
    if isinstance(own.get("connectives"), str) and own["connectives"] not in SETS:
        raise InputError(f"{unknown_name('connective set', own['connectives'], SETS)} Put your own in a list.")
    content = with_base(own)
    is_english = isinstance(content.get("connectives"), str)  # as the paper's sets are
    language = language_named(own.get("language", "en" if is_english else language))
    if (
        "language" in own
        and not has_stance_wording(language)
        and not (names_connectives(own) and "templates" in content)
    ):
        raise InputError(f"The language {language!r} has no wording to start from. Give templates and connectives.")
    for template in content.get("templates", ()):
        _check_texts(template)
    recipe = written_recipe(name, content, language)
    _check_whole(recipe, content)
    if "classifier" in own:
        inherited = BUILT_IN.get(own.get("base", ""), {}).get("classifier", {})
        recipe = with_parameters(replace(recipe, lightgbm=inherited), own["classifier"])
        own = own | {"classifier": {key: recipe.lightgbm[key] for key in own["classifier"]}}
    return replace(recipe, written=own | {"name": name})


def _check_texts(template: Mapping[str, Any]) -> None:
    for text in (template[key] for key in ("text", "target_text") if key in template):
        if text.count(MASK) != 1 or set(re.findall(r"\{\s*\w*\s*\}", text)) != {"{claim}", "{premise}"}:
            raise InputError(f"The text {text!r} needs {{claim}}, {{premise}}, one {MASK}, and no other placeholder.")


def _check_whole(recipe: Recipe, content: Mapping[str, Any]) -> None:
    """Refuse keys that contradict each other, or that would be ignored."""
    supporting, opposing = ({word.lower() for word in side} for side in (recipe.supporting, recipe.opposing))
    scored = [{word.lower() for word in one.connectives} for one in recipe.templates]
    further = content.get("connectives", ())
    named = {*supporting, *opposing, *map(str.lower, SETS[further] if isinstance(further, str) else further)}
    has_contrast = recipe.centred and any(
        one.sign and words & supporting and words & opposing
        for one, words in zip(recipe.templates, scored, strict=True)
    )
    idle = [key for key in ("connectives", "openers", "linear") if content.get(key) and not recipe.trains]
    faults = {
        "It has one side alone. Give both supporting and opposing.": bool(supporting) != bool(opposing),
        f"{min(supporting & opposing, default='')!r} is on both sides. Keep it on one.": supporting & opposing,
        "Two templates have the same name. Rename one.": len({one.name for one in recipe.templates}) < len(scored),
        f"No template scores {min(named.difference(*scored), default='')!r}. Leave it out, or give it a template "
        "(with one_order, in the order that the paper reads it in).": named.difference(*scored),
        "Only a classifier uses connectives, openers and linear. Add classifier: {}, or leave them out.": idle,
        "Without a classifier, the contrast decides. That needs supporting and opposing, a template with both "
        "whose sign is 1 or -1, and centred features.": not (recipe.trains or has_contrast),
        "Centred features need two connectives in each template. Add one, or write centred: false.": (
            recipe.centred and min(map(len, scored)) < 2
        ),
    }
    if fault := next((text for text, applies in faults.items() if applies), None):
        raise InputError(fault)
