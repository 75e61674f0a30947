import pytest

from connectives import InputError
from connectives.harness.stance.codebook import Codebook, Example

BOOK = """\
instructions: Judge what the writer wants the council to do.
labels:
  support: Wants the ban, even with conditions.
  attack: Does not want it.
  off topic: Says nothing of the ban.
examples:
  - {text: "About time!", label: Support}
"""


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "book.yaml").write_text(text, encoding)
    return Codebook.read(tmp_path / "book.yaml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_and_a_dict_give_the_same_codebook(tmp_path, encoding):
    book = read(tmp_path, BOOK, encoding)
    assert (book.names, book.examples) == (("support", "attack", "off topic"), [Example("About time!", "support")])
    examples = [{"text": "About time!", "label": "support"}]
    assert book == Codebook.read({"labels": book.labels, "instructions": book.instructions, "examples": examples})


def test_names_stay_as_they_were_typed_and_stances_take_their_usual_order(tmp_path):
    assert read(tmp_path, "labels:\n  Yes: a\n  no: b\n  01: c\n  null: d\nexamples:").names == (
        "Yes",
        "no",
        "01",
        "null",
    )
    assert read(tmp_path, "labels:\n  none: a\n  favor: b\n  against: c").names == ("against", "favor", "none")


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("labels:", "lables:", 2, "Did you mean 'labels'"),
        ("  attack:", "  Support:", 4, "twice"),
        ("  attack:", "\tattack:", 4, "not YAML"),
        ("Does not want it.", "Says: no.", 4, "not YAML"),
        ("Does not want it.", '"Does not.', 7, "not YAML"),
        ('time!"', "time!", 7, "not YAML"),
        ("Does not want it.", "", 4, "empty"),
        ("Does not want it.", "[a, b]", 4, "one text"),
        ("label: Support", "label: suport", 7, "Did you mean 'support'"),
        (", label: Support", "", 7, "needs the key label"),
        ('"About time!"', "Yes, please", 7, "'please'"),
        ("  - {", "  {", 7, "list"),
        ("  attack: Does not want it.\n  off topic: Says nothing of the ban.\n", "", 3, "from 2 to 20"),
        (BOOK, "labels: [a, b]", 1, "NAME: DEFINITION"),
        (BOOK, "", 1, "needs the key labels"),
        ("Does not", "D\xe9j\xe0 not", 4, "UTF-8"),
    ],
)
def test_an_error_names_the_line(tmp_path, old, new, line, cause):
    with pytest.raises(InputError, match=f"book.yaml, line {line}: .*{cause}"):
        read(tmp_path, BOOK.replace(old, new), "latin-1")


def test_a_missing_file_and_a_faulty_dict_are_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot read the codebook"):
        Codebook.read(tmp_path / "none.yaml")
    with pytest.raises(InputError, match="The codebook: the definition of 'b' is empty"):
        Codebook.read({"labels": {"a": "A.", "b": None}})
