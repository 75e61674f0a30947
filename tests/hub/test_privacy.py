"""What leaves with a push. All items, answers and counts are model-written."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from huggingface_hub import HfApi

import connectives
from connectives import InputError, StanceClassifier
from connectives.dataset_scripts.corpora import CONFIGS, read_rows
from connectives.harness.hub import privacy
from connectives.harness.results import statistics
from connectives.harness.tasks.choice.metrics import ChoiceRow
from connectives.harness.tasks.so_but.metrics import SoButRow
from connectives.harness.tasks.stance.metrics import StanceRow
from tests.corpora.conftest import write_argmin
from tests.hub.runs import hub_model, result, save_run
from tests.models.server import chat, serving

MARKER = "zqxmarker"


class Lengths:
    """Its token counts differ between connectives, which puts them into a warning."""

    name = "maker/bert"

    def __init__(self, revision):
        self.revision = revision

    def score(self, texts, connectives):
        return [[-1 - len(left + right) * len(word) % 7 for word in connectives] for left, right in texts]

    def token_counts(self, texts, connectives):
        return [[len(word) for word in connectives]] * len(texts)


def marked(rows, **columns):
    """A table whose texts all have the marker. `{n}` is the row's number, and `{half}` that of its pair."""
    return pd.DataFrame(
        {
            name: [f"{cells} {MARKER}".format(n=n, half=n // 2) for n in range(rows)]
            if isinstance(cells, str)
            else cells
            for name, cells in columns.items()
        }
    )


STANCE = marked(40, id="r{n}", topic="t{half}", claim="Trees {half} are good", premise="Shade {n}", label=[0, 1] * 20)
SO_BUT = marked(
    8, id="r{n}", pair_id="p{half}", context="Rain {n}", arg1="Late {half}", arg2="We left", label=[0, 1] * 4
)
SO_BUT = SO_BUT.join(marked(8, reasoning="kind", domain="home", source="us", connective="thus"))
ANSWERS = [f"mail {MARKER}", f"{MARKER} so", f"{MARKER} a, limit=3", f"{MARKER} so"] * 3
CHOICE = marked(12, id="r{n}", masked="Rain {n}, [MASK] we left", genre="g{half}", group="g{half}", answer=ANSWERS)
COUNTS = CHOICE.drop(columns="answer").assign(**{f"count_{MARKER}": [3, 1] * 6, "count_but": [1, 2] * 6})
RUNS = {
    "stance": {"data": STANCE, "recipe": "zero-shot", "baseline": ["tfidf", "majority"]},
    "folds": {"data": STANCE, "recipe": "tfidf", "folds": 2},
    "trained": {"train": STANCE, "test": "sample", "recipe": "tfidf"},
    "so/but": {"data": SO_BUT, "so": f"{MARKER}ly"},
    "answers": {"data": CHOICE},
    "selected": {"data": CHOICE, "connectives": ANSWERS[:2]},
    "counts": {"data": COUNTS},
}


@pytest.fixture(autouse=True)
def few_samples(monkeypatch):
    monkeypatch.setattr(statistics, "INTERVAL_SAMPLES", 250)
    monkeypatch.setattr(statistics, "TEST_SAMPLES", 250)


@pytest.mark.parametrize("name", RUNS)
def test_no_text_of_a_cell_goes_up_without_push_rows(hub, cli, tmp_path, name):
    model = Lengths(hub_model(hub).partition("@")[2])
    results = connectives.run(model, **RUNS[name])
    for one in results:  # as a later version might add them
        one.warnings.append(MARKER)
        one.details["new"] = one.provenance["new"] = {MARKER: MARKER}
    run = results.save(tmp_path / "run")
    cli("push", "results", run, "ada/results", "--model-card-pr")
    assert not hub.ever_received(MARKER)

    copy = HfApi().snapshot_download("ada/results", repo_type="dataset", local_dir=tmp_path / "copy")
    assert [(one.shown, one.headline) for one in connectives.load_results(copy)] == [
        (one.shown, one.headline) for one in results
    ]
    if name in ("stance", "so/but", "counts"):
        cli("report", copy)

    cli("push", "results", run, "ada/results", "--push-rows")
    assert hub.ever_received(MARKER) == (name != "trained")


def test_a_classifier_takes_words_of_the_texts_along_only_on_request(hub, cli, tiny_model, tmp_path):
    recipe, words = connectives.run(tiny_model, data=STANCE, baseline="tfidf", output=tmp_path / "own")
    cli("push", "classifier", tmp_path / "own" / recipe.classifier, "ada/recipe")
    assert "--push-words" in cli("push", "classifier", tmp_path / "own" / words.classifier, "ada/words", status=1)
    with pytest.raises(InputError, match="push_words"):
        StanceClassifier.from_pretrained(tmp_path / "own" / words.classifier).push_to_hub("ada/words")
    assert not hub.ever_received(MARKER)

    cli("push", "classifier", tmp_path / "own" / words.classifier, "ada/words", "--push-words")
    assert hub.ever_received(MARKER)
    [public] = connectives.run(tiny_model, task="sample", recipe="tfidf", limit=20, output=tmp_path / "sample")
    cli("push", "classifier", tmp_path / "sample" / public.classifier, "ada/sample")


def state(hub):
    return {
        (name, ref, file): content
        for (_, name), repo in hub.repos.items()
        for ref in repo.refs
        for file, content in repo.files(ref).items()
        if file != ".gitattributes"
    }


@pytest.mark.parametrize("what", ["results", "classifier", "datasets", "metric"])
def test_a_dry_run_sends_nothing_and_shows_the_very_files_that_a_push_then_sends(hub, cli, tmp_path, what):
    if what == "results":
        cli("push", "results", save_run(tmp_path / "earlier", result(value=0.6)), "ada/results")
        arguments = [
            save_run(tmp_path / "run", result(hub_model(hub))),
            "ada/results",
            "--push-rows",
            "--model-card-pr",
        ]
    elif what == "classifier":
        arguments = [next((Path(__file__).parents[1] / "formats" / "1").rglob("classifier.json")), "stance", "--public"]
    elif what == "datasets":
        cli("build", "sample", "--output", tmp_path)
        arguments = [tmp_path / "masked_stance", "ada"]
    else:
        arguments = ["ada"]
    before, hub.requests = state(hub), []
    printed = cli("push", what, *arguments, "--dry-run")
    assert state(hub) == before and "Published" not in printed
    assert not any(body for _, body in hub.requests)
    assert ("new public model ada/stance" in printed) == (what == "classifier")

    folder = Path(re.search(r"these files in (.+)", printed)[1])
    copies = {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    assert len(copies) == len(re.findall(r"\([\d,]+ bytes\)", printed))
    description = copies.pop("maker/bert/description.md", None)
    cli("push", what, *arguments)
    sent = {key: content for key, content in state(hub).items() if content not in (before.get(key), b"{}")}
    assert copies == {f"{name}/{file}": content for (name, _, file), content in sent.items()}
    assert (description is not None) == (what == "results")
    assert "Nothing is new" in cli("push", what, *arguments, "--dry-run")


HOME = "zqxhome"
FURTHER = {"email": f"{HOME}{{half}}@example.org", f"{HOME} note": f"{HOME} {{n}}"}


@pytest.mark.parametrize("by", [None, "email", ["id", f"{HOME} note"]])
@pytest.mark.parametrize("name", ["stance", "folds", "so/but", "selected", "counts"])
def test_further_columns_never_go_up_whatever_the_options(hub, cli, tmp_path, name, by):
    table = RUNS[name]["data"]
    keywords = RUNS[name] | {"data": table.join(marked(len(table), **FURTHER)), "by": by}
    results = connectives.run(Lengths(hub_model(hub).partition("@")[2]), **keywords)
    for outcome in results.outcomes:  # as a later version might add them
        outcome.result.warnings.append(HOME)
        outcome.result.details["new"] = outcome.result.provenance["new"] = outcome.rows[0]["new"] = HOME
    run = results.save(tmp_path / "run")
    assert HOME in (run / "results.json").read_text()
    cli("push", "results", run, "ada/results", "--model-card-pr")
    assert not hub.ever_received(MARKER) and not hub.ever_received(HOME)
    printed = cli("push", "results", run, "ada/rows", "--push-rows", "--public", "--model-card-pr")
    assert hub.ever_received(MARKER) and not hub.ever_received(HOME)
    assert ("Left out the conditions" in printed) == (by is not None)


def conditions(hub, name):
    return [one["conditions"] for one in json.loads(hub.repos["dataset", name].text("results.json"))["results"]]


def test_conditions_go_up_with_the_rows_that_hold_their_values_and_for_public_corpora(hub, cli, tmp_path):
    model = Lengths("1")
    run = connectives.run(model, data=CHOICE, by="Genre").save(tmp_path / "own")
    cli("push", "results", run, "ada/own", "--push-rows")
    connectives.run(model, task="en", by="domain", limit=8, push_to_hub="ada/en")
    assert len(conditions(hub, "ada/own")[0]) == 6 and conditions(hub, "ada/en")[0]


@pytest.mark.parametrize("by", ["premise", "masked_plwc", ["topic", "id"], "topic"])
def test_a_restricted_corpus_gives_no_text_under_any_option(hub, tmp_path, by):
    given = {"task": "argmin", "source": write_argmin(tmp_path / "ukp", MARKER), "recipe": "zero-shot", "by": by}
    connectives.run(Lengths("1"), **given, push_to_hub="ada/results", push_rows=True)
    assert not hub.ever_received(MARKER)
    assert bool(conditions(hub, "ada/results")[0]) == (by == "topic")


@pytest.mark.parametrize(
    "disguise",
    [
        lambda rows: rows,
        lambda rows: rows.assign(claim=rows["claim"].str.upper().str.rstrip("."), id=range(len(rows))),
        lambda rows: rows.assign(claim="We should allow " + rows["topic"] + "."),
        lambda rows: rows.assign(claim="Tea is good.", id=range(len(rows)), premise=rows["premise"] + " #SemST"),
    ],
    ids=["as built", "other case and ids", "other claims", "tweets"],
)
def test_one_restricted_row_among_the_users_own_keeps_all_rows_at_home(hub, tmp_path, caplog, disguise):
    built = connectives.load_corpus("argmin", write_argmin(tmp_path / "ukp", HOME))["test"].to_pandas()
    table = pd.concat([disguise(built)[list(STANCE)][:1], STANCE])
    connectives.run(Lengths("1"), data=table, recipe="zero-shot", by="premise", push_to_hub="ada/own", push_rows=True)
    assert "1 of 41 look like" in caplog.text and not hub.ever_received(MARKER) and not hub.ever_received(HOME)


@pytest.mark.parametrize(
    "name", [name for name, one in CONFIGS.items() if not one.redistributable and "argmin" not in name]
)
def test_every_row_of_a_restricted_corpus_is_known_by_its_claim(corpora, name):
    rows = [row for split in read_rows(name, corpora)[0].values() for row in split]
    claims = [{"claim": row.get("claim") or row["target"]} for row in rows]
    assert privacy.restricted_rows(result(user_data=True), claims) == len(rows) > 0


def test_every_field_of_the_tasks_rows_was_decided_on():
    assert {*StanceRow.__annotations__, *SoButRow.__annotations__, *ChoiceRow.__annotations__} == privacy.ROW_FIELDS


def test_unknown_tokens_are_shown_beside_the_figure_also_on_the_users_data(hub, tiny_model):
    table = CHOICE.assign(
        masked=[f"雨 天 我 们 走 了 {'好 ' * n}[MASK] 他 们 来 了" for n in range(12)], answer=["so", "but"] * 6
    )
    connectives.run(tiny_model, data=table, language="en", push_to_hub="ada/results")
    repo = hub.repos["dataset", "ada/results"]
    assert "] † |" in repo.text()
    assert all(
        "12 of 12 rows are largely unknown tokens" in repo.text(file) for file in ("README.md", "leaderboard.jsonl")
    )


def push_everything(cli, run, *flags):
    cli("push", "results", run, "ada/results", "--model-card-pr", *flags)
    for number, one in enumerate(connectives.load_results(run)):
        cli("push", "classifier", run / one.classifier, f"ada/classifier{number}")


@pytest.mark.parametrize("recipe", ["mine.yaml", "tuned"])
def test_parents_and_paths_stay_at_home_with_a_recipe_file_or_an_adapter(
    hub, cli, tiny_model, tmp_path, monkeypatch, recipe
):
    monkeypatch.chdir(tmp_path)
    model = shutil.copytree(tiny_model, f"{HOME}/tiny")
    (file := tmp_path / HOME / "mine.yaml").write_text("{base: best, supporting: [so, because], opposing: [but]}")
    table = STANCE.assign(parent=f"As {HOME} said", premise=f"> {MARKER} wrote\n\n" + STANCE["premise"])
    given = {"recipe": "tuned", "epochs": 1} if recipe == "tuned" else {"recipe": file}
    connectives.run(model, data=table, name="step-100", by="parent", output=tmp_path / "run", **given)
    push_everything(cli, tmp_path / "run")
    assert not hub.ever_received(MARKER) and not hub.ever_received(HOME)
    push_everything(cli, tmp_path / "run", "--push-rows")
    assert hub.ever_received(MARKER) and not hub.ever_received(HOME)
    assert "| local:step-100 (" in hub.repos["dataset", "ada/results"].text()
    assert ("adapter_model.safetensors" in hub.repos["model", "ada/classifier0"].files()) == (recipe == "tuned")


@pytest.mark.parametrize("data", [{"data": STANCE}, {"task": "sample", "limit": 8}], ids=["own", "built in"])
def test_a_codebooks_examples_a_requests_text_and_a_servers_address_stay_at_home(hub, cli, tmp_path, data):
    codebook = {"labels": {"attack": "No.", "support": "Yes."}, "examples": [{"text": HOME, "label": "support"}]}
    request = {"reasoning_effort": "low", "user": HOME, "metadata": {"mail": f"{HOME}@example.org"}}
    with serving(lambda body: chat([("A", -0.5), ("B", -1.0)])) as server:
        hub.neighbours.append(server.server_address)
        asking = {"base_url": server.url, "recipe": "chat", "codebook": codebook, "request": request, "cache": False}
        connectives.run(f"/srv/{HOME}/chat.gguf", output=tmp_path / "run", **asking, **data)
    push_everything(cli, tmp_path / "run", "--push-rows")
    assert not hub.ever_received(HOME) and not hub.ever_received(server.url)
    assert "reasoning_effort=low" in hub.repos["dataset", "ada/results"].text("leaderboard.jsonl")
