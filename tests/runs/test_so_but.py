import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import connectives
from connectives import InputError, Scorer, load_corpus
from connectives.harness.cli.main import main
from connectives.harness.report.groups import load_groups
from connectives.harness.report.leaderboard import baselines
from connectives.harness.results.store import load_rows
from connectives.harness.tables.sheets import ReadOptions
from connectives.harness.tasks.registry import TASKS, builtin_corpus, user_corpus
from connectives.harness.tasks.so_but.metrics import negation_rule
from connectives.languages import LANGUAGES


def test_figures_follow_from_the_scores_of_the_masked_column(run, tiny_model, tmp_path):
    [result] = run("--task", "en", "--limit", 40, "--controls")
    rows, scorer = load_rows(tmp_path / "out", result), Scorer.from_pretrained(tiny_model, dtype="float32")
    options, causal = ["so", "but", "when", "in fact"], np.array([row["label"] == 1 for row in rows])
    scores = scorer.score([row["masked"] for row in rows], options)
    calibrated = scores - scorer.score([row["masked"].removeprefix(row["context"] + " ") for row in rows], options)
    assert [row["log_odds"] for row in rows] == pytest.approx(scores[:, 0] - scores[:, 1])
    expected = {
        "preference_accuracy": (scores[:, 0] > scores[:, 1]) == causal,
        "calibrated_accuracy": (calibrated[:, 0] > calibrated[:, 1]) == causal,
        "mean_calibrated_accuracy": (scores[:, 0] - scores[:, 0].mean() > scores[:, 1] - scores[:, 1].mean()) == causal,
        "so_rate": scores[:, 0] > scores[:, 1],
        "four_way_accuracy": scores.argmax(axis=1) == ~causal,
        "calibrated_four_way_accuracy": calibrated.argmax(axis=1) == ~causal,
    }
    assert {name: result.metrics[name].value for name in expected} == {k: v.mean() for k, v in expected.items()}
    assert result.metrics["auc"].value == pytest.approx(roc_auc_score(causal, scores[:, 0] - scores[:, 1]))
    top = rows[0]["top3"][0]
    assert top["probability"] >= np.exp(scores[0].max())
    assert sum(kind["rows"] for kind in result.details["by_reasoning"].values()) == 40
    # The crossing leaves a reader of the context alone at chance.
    assert result.baselines["context_only"]["preference_accuracy"] == 0.5
    assert result.baselines["context_only"]["scenario_shift_accuracy"] == 0
    assert result.baselines["chance"]["scenario_accuracy"] == 1 / 16


class Knowing:
    """Leans the right way after each of a corpus's contexts, but pays 5 nats for every token."""

    name = "knowing"

    def __init__(self, items, cost=5):
        self.signs, self.cost = {tuple(item["masked"].split("[MASK]")): 2 * item["label"] - 1 for item in items}, cost

    def token_counts(self, texts, connectives):
        return [[len(word.split()) for word in connectives] for _ in texts]

    def score(self, texts, connectives):
        leanings = [[self.signs.get(tuple(text), 0), *[0] * len(connectives[1:])] for text in texts]
        return np.array(leanings) - 2 - self.cost * np.array(self.token_counts(texts, connectives))


def test_arz_is_calibrated_so_that_the_longer_connective_costs_nothing():
    results = connectives.run(Knowing(builtin_corpus("arz").splits["test"]), task="arz", limit=40, controls=True)
    result, rows = results[0], results.rows()
    assert (rows["log_odds"] < 0).all(), "by its raw scores, the model always says but"
    sound = {"preference_accuracy": 1, "macro_f1": 1, "pair_accuracy": 1, "so_rate": 0.5}
    assert {name: result.shown[name].value for name in sound} == sound
    assert result.biased == ["four_way_accuracy"] and "preference_accuracy" not in result.baselines["without_arg1"]
    assert "calibrated" in result.variant and "calibrated:True" in result.signature
    assert "the figures are calibrated" in repr(results)
    again = connectives.load_metric("preference").compute(
        predictions=rows["calibrated_log_odds"], references=rows["label"], pair_ids=rows["pair_id"]
    )
    assert again == {name: result.metrics[name].value for name in again}


def test_a_calibrated_result_meets_a_raw_one_on_the_shift(tiny_model):
    scorer = Scorer.from_pretrained(tiny_model)
    [calibrated] = connectives.run(scorer, task="arz", limit=4, two_way=True)
    scorer.favours_short = False
    [raw] = connectives.run(scorer, task="arz", limit=4, two_way=True)
    fair_to = TASKS["preference"].metrics.fair_to
    assert (fair_to([calibrated] * 2), fair_to([calibrated, raw])) == ("preference_accuracy", "shift_accuracy")


def test_unequal_token_counts_of_named_connectives_hide_raw_figures_and_the_shift_leads(run, capsys):
    [result] = run("--task", "arz", "--so", "علشان كده", "--limit", 8, "--verbose")
    assert result.headline == "shift_accuracy"
    assert {"preference_accuracy", "four_way_accuracy"} <= set(result.details["biased_metrics"])
    assert {"mean_calibrated_accuracy", "auc"} <= result.shown.keys()
    assert "normalisation:arabic-1" in result.signature
    printed = capsys.readouterr().out
    assert printed.index("\nshift") < printed.index("\ncalibrated") and "\nitem" not in printed
    assert "Token counts differ" in printed


def test_nothing_is_flagged_where_the_method_does_not_favour_short_connectives(tiny_model):
    scorer = Scorer.from_pretrained(tiny_model)
    scorer.favours_short = False
    [result] = connectives.run(scorer, task="arz", limit=4, two_way=True)
    assert (result.shown, result.headline) == (result.metrics, "preference_accuracy")


def pairs(arg1, *arg2s, contexts=("We like Paris.", "We fear rain.")):
    rows = [(context, arg1, arg2, label) for arg2 in arg2s for label, context in enumerate(contexts)]
    return pd.DataFrame(rows, columns=["context", "arg1", "arg2", "label"])


def test_a_name_keeps_its_capital_and_keep_case_keeps_all(tiny_model):
    scorer, data = Scorer.from_pretrained(tiny_model), pairs("We left.", "Paris was grey.", "The sky was grey.")
    for keep_case, starts in ((False, {"Paris", "the"}), (True, {"Paris", "The"})):
        results = connectives.run(scorer, data=data, two_way=True, keep_case=keep_case)
        rows = results.rows()
        assert {text.split("[MASK] ")[1].split()[0] for text in rows["masked"]} == starts
        assert list(rows["logp_so"]) == pytest.approx(scorer.score(rows["masked"], ["so"])[:, 0])
        assert ("keep_case" in results[0].signature) == keep_case


def test_persian_letters_are_folded_only_where_the_language_is_known_to_be_arabic(tiny_model):
    scorer, arabic = Scorer.from_pretrained(tiny_model), pairs("ركبت.", "مشيت.", contexts=("مطرت.", "بردت."))
    persian = arabic.replace({"ك": "ک", "ي": "ی"}, regex=True)

    def log_odds(data, **options):
        return list(connectives.run(scorer, data=data, two_way=True, **options).rows()["log_odds"])

    assert log_odds(persian, language="arz") == log_odds(arabic) != log_odds(persian, so="عشان كده", but="لكن")


def test_other_connectives_are_scored_and_recorded(run):
    [result] = run("--task", "arz", "--limit", 4, "--but", "بَس", "--so", "علشان كده")
    assert "".join(result.details["tokens"]["concessive"]).replace("#", "") == "بس"
    assert "connectives:علشان كده+بس+" in result.signature


def test_another_language_gets_no_english_distractors_or_rules(run, tmp_path):
    (tmp_path / "fr.csv").write_text(
        "context,arg1,arg2,label\nIl aime le froid.,Il neige.,Il sort.,so\nIl craint le froid.,Il neige.,Il sort.,but\n"
    )
    [result] = run("--data", tmp_path / "fr.csv", "--so", "donc", "--but", "mais")
    assert result.details["connectives"] == {"causal": "donc", "concessive": "mais"}
    assert not {"four_way_accuracy", "top3_connective_share"} & result.metrics.keys()
    assert list(result.baselines) == ["chance"]
    assert main(["report", str(tmp_path / "out")]) == 0


def test_diacritics_in_some_rows_of_a_file_change_nothing(run, tmp_path):
    rows = [
        {key: row[key] for key in ("context", "arg1", "arg2", "connective")}
        for row in builtin_corpus("arz").splits["test"][:8]
    ]
    table = pd.DataFrame(rows).rename(columns={"connective": "label"})
    table.to_csv(tmp_path / "clean.csv", index=False)
    table.loc[:0] = table.loc[:0].map(lambda text: f"{text[0]}\u064e\u0640{text[1:]}")
    table.to_csv(tmp_path / "typed.csv", index=False)
    clean, typed = (run("--data", tmp_path / f"{name}.csv", output=name)[0] for name in ("clean", "typed"))
    assert typed.metrics == clean.metrics


def test_the_original_items_show_alpha_as_agreement(run, corpora, capsys):
    [result] = run("--task", "en_original", "--source", corpora, "--verbose")
    alphas = load_corpus("en_original", corpora)["test"]["agreement"]
    assert result.details["participants_alpha"] == pytest.approx(np.mean(alphas))
    assert "not an accuracy" in capsys.readouterr().out


def test_min_agreement_keeps_the_original_pairs_whose_items_both_reach_it(run, corpora, tmp_path):
    items = load_corpus("en_original", corpora)["test"].to_pandas()
    kept = items[items.groupby("pair_id")["agreement"].transform("min") >= 0.7]
    [result] = run("--task", "en_original", "--source", corpora, "--min-agreement", 0.7, "--two-way")
    columns = ["id", "agreement", "participants"]
    assert connectives.load_results(tmp_path / "out").rows()[columns].values.tolist() == kept[columns].values.tolist()
    assert 0 < result.rows < 44 and result.variant == "min_agreement=0.7"


def test_min_agreement_reads_a_users_votes_and_a_limit_samples_from_what_it_keeps():
    data = pairs("We left.", "It rained.", "It snowed.", "It hailed.", "It froze.")
    sure, split = '{"causal": 10}', '{"causal": 5, "concessive": 5}'
    data["votes"] = [sure, sure, sure, split, sure, None, sure, sure]
    rows = connectives.run(Knowing([]), data=data, min_agreement=1).rows()
    assert (set(rows["arg2"]), set(rows["participants"])) == ({"It rained.", "It froze."}, {10})
    for seed in range(4):
        assert set(
            connectives.run(Knowing([]), data=data, min_agreement=1, limit=2, seed=seed).rows()["agreement"]
        ) == {1}
    with pytest.raises(InputError, match=r"highest is 0\.278"):
        connectives.run(Knowing([]), data=data[2:6], min_agreement=0.7)


@pytest.mark.parametrize(
    ("task", "least", "reason"),
    [("en", 0.7, "nobody has judged"), ("arz", 0, "nobody has"), ("sample", 0.7, "for so/but"), ("en", 70, "such as")],
)
def test_min_agreement_is_refused_where_it_cannot_apply(task, least, reason):
    with pytest.raises(InputError, match=reason):
        connectives.run("no/model", task=task, min_agreement=least)


def test_a_result_says_how_many_items_are_unknown_tokens(tiny_model, own_cache):
    data = pairs("雨 が 降 る 。", "傘 を 持 つ 。", contexts=("空 が 暗 い 。", "空 が 青 い 。"))
    for _ in ("scored", "cached"):
        results = connectives.run(tiny_model, data=data, so="so", but="but")
        assert results[0].details["unreadable"] == 2 and "2 of 2 rows are largely unknown tokens" in repr(results)


@pytest.mark.parametrize("language", LANGUAGES)
def test_counting_negations_does_not_solve_the_benchmark(language):
    rule = negation_rule(builtin_corpus(language).splits["test"], LANGUAGES[language])
    assert 0.4 < rule["preference_accuracy"].value < 0.6


@pytest.mark.parametrize(
    ("language", "text", "count"),
    [
        ("en", "She doesn’t know, and nobody will. Note the knot.", 2),
        ("arz", "مش عايز، وماراحش، وما قالش لحد", 3),
        ("arz", "محدش اشترى مشمش من المعاش", 1),
    ],
)
def test_negations_are_counted(language, text, count):
    assert LANGUAGES[language].negations(text) == count


def test_two_way_saves_the_passes_of_the_distractors(run, own_cache, passes):
    [result] = run("--task", "en", "--limit", 8, "--two-way")
    assert len(passes) == 8 + 4, "each item, and each pair without its context"
    assert "four_way_accuracy" not in result.metrics


def test_a_connective_left_in_arg2_is_refused_but_so_many_is_not(tmp_path):
    file = tmp_path / "items.csv"
    text = "pair_id,context,arg1,arg2,label\n1,It is free.,We sang.,{},so\n1,It is dear.,We sang.,{},but\n"
    file.write_text(text.format("So they came.", "But they came."))
    with pytest.raises(InputError, match="row 2: Arg2 begins with the answer"):
        user_corpus(file, ReadOptions(), {})
    file.write_text(text.format("So many came.", "So many came."))
    assert len(user_corpus(file, ReadOptions(), {}).splits["test"]) == 2


def test_an_arabic_connective_counts_with_its_attached_and():
    assert [LANGUAGES["arz"].is_connective(word) for word in ("وعندما", "و", "ولد")] == [True, True, False]


def test_a_two_way_and_a_four_way_run_share_one_line_of_chance(run, tmp_path):
    run("--task", "en", "--limit", 8, "--two-way", output="two")
    run("--task", "en", "--limit", 8, output="four")
    [group] = load_groups([tmp_path / "two", tmp_path / "four"])
    assert list(baselines(TASKS["preference"], group)) == ["chance", "negation rule"]
    assert baselines(TASKS["preference"], group)["chance"]["four_way_accuracy"] == 0.25


def test_the_items_own_connectives_are_scored(tiny_model):
    items = pd.DataFrame(builtin_corpus("en").splits["test"][:4])[["context", "arg1", "arg2", "label"]]
    items["connective"] = [("However,", "therefore")[label] for label in items["label"]]
    [result] = connectives.run(tiny_model, data=items, two_way=True)
    assert result.details["connectives"] == {"causal": "therefore", "concessive": "however"}
    items.loc[items["label"].argmax(), "connective"] = "so"
    with pytest.raises(connectives.InputError, match="`so=`"):
        connectives.run(tiny_model, data=items)


def test_a_four_way_option_is_refused_without_the_four_way_choice():
    with pytest.raises(InputError, match="when="):
        connectives.run("no/model", task="en", two_way=True, when="then")
