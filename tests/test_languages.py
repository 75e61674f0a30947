"""One notion of language: it is stated or detected once, and English wording goes to no other language unasked."""

import pandas as pd
import pytest

import connectives
from connectives import InputError
from connectives.harness.cli.main import main
from connectives.languages import LANGUAGES, Language, foreign_rows, identify
from tests.models.server import chat, serving
from tests.pages import example

GERMAN_PAIR = pd.DataFrame(
    [(f"Sie {verb} Regen.", "Es regnet.", "Sie geht.", label) for verb, label in [("mag", "so"), ("hasst", "but")]],
    columns=["context", "arg1", "arg2", "label"],
)
FRENCH_PAIR = GERMAN_PAIR.assign(
    context=["Elle adore la pluie.", "Elle déteste la pluie."],
    arg1="Il pleut beaucoup.",
    arg2="Elle sort de chez elle.",
)
GERMAN_STANCE = pd.DataFrame(
    [
        (f"Wir brauchen {topic}.", f"Das ist {verdict} für {whom}.", label)
        for topic in ("Busse", "Schulen", "Parks", "Radwege", "Brücken")
        for verdict, label in (("sehr gut", "pro"), ("leider schlecht", "con"))
        for whom in ("die Kinder", "unsere Stadt")
    ],
    columns=["claim", "premise", "label"],
)


class Model:
    name = "recorder"

    def __init__(self):
        self.words = set()

    def score(self, texts, connectives):
        self.words.update(connectives)
        return [[-1 - len(right + word) % 5 for word in connectives] for _, right in texts]


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (["Es regnet.", "Wir gehen.", "Nein danke"], "de"),
        (["lol", "Ban cars.", "Tom ran, Ann sat.", "omg", "Air is clean", "#yolo", "123"], "en"),
        (["Buses should 𝗻𝗲𝘃𝗲𝗿 𝗯𝗲 𝗳𝗿𝗲𝗲.", "Ｂｕｓｅｓ ｓｈｏｕｌｄ ｂｅ ｆｒｅｅ"], "en"),
        (["Ｄａｓ ｉｓｔ ｅｉｎｅ ｇｕｔｅ Ｉｄｅｅ"], "de"),
        (["این ایده خیلی خوبی است"], "fa"),
        (["الدنيا مطرت ومشينا بدري"], "arz"),
        ([], "en"),
    ],
)
def test_the_detector_reads_short_and_styled_texts(texts, language):
    assert (identify(texts), foreign_rows(texts, language)) == (language, {})


def test_so_but_in_another_language_takes_the_users_words_or_english_on_request():
    with pytest.raises(InputError, match=r"'de'.*`so=`"):
        connectives.run(Model(), data=GERMAN_PAIR)
    [result] = connectives.run(model := Model(), data=GERMAN_PAIR, so="also", but="aber")
    assert (result.details["language"], model.words, list(result.baselines)) == ("de", {"also", "aber"}, ["chance"])
    connectives.run(model := Model(), data=GERMAN_PAIR.assign(connective=["daher", "doch"]))
    assert model.words == {"daher", "doch"}
    connectives.run(model := Model(), data=GERMAN_PAIR, language="en")
    assert model.words == {"so", "but", "when", "in fact"}


def test_a_new_languages_file_serves_the_tables_in_it(tmp_path, monkeypatch):
    (tmp_path / "fr.yaml").write_text(example("Add a language", "yaml"), encoding="utf-8")
    monkeypatch.setitem(LANGUAGES, "fr", Language.read(tmp_path / "fr.yaml"))
    connectives.run(model := Model(), data=FRENCH_PAIR)
    assert model.words == {"donc", "mais", "quand", "en fait"}


def test_stance_in_another_language_takes_the_users_words_or_english_on_request():
    for options in ({}, {"recipe": "zero-shot"}, {"recipe": "plain"}, {"connectives": ["weil", "aber"]}):
        with pytest.raises(InputError, match=r"'de'.*no wording"):
            connectives.run(Model(), data=GERMAN_STANCE, **options)
    with pytest.raises(InputError, match="'de'"):
        connectives.StanceClassifier(Model()).fit(GERMAN_STANCE)
    connectives.run(model := Model(), data=GERMAN_STANCE, recipe="plain", connectives=["weil", "aber"])
    assert model.words == {"weil", "aber"}
    for tables in ({"data": GERMAN_STANCE}, {"test": GERMAN_STANCE}):
        connectives.run(model := Model(), **tables, recipe="zero-shot", language="en")
        assert "However" in model.words


def test_ask_puts_the_english_question_to_another_language_only_on_request(tmp_path, monkeypatch):
    choices = pd.DataFrame(
        {"masked": ["Es regnet, ___ wir bleiben.", "Es schneit, ___ wir gehen."], "answer": ["also", "aber"]}
    )
    with serving(lambda body: chat([("A", -0.1), ("B", -3.0)])) as server:
        asking = {"base_url": server.url, "method": "ask", "cache": False}
        for data in ({"data": GERMAN_PAIR, "so": "also", "but": "aber"}, {"data": choices}):
            with pytest.raises(InputError, match=r"'de'.*no question"):
                connectives.run("m", **data, **asking)
        assert not [body for *_, body in server.requests if body and "regnet" in str(body)]
        for data in ({"data": choices}, {"test": GERMAN_STANCE, "recipe": "zero-shot"}):
            connectives.run("m", **data, language="en", **asking)
            assert server.requests[-1][2]["messages"][0]["content"].startswith("Which option")

        [english] = connectives.run("m", task="en", limit=2, **asking)
        (tmp_path / "fr.yaml").write_text(
            example("Add a language", "yaml") + 'question: "Lequel ? {text} {options}"', "utf-8"
        )
        monkeypatch.setitem(LANGUAGES, "fr", Language.read(tmp_path / "fr.yaml"))
        [french] = connectives.run("m", data=FRENCH_PAIR, **asking)
        assert server.requests[-1][2]["messages"][0]["content"].startswith("Lequel ?")
        assert connectives.run("m", task="en", limit=2, **asking)[0].signature == english.signature
        assert french.provenance["prompt"] != english.provenance["prompt"]


def test_a_built_in_task_has_its_own_language():
    with pytest.raises(InputError, match="`language=` is for your own tables"):
        connectives.run(Model(), task="en", language="de")


def test_score_needs_the_connectives_of_another_language(capsys):
    for arguments in (["Es regnete, [MASK] wir gingen."], ["It rained, [MASK] we left.", "--language", "de"]):
        assert main(["score", *arguments]) == 1
        assert "'de', for which there are no built-in connectives" in capsys.readouterr().err


def test_a_survey_in_another_language_gets_no_english_options_or_distractors(tmp_path, capsys):
    GERMAN_PAIR.to_csv(items := tmp_path / "items.csv", index=False)
    (own := tmp_path / "own.csv").write_text(
        "context,arg1,arg2,relation\nEs war Mittag.,Ich las.,Er kam.,temporal\n"
        "Er schwamm.,Es war kalt.,Es war eisig.,expansion\n"
    )
    export = ["survey", "export", "--data", str(items), "--output"]
    words = ["--so", "also", "--but", "aber", "--when", "als", "--in-fact", "ja"]
    for flags, lacking in (([], "connectives"), (words, "distractors")):
        assert main([*export, str(tmp_path / "de"), *flags]) == 1
        assert f"{lacking}. Give" in capsys.readouterr().err
    assert main([*export, str(tmp_path / "de"), *words, "--distractors", str(own)]) == 0
    assert main([*export, str(tmp_path / "en"), "--language", "en"]) == 0


def test_a_column_masked_in_stance_data_is_refused_unless_it_is_ignored_on_request():
    table = GERMAN_STANCE.assign(masked="Ja, [MASK] nein.")
    with pytest.raises(InputError, match="has a column masked"):
        connectives.run(Model(), data=table, recipe="majority")
    assert connectives.run(Model(), data=table, recipe="majority", column={"masked": ""})[0].kind == "stance"
