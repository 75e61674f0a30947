import pytest

from connectives.harness.report.groups import load_groups
from tests.report.runs import around, preference, save, stance


def test_results_are_ranked_with_intervals_beside_baselines_and_published_figures(report, figures):
    made = report(stance("org/weak", 0.6), stance("org/strong", 0.8), stance("org/twin", 0.6))
    rows = made.rows("ibmcs--leaderboard")
    assert [row[:3] for row in rows[1:4]] == [
        ["1", "strong, paper", r"**0.800** [0.750, 0.840]"],
        ["2", "weak, paper", "0.600 [0.550, 0.640]"],
        ["2", "twin, paper", "0.600 [0.550, 0.640]"],
    ]
    assert ["", "majority", "0.364", "0.571"] in rows
    assert ["", "RoBERTa-large, 24 connectives (Stodden et al. 2023)", "0.763", "–"] in rows
    assert ["", "MoLe, fine-tuned (2021)", "0.794", "–"] in rows
    intervals, points = figures["ibmcs--leaderboard"].axes[0].collections
    assert points.get_offsets().tolist() == [[0.8, 0], [0.6, 1], [0.6, 2]]
    assert intervals.get_segments()[0][:, 0] == pytest.approx([0.75, 0.84])


@pytest.mark.parametrize(
    "change", [{"user_data": True}, {"variant": "vectors, limit=200"}, {"variant": "train_limit=50"}]
)
def test_published_figures_are_not_shown_beside_other_test_rows(report, change):
    page = report(stance("FacebookAI/roberta-large", **change)).page
    assert "0.763" not in page
    assert "MoLe" not in page
    assert "roberta-large, published" not in page


@pytest.mark.parametrize("change", [{"data": "ibmcs@99998888"}, {"variant": "limit=7"}])
def test_results_on_different_data_are_not_ranked_together(tmp_path, change):
    groups = load_groups([save(tmp_path, stance("org/a", 0.6), stance("org/b", 0.9, **change))])
    assert [[group.rank(entry) for entry in group.entries] for group in groups] == [[1], [1]]
    assert len({group.title for group in groups}) == len({group.name for group in groups}) == 2
    assert all(group.has_namesake for group in groups)


def test_samples_drawn_with_other_seeds_are_ranked_apart_but_a_smaller_training_set_is_not(tmp_path):
    samples = [stance(seed=seed, variant="limit=7, train_limit=5") for seed in (0, 1)]
    groups = load_groups([save(tmp_path, *samples, stance(), stance(seed=1, variant="train_limit=5"))])
    assert {group.title: [entry.label for entry in group.entries] for group in groups} == {
        "ibmcs": ["small, paper", "small, paper, train_limit=5"],
        "ibmcs, limit=7, seed 0": ["small, paper, train_limit=5"],
        "ibmcs, limit=7, seed 1": ["small, paper, train_limit=5"],
    }


def test_so_but_is_ranked_by_item_accuracy_where_that_is_fair_to_all(report):
    first = preference("a", item=0.6, shift=0.9)
    first[0].details["biased_metrics"] = ["four_way_accuracy"]
    made = report(first, preference("b", item=0.7, shift=0.8))
    assert "Ranked by item accuracy. " in made.page
    rows = made.rows("en--leaderboard")
    assert rows[0][2] == "item"
    assert [row[1] for row in rows[1:3]] == ["b", "a"]


def test_one_result_with_unequal_tokens_moves_the_whole_ranking_to_the_shift(report):
    made = report(preference("a", item=0.6, shift=0.9, biased=True), preference("b", item=0.7, shift=0.8))
    rows = made.rows("en--leaderboard")
    assert rows[0][2:4] == ["shift", "item"]
    assert rows[1][1:4] == ["a (a)", "**0.900** [0.850, 0.940]", "–"]
    assert rows[2][1:4] == ["b", "0.800 [0.750, 0.840]", "0.700 [0.650, 0.740]"]
    assert ["", "chance", "0.500", "0.500", "–"] in rows
    assert made.rows("en--controls")[2:] == [["a", "0.700", "–"], ["b", "0.600", "0.600"]]
    assert made.rows("en--reasoning")[:2] == [["system", "taste (6)", "physical cause (2)"], ["a", "0.750", "1.000"]]


def test_results_with_no_fair_metric_in_common_are_listed_without_ranks(report):
    only_raw = {"metrics": {"preference_accuracy": around(0.6)}}
    made = report(preference("a", biased=True), preference("b", **only_raw))
    assert [row[0] for row in made.rows("en--leaderboard")[1:3]] == ["", ""]
    assert "not ranked" in made.page


def test_warnings_and_signatures_travel_with_the_tables(report):
    result, rows = stance(warnings=["Twelve rows were trimmed."])
    made = report((result, rows))
    for text in (made.page, made.file("ibmcs--leaderboard.md"), made.file("ibmcs--leaderboard.tex")):
        assert "Twelve rows were trimmed." in text
        assert result.signature in text.replace("\\|", "|")


def test_participants_alpha_is_never_among_the_accuracies(report):
    result, rows = preference(task="en_original")
    result.details["participants_alpha"] = 0.8612
    made = report((result, rows))
    assert made.page.count("0.86") == 1
    assert "α = 0.86. It says how well people agreed with each other. It is not an accuracy" in made.text
    assert "model-written" not in made.page
    assert not any("0.86" in file.read_text() for file in (made.folder / "tables").iterdir())


@pytest.mark.parametrize("made", [preference(task="en"), preference(task="arz"), stance(task="sample")])
def test_the_projects_own_data_is_marked_as_model_written_in_every_table(report, made):
    written = report(made)
    assert "has not been judged by people" in written.page
    assert all("model-written" in file.read_text().lower() for file in (written.folder / "tables").iterdir())


def test_a_users_file_called_en_is_not_called_model_written(report):
    assert "model-written" not in report(preference(task="en", user_data=True)).page.lower()


def test_results_with_the_same_name_are_told_apart_by_what_differs(tmp_path):
    made = [
        stance("a/m", 0.9),
        stance("b/m", 0.8),
        stance("n", 0.7, seed=0),
        stance("n", 0.6, seed=1),
        stance("N", 0.5),
    ]
    (group,) = load_groups([save(tmp_path, *made)])
    assert [entry.label for entry in group.entries] == [
        "a/m, paper",
        "b/m, paper",
        "n, paper, seed 0",
        "n, paper, seed 1",
        "N, paper",
    ]
    assert len({entry.name.lower() for entry in group.entries}) == 5


def test_a_copied_run_counts_once_and_the_copy_with_rows_is_used(tmp_path):
    bare, whole = save(tmp_path / "bare", stance()), save(tmp_path / "whole", stance())
    next((bare / "rows").iterdir()).unlink()
    for runs in ([bare, whole, whole], [whole, bare]):
        assert [entry.folder for group in load_groups(runs) for entry in group.entries] == [whole]
