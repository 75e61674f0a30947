"""Write a survey's folder: the manifest, and for each list a page and a table for survey platforms."""

import unicodedata
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import write_text
from connectives.dataset_scripts.masking import is_arabic
from connectives.harness.survey.design import duration
from connectives.harness.survey.manifest import GAP, MANIFEST, Question, Survey, read_manifest, write_manifest
from connectives.harness.survey.wording import load_wording
from connectives.harness.userdata.writing import write_table

PAGES = "pages"
PLATFORM = "platform"

_ENVIRONMENT = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


def write_survey(survey: Survey, folder: Path, instructions: str | None = None) -> None:
    """Write the folder. `instructions` replaces the page's opening paragraph, with a paragraph for each line."""
    _check_folder(survey, folder)
    # First, so that repeating an interrupted export recognises the folder as its own.
    write_manifest(survey, folder)
    wording = load_wording(survey.language)
    paragraphs = [line for line in (instructions or wording.page["instructions"]).splitlines() if line.strip()]
    for name, questions in survey.named_lists.items():
        page = _ENVIRONMENT.get_template("page.html.jinja").render(
            survey=survey.id,
            name=name,
            language=survey.language,
            direction=wording.direction,
            words=wording.page,
            instructions=paragraphs,
            minutes=duration(len(questions)),
            gap=GAP,
            questions=[_shown(survey, code, question) for code, question in questions.items()],
        )
        write_text(folder / PAGES / f"{name}.html", page)
        write_table(folder / PLATFORM / f"{name}.csv", _platform_columns(survey, questions))


def _check_folder(survey: Survey, folder: Path) -> None:
    if (folder / MANIFEST).exists():
        if (other := read_manifest(folder).id) != survey.id:
            raise InputError(
                f"{folder} holds another survey, {other}, whose answers cannot be read without it. "
                "Choose another `output=`."
            )
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists, and is not an empty folder. Choose another `output=`.")


def _shown(survey: Survey, code: str, question: Question) -> dict[str, object]:
    """All that a page learns of a question, so that its source cannot give the answer away."""
    first_letter = next(filter(str.isalpha, question.text), "a")
    right_to_left = is_arabic(question.text) or unicodedata.bidirectional(first_letter) == "R"
    return {
        "code": code,
        "direction": "rtl" if right_to_left else "ltr",
        "context": question.context,
        "before": question.before,
        "after": question.after,
        "options": [survey.connectives[relation] for relation in question.order],
    }


def _platform_columns(survey: Survey, questions: dict[str, Question]) -> dict[str, list[str]]:
    rows = questions.values()
    return {
        "question": list(questions),
        "text": [question.text for question in rows],
        **{
            f"option_{place + 1}": [survey.connectives[question.order[place]] for question in rows]
            for place in range(len(survey.connectives))
        },
        "context": [question.context for question in rows],
        "sentence": [question.sentence for question in rows],
    }
