import numpy as np
import pytest

from connectives.harness.cli.main import main
from connectives.harness.results.store import results_json
from connectives.harness.tasks.so_but.view import layers
from tests.report.runs import feature, guesses, preference, stance


def texts(axes):
    return {text.get_text(): text.get_position() for text in axes.texts}


def test_the_most_confident_stance_errors_come_first(report):
    rows = report(stance()).rows("ibmcs--small-paper--errors")
    assert [(row[0], row[3], row[-1]) for row in rows[1:]] == [
        ("r2", "attack", "0.970"),
        ("r3", "support", "0.200"),
        ("r4", "attack", "0.600"),
    ]


def test_the_confusion_matrix_has_true_labels_down_and_predictions_across(report, figures):
    made = report(stance(details={"confusion": [[10, 30], [5, 55]]}))
    axes = figures["ibmcs--small-paper--confusion"].axes[0]
    assert (texts(axes)["30"], texts(axes)["5"]) == ((1, 0), (0, 1))
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("predicted", "true")
    assert "Right: 10 of 40 attack rows and 55 of 60 support rows" in made.page


def test_features_are_drawn_from_the_most_important_down(report, figures):
    report(stance())
    axes = figures["ibmcs--small-paper--importance"].axes[0]
    assert list(texts(axes)) == ["but", "because"]
    assert [bar.get_width() for bar in axes.patches] == [0.7, 0.3]


def test_correlations_have_a_column_for_each_model_and_stand_beside_the_papers(report, figures):
    large, small = stance("FacebookAI/roberta-large", 0.8), stance("org/small")
    features = [*large[0].details["features"], *small[0].details["features"], feature("org/third", "but", 0.1, -0.25)]
    joined = stance(models=["FacebookAI/roberta-large", "org/small", "org/third"], details={"features": features})
    assert report(large, small, joined).rows("ibmcs--correlations-paper") == [
        ["connective", "roberta-large", "small", "third", "roberta-large, published"],
        ["but", "−0.50", "−0.50", "−0.25", "−0.54"],
        ["because", "0.12°", "0.12°", "–", "0.17"],
    ]
    axes = figures["ibmcs--correlations-paper"].axes[0]
    assert axes.collections[0].get_array().tolist() == [[-0.5, -0.5, -0.25, -0.54], [0.12, 0.12, None, 0.17]]


def test_a_connective_read_in_two_templates_keeps_both_correlations(report):
    features = [feature("m", "but", 0.5, -0.4, "first"), feature("m", "but", 0.5, -0.1, "second")]
    rows = report(stance("m", details={"features": features})).rows("ibmcs--correlations-paper")
    assert rows == [["connective", "m, first", "m, second"], ["but", "−0.40", "−0.10"]]


def test_a_classifier_that_learnt_nothing_is_reported_as_such(report):
    page = report(stance("m", details={"features": [feature("m", "but", 0.0, None)]})).page
    assert "used none of its features" in page
    assert "record no correlations" in page


def test_the_share_of_the_vectors_is_stated(report):
    made = report(stance("m", variant="vectors", details={"features": [feature("m", "but", 0.4, -0.3)]}))
    assert "vectors carry 60%" in made.page


def test_a_mean_over_random_sets_is_not_said_to_have_lost_its_rows(tmp_path, figures, capsys):
    result, _ = stance(variant="set=random", details={"draws": [["but"], ["so"]]})
    (tmp_path / "results.json").write_text(results_json([result]))
    assert main(["report", str(tmp_path)]) == 0
    assert "rows file" not in capsys.readouterr().err + (tmp_path / "report" / "report.html").read_text()


def test_a_pair_that_does_not_shift_is_an_error(report, figures):
    made = report(preference())
    assert [(row[0], row[-1]) for row in made.rows("en--small--pair-errors")[1:]] == [("p1", "−2.00"), ("p2", "+0.00")]
    bars, dots = figures["en--small--shifts"].axes
    assert list(texts(bars)) == ["2 the right way", "2 wrong or tied"]
    assert dots.collections[-1].get_offsets().tolist() == [[-1, 2], [0.5, -1.5], [1, 1], [2.5, 3]]


@pytest.mark.parametrize(
    ("biased", "worst"), [(False, ["p3-but", "p1-so", "p2-but", "p1-but"]), (True, ["p1-so", "p2-so", "p0-so"])]
)
def test_item_errors_are_calibrated_where_token_counts_differ(report, biased, worst):
    assert [row[0] for row in report(preference(biased=biased)).rows("en--small--item-errors")[1:]] == worst


def test_the_top_3_bars_keep_all_probability_and_a_short_legend_for_240_pairs():
    pairs = [({"top3": guesses("so", f"w{n}", "and")}, {"top3": guesses("but", "so", f"v{n}")}) for n in range(240)]
    stack = layers(pairs, ("so", "but"))
    assert [layer.label for layer in stack] == ["so", "but", "and", "w0", "w1", "w2", "477 more"]
    assert [layer.is_connective for layer in stack] == [True] * 3 + [False] * 4
    assert stack[0].heights[:, 0].tolist() == [0.5, 0.2]
    assert sum(layer.heights for layer in stack) == pytest.approx(np.full((2, 240), 0.8))


def test_argmin_is_quoted_only_on_request_and_then_with_its_terms(report):
    made = report(stance(task="argmin"))
    assert "Trams are quiet" not in made.page and not list(made.folder.glob("tables/*errors*"))
    report(stance(task="argmin"), quote=True)
    for text in (made.page, made.file("argmin--small-paper--errors.tex")):
        assert "Trams are quiet" in text and "may not be made public" in text
