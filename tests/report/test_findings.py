import html
import re
import shutil
from dataclasses import replace

from connectives.harness.cli.main import main
from connectives.harness.tasks.registry import TASKS
from tests.report.runs import preference, save, scored, stance


def findings(report):
    items = re.findall("<li>(.*?)</li>", report.page.partition('class="findings"')[2].partition("</ul>")[0], re.S)
    return [" ".join(html.unescape(re.sub("<[^>]+>", "", item)).split()) for item in items]


def tfidf(wrong, task="ibmcs"):
    return scored("tfidf", wrong, task, recipe="tfidf", details={"baseline": True})


def test_the_findings_say_who_beats_chance_the_next_result_and_the_baseline(report):
    made = report(
        scored("best", range(20)), scored("near", range(10, 32)), scored("coin", range(100)), tfidf(range(60))
    )
    assert findings(made)[0].startswith(
        "ibmcs stance, 200 test rows best, paper has the best macro-F1 of 4 results, 0.900 (95% interval 0.850 to "
        "0.940). That beats chance (0.498) and majority (0.364). It is not clearly ahead of the next, “near, paper” "
        "(0.890), with p = 0."
    )
    assert (
        "It is clearly ahead of the strongest baseline, “tfidf” (0.700), with p < 0.001. "
        "Of the 2 other systems, 1 beats chance."
    ) in findings(made)[0]


def test_a_metric_is_explained_once_on_the_page_and_under_each_table_file(report):
    meaning = TASKS["preference"].metrics["preference_accuracy"].meaning
    made = report(preference(item=0.5), preference(task="arz"))
    assert made.text.count(meaning[1:]) == 1
    second = findings(made)[1]
    assert "That is not clearly different from chance (0.500)" in second and "model-written" in second
    assert meaning in made.file("en--leaderboard.md") and meaning in made.file("en--leaderboard.tex")


def test_the_table_for_a_paper_has_the_best_in_bold_and_stars_from_the_paired_test(report):
    made = report(
        *(scored("a/m", range(20)), scored("b/m", range(10, 32)), tfidf(range(60))),
        *(scored("b/m", range(20), "perspectrum"), tfidf(range(24), "perspectrum")),
    )
    assert made.rows("stance--systems") == [
        ["system", "ibmcs", "perspectrum"],
        ["a/m, paper", "**0.900**", "–"],
        ["b/m, paper", "0.890", "**0.900**"],
        ["*Baselines*", "", ""],
        ["tfidf", r"0.700\*\*", r"0.880\*"],
        ["majority", "0.364°", "0.364°"],
        ["random", "0.498°", "0.498°"],
    ]
    latex = made.file("stance--systems.tex")
    assert r"b/m, paper & 0.890 & \textbf{0.900} \\" in latex and r"0.700\raisebox{.5ex}{{*}{*}}" in latex
    assert "0.880<sup>*</sup>" in made.page


def test_a_result_without_rows_is_not_taken_for_a_tie(tmp_path, report):
    shutil.rmtree(save(tmp_path / "old", scored("old", range(90))) / "rows")
    made = report(scored("best", range(20)), scored("weak", range(100)))
    assert main(["report", str(tmp_path / "run"), str(tmp_path / "old"), "--output", str(made.folder)]) == 0
    assert [row[1] for row in made.rows("stance--systems")[1:4]] == ["**0.900**", "0.550°", r"0.500\*\*"]
    assert "The next is “old, paper” (0.550), with no paired test." in findings(made)[0]


def test_the_method_is_shown_and_one_models_methods_are_different_systems(report):
    made = [stance(score=0.8), stance(), stance(task="perspectrum")]
    for result, _ in made[1:]:
        result.provenance["method"] = "sentence"
    written = report(*made)
    assert written.rows("stance--systems")[1:3] == [
        ["small, paper", "**0.800**", "–"],
        ["small, paper, method sentence", "0.700", "0.700"],
    ]
    assert "The scoring method is mask, unless another is named." in written.text
    assert "No difference could be tested." in written.page


def test_a_majority_result_takes_the_place_of_the_bare_figure(report):
    majority = stance("majority", 0.364, recipe="majority", details={"baseline": True})
    names = [row[1] for row in report(stance(), majority).rows("ibmcs--leaderboard")]
    assert [name for name in names if "majority" in name] == ["majority (B)"]


def test_where_lower_is_better_the_lowest_leads(report, monkeypatch):
    metrics = TASKS["stance"].metrics
    monkeypatch.setitem(metrics, "macro_f1", replace(metrics["macro_f1"], lower_is_better=True))
    made = report(stance("high", 0.8), stance("low", 0.2))
    assert made.rows("stance--systems")[1] == ["low, paper", "**0.200**"]
    assert "That beats chance" in findings(made)[0]
