"""The recipes of CONTRIBUTING.md, followed as they are written."""

import json

import pytest
import yaml

import connectives
from connectives.dataset_scripts.corpora import CONFIGS, scenarios
from connectives.harness.cli.main import main
from connectives.harness.results.result import Metric, Metrics
from connectives.harness.results.statistics import share
from connectives.harness.stance import recipes
from connectives.harness.stance.comments import Comment
from connectives.harness.tasks.base import GapJob, Task
from connectives.harness.tasks.corpus import Items
from connectives.harness.tasks.registry import TASKS
from connectives.languages import LANGUAGES, Language
from tests.pages import example
from tests.tables.samples import STANCE, save


def test_a_corpus(tiny_model, tmp_path, monkeypatch):
    module = {"__name__": __name__}
    exec(example("Add a corpus"), module)
    monkeypatch.setitem(CONFIGS, "debates", *module["Debates"].BUILDER_CONFIGS)
    splits = {"Topic A": "test", "Topic B": "validation"}
    rows = [
        dict(
            zip(STANCE[0], row, strict=True),
            id=str(number),
            label=int(row[3] == "support"),
            split=splits.get(row[0], "train"),
        )
        for number, row in enumerate(STANCE[1:])
    ]
    (tmp_path / "debates.json").write_text(json.dumps(rows))
    [result] = connectives.run(tiny_model, task="debates", source=tmp_path)
    assert (result.rows, result.details["train_rows"]) == (4, 12)
    assert main(["build", "debates", "--source", str(tmp_path), "--output", str(tmp_path / "built")]) == 0
    assert module["Debates"].CARD.text in (tmp_path / "built/masked_stance/README.md").read_text(encoding="utf-8")


def test_a_language(tiny_model, tmp_path, monkeypatch):
    (tmp_path / "fr.yaml").write_text(example("Add a language", "yaml"), encoding="utf-8")
    monkeypatch.setitem(LANGUAGES, "fr", Language.read(tmp_path / "fr.yaml"))
    denied = recipes.get_recipe("zero-shot", language="fr").templates[1]
    assert denied.fill(Comment("Il pleut.", "Elle sort.")) == ("Il est faux que il pleut ", " elle sort.")
    text = {
        "contexts": ["Zoe adore la pluie.", "Zoe craint la pluie."],
        "arg1": "Il pleut.",
        "arg2s": ["Elle sort.", "Elle reste."],
    }
    (tmp_path / "scenarios.yaml").write_text(
        yaml.safe_dump([{"id": "s1", "reasoning": "taste", "domain": "home", "fr": text}])
    )
    monkeypatch.setattr(scenarios, "SCENARIOS", tmp_path / "scenarios.yaml")

    class WithFrench(scenarios.Scenarios):
        BUILDER_CONFIGS = (scenarios.config("fr", "French"),)

    monkeypatch.setitem(CONFIGS, "fr", *WithFrench.BUILDER_CONFIGS)
    rows = connectives.load_corpus("fr")["test"]
    assert {(row["label"], row["connective"]) for row in rows} == {(1, "donc"), (0, "mais")}
    [result] = connectives.run(tiny_model, task="fr")
    assert (result.provenance["connectives"], result.variant) == (["donc", "mais", "quand", "en fait"], "")


def test_a_recipe(tiny_model, tmp_path, monkeypatch):
    [(name, keys)] = yaml.safe_load(example("Add a recipe", "yaml")).items()
    recipe = recipes.written_recipe(name, keys, "en")
    monkeypatch.setitem(recipes.RECIPES, recipe.name, recipe)
    command = ["run", "--model", tiny_model, "--task", "sample", "--limit", "20", "--output", str(tmp_path)]
    assert main([*command, "--recipe", recipe.name]) == 0
    assert [one["connective"] for one in connectives.load_results(tmp_path)[0].details["features"]] == [
        "because",
        "but",
    ]
    assert connectives.StanceClassifier.from_pretrained(tmp_path).predict([("Ban cars.", "They stink.")]).shape == (1,)


class Likelier(Task):
    """Is the word that an author wrote likelier than a rival?"""

    kind = title = "likelier"
    metrics = Metrics(wins=Metric("wins", "the written word is the likelier", leads=True))
    layouts = (("gap", "written", "rival"),)

    def read(self, table, reading, name, options):
        cells = enumerate(zip(*map(table.filled, table.layout), strict=True))
        return Items("en", {"test": [{"id": str(n), "masked": gap, "words": words} for n, (gap, *words) in cells]}, [])

    def job(self, corpus, options, loading):
        return LikelierJob(self, corpus, options)

    def statistics(self, rows):
        return {"wins": share([row["scores"][0] > row["scores"][1] for row in rows])}


class LikelierJob(GapJob):
    def evaluate(self, model):
        items = self.corpus.splits["test"]
        rows = [item | {"scores": model.score([item["masked"]], item["words"])[0].tolist()} for item in items]
        return self.assemble(model, rows, connectives=["so", "but"])


def test_a_task(tiny_model, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(TASKS, Likelier.kind, Likelier())
    rows = [
        [f"It rained {n} days, [MASK] we left.", *words] for n in range(6) for words in (("so", "but"), ("but", "so"))
    ]
    data = save(tmp_path / "gaps.csv", [["Gap", "written", "rival"], *rows])
    for name, dtype in (("one", "float32"), ("two", "bfloat16")):
        assert (
            main(
                ["run", "--model", tiny_model, "--data", str(data), "--dtype", dtype, "--output", str(tmp_path / name)]
            )
            == 0
        )
    [result] = connectives.load_results(tmp_path / "one")
    assert (result.kind, result.metrics["wins"].value) == ("likelier", pytest.approx(0.5))
    assert str(result.metrics["wins"]) in capsys.readouterr().out
    assert main(["compare", str(tmp_path / "one"), str(tmp_path / "two")]) == 0
    assert main(["report", str(tmp_path / "one")]) == 0
    assert "The written word is the likelier" in (tmp_path / "one/report/report.html").read_text(encoding="utf-8")
