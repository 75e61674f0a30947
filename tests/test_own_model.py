"""A model with nothing but `name` and `score` does every job."""

import numpy as np
import pandas as pd
import pytest

import connectives
from connectives import InputError, StanceClassifier
from connectives.harness.cli.main import main
from tests.pages import example

CHOICES = pd.DataFrame(
    {"masked": [f"It rained {'s' * n}, [MASK] we left." for n in range(12)], "answer": ["so", "but"] * 6}
)


class Keywords:
    """Expects an opposing word where exactly one side of the gap is negative."""

    name = "keywords"
    OPPOSING = (
        "but",
        "however",
        "although",
        "though",
        "yet",
        "nevertheless",
        "nonetheless",
        "still",
        "despite",
        "except",
    )

    def score(self, texts, connectives):
        assert all(isinstance(text, tuple) and len(text) == 2 for text in texts)
        clash = [("disagree" in left) != ("bad" in right) for left, right in texts]
        return [[-1.0 if (word.lower() in self.OPPOSING) == one else -3.0 for word in connectives] for one in clash]


def test_it_passes_all_three_tasks_and_figures_that_need_an_extra_are_left_out(tmp_path):
    results = connectives.run(
        Keywords(),
        task=["en", "sample"],
        data=CHOICES,
        recipe=["zero-shot", "best", "paper"],
        limit=24,
        output=tmp_path,
    )
    assert [result.kind for result in results] == ["choice", "preference", "stance", "stance", "stance"]
    assert {result.models[0] for result in results} == {"keywords"}
    assert results[0].metrics["accuracy"].value == results[1].metrics["preference_accuracy"].value == 0.5
    assert "top3_connective_share" not in results[1].metrics
    assert results[1].details["tokens"] == {}
    assert len(connectives.load_results(tmp_path).rows()) == 12 + 4 * 24
    assert main(["report", str(tmp_path)]) == 0


def test_it_labels_pairs_and_is_named_again_when_its_classifier_is_loaded(tmp_path):
    pairs = [("Ban cars.", "Cars are loud."), ("Ban cars.", "A ban is bad.")]
    StanceClassifier(Keywords(), "zero-shot").save_pretrained(tmp_path)
    assert StanceClassifier.from_pretrained(tmp_path, model=Keywords()).predict(pairs).tolist() == [1, 0]
    with pytest.raises(InputError, match="`model=`"):
        StanceClassifier.from_pretrained(tmp_path)


def test_one_that_wraps_a_scorer_gives_the_scorers_figures(tiny_model):
    scorer = connectives.Scorer.from_pretrained(tiny_model)

    class Wrapped:
        name, score = "wrapped", scorer.score

    ours, theirs = (
        connectives.run(model, task=["en", "sample"], recipe="zero-shot", limit=24) for model in (scorer, Wrapped())
    )
    for one, other in zip(ours, theirs, strict=True):
        assert other.metrics == {name: one.metrics[name] for name in other.metrics}


def test_its_extras_are_used():
    class Richer(Keywords):
        def top_words(self, texts):
            return [[("so", -1.0), ("rain", -2.0), ("sun", -3.0)] for _ in texts]

        def token_counts(self, texts, connectives):
            return [list(map(len, connectives)) for _ in texts]

    [result] = connectives.run(Richer(), task="en", limit=8)
    assert result.metrics["top3_connective_share"].value == pytest.approx(1 / 3)
    assert result.headline == "shift_accuracy"
    with pytest.raises(InputError, match="no vectors"):
        connectives.run(Richer(), task="sample", limit=20, vectors=True)


@pytest.mark.parametrize("answer", [lambda texts: [[0.0]] * len(texts), lambda texts: np.full((len(texts), 4), np.nan)])
def test_a_wrong_answer_is_refused(answer):
    model = Keywords()
    model.score = lambda texts, connectives: answer(texts)
    with pytest.raises(InputError, match="finite number for each"):
        connectives.run(model, task="en", limit=8)


def test_the_model_in_contributing_runs():
    module = {}
    exec(example("Add a model"), module)
    assert connectives.run(module["Echo"](), task="en", limit=8)[0].models == ["echo"]
