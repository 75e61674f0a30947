import pandas as pd
import pytest

import connectives
from connectives import InputError, Scorer
from tests import tiny

TEXTS = ["It rained, [MASK] we left.", "The river rose, [MASK] nobody was hurt."]


def notes(result):
    return "\n".join(result.warnings)


def test_the_scores_are_those_of_the_masked_text(choose, scorer):
    result, rows = choose({"masked": TEXTS, "answer": ["so", "but"]})
    scores = scorer.score(TEXTS, ["so", "but"])
    assert rows[["logp_so", "logp_but"]].to_numpy() == pytest.approx(scores)
    assert result.metrics["accuracy"].value == (scores.argmax(axis=1) == [0, 1]).mean()
    assert (result.kind, result.headline, result.shown) == ("choice", "accuracy", result.metrics)
    assert not {"spearman", "jensen_shannon"} & result.metrics.keys()


def test_options_of_unequal_length_lead_with_a_calibrated_figure(choose):
    result, _ = choose({"count_but": [3, 1, 0, 2], "Count_in_fact": [1, 4, 2, 0]})
    assert (result.details["options"], result.headline) == (["but", "in fact"], "calibrated_accuracy")
    assert result.metrics.keys() - result.shown == {"accuracy", "balanced_accuracy", "spearman", "jensen_shannon"}


@pytest.mark.parametrize("people", [{"COUNT_SO": [3, 1], "COUNT_BUT": [1, 4]}, {"answer": ["SO", "BUT"]}])
def test_connectives_in_capitals_are_scored_as_the_words(choose, scorer, people):
    _, rows = choose({"masked": TEXTS, **people})
    assert rows[["logp_so", "logp_but"]].to_numpy() == pytest.approx(scorer.score(TEXTS, ["so", "but"]))


def test_clauses_are_joined_with_the_capitals_that_they_need(choose):
    table = {"context": ["We flew to Paris", ""], "arg1": "It rained.", "arg2": ["Paris was grey.", "We left."]}
    table["answer"] = ["So", "But"]
    result, rows = choose(table)
    assert list(rows["masked"]) == ["We flew to Paris. It rained, [MASK] Paris was grey.", "It rained, [MASK] we left."]
    assert result.details["options"] == ["so", "but"]
    assert choose(table, keep_case=True)[1]["masked"][1] == "It rained, [MASK] We left."
    at_the_end = {"masked": ["We go [MASK]", "We left [MASK]"], "answer": ["so", "but"]}
    assert list(choose(at_the_end, keep_case=True)[1]["masked"]) == at_the_end["masked"]
    chinese = {"arg1": "下雨了。", "arg2": ["我们走了。", "我们留下。"], "answer": ["so", "but"]}
    assert choose(chinese)[1]["masked"][0] == "下雨了，[MASK]我们走了。"


@pytest.mark.parametrize("who", [{"participant": list("aabbcc")}, {}])
def test_one_row_for_each_participant_and_item_gives_counts(choose, who):
    long = {"item": ["x", "y"] * 3, "masked": TEXTS * 3, "answer": ["so", "but", "So", "so", "but", ""], **who}
    result, rows = choose(long)
    wide, _ = choose({"masked": TEXTS, "count_so": [2, 1], "count_but": [1, 1]})
    assert list(rows["id"]) == ["x", "y"] and list(rows["counts"]) == [{"so": 2, "but": 1}, {"so": 1, "but": 1}]
    assert result.metrics == wide.metrics


def test_participants_ratings_are_averaged_in_either_layout(choose):
    by_item = {
        "participant": list("aabb"),
        "masked": TEXTS * 2,
        "rating_so": [7, 1, 5, None],
        "rating_but": [1, 6, 2, 7],
    }
    by_word = {"participant": list("aabb") * 2, "masked": TEXTS * 4, "connective": ["so"] * 4 + ["but"] * 4}
    by_word["rating"] = by_item["rating_so"] + by_item["rating_but"]
    for table in (by_item, by_word):
        result, rows = choose(table)
        assert [dict(sorted(one.items())) for one in rows["ratings"]] == [{"but": 1.5, "so": 6}, {"but": 6.5, "so": 1}]
        assert "spearman" in result.metrics and "jensen_shannon" not in result.metrics


def test_ties_count_in_the_correlation_alone_and_items_without_votes_nowhere(choose):
    result, rows = choose({"count_so": [5, 2, 0, 0, None], "count_but": [1, 2, 4, 0, None]})
    decided, _ = choose({"masked": rows["masked"][::2], "count_so": [5, 0], "count_but": [1, 4]})
    assert (result.rows, result.details["ties"]) == (3, 1)
    assert result.metrics["accuracy"].value == decided.metrics["accuracy"].value
    assert result.metrics["jensen_shannon"].value != decided.metrics["jensen_shannon"].value
    assert "no votes: 2 items" in notes(result) and "tie in 1 item of 3" in notes(result)
    assert "accuracy" not in choose({"count_so": [2, 1], "count_but": [2, 1]})[0].metrics


def test_answers_outside_the_options_are_left_out_and_make_another_test(choose):
    table = {"answer": ["so", "but", "yet", "therefore", "so"]}
    result, rows = choose(table, connectives=["so|therefore", "but", "when"])
    assert list(rows["answer"]) == ["so", "but", "so", "so"]
    assert "1 of 5 ('yet'), and with them 1 item" in notes(result) and "Nobody chose 'when'" in notes(result)
    assert result.test_set != choose(table, connectives=["so|therefore", "but"])[0].test_set
    relabelled, rows = choose(table, label={"therefore": "so", "yet": "drop"})
    assert list(rows["answer"]) == ["so", "but", "so", "so"] and relabelled.details["options"] == ["so", "but"]


def test_a_misspelt_answer_does_not_become_an_option_unseen(choose):
    assert "Chosen only once: 'bt'" in notes(choose({"answer": ["so", "but"] * 15 + ["bt"]})[0])


def test_a_limit_keeps_the_options_of_the_whole_table(choose):
    result, _ = choose({"answer": ["so", "but", "yet", "when"]}, limit=2)
    assert (result.rows, len(result.details["options"])) == (2, 4)


def test_a_group_column_is_resampled_as_a_whole(choose):
    answers = {"answer": ["so"] * 20 + ["but"] * 20}
    items, grouped = choose(answers)[0], choose(answers | {"group": [number // 10 for number in range(40)]})[0]
    widths = [one.metrics["accuracy"].high - one.metrics["accuracy"].low for one in (items, grouped)]
    assert (items.interval_unit, grouped.interval_unit) == ("item", "group") and widths[0] < widths[1]
    assert "only 4 test groups" in notes(grouped)


def test_figures_are_also_given_where_people_were_surer(choose):
    result, rows = choose({"rating_so": [9, 2, 5.9, 1, 6], "rating_but": [1, 8, 2, 3, 2]})
    sure = rows.iloc[[0, 1, 4]]
    part = result.details["by_part"]["top rating at least 6"]
    assert (part["rows"], part["accuracy"]) == (3, (sure["prediction"] == sure["answer"]).mean())
    assert part["calibrated_accuracy"] == (sure["calibrated_prediction"] == sure["answer"]).mean()


@pytest.mark.parametrize(
    ("table", "note"),
    [
        ({"count_so": [0.7, 0.2], "count_but": ["0,3", "0,8"]}, "no split-half ceiling"),
        (
            {"count_so": [7, 2], "count_but": [3, 8], "count_total": [10, 10]},
            "name no connective: the columns count_total",
        ),
        ({"answer": ["so", "but", "Other", "N/A"]}, "no connectives: the answers 'Other'"),
        ({"answer": ["so/thus", "but"]}, "'so/thus' is scored as one text"),
        ({"answer": ["parce qu'", "mais"]}, "not joined to the next word"),
        ({"answer": ["So", "But"]}, 'pass `connectives=["so", "but"]`'),
        ({"masked": ["It rained. [MASK] we left.", "[MASK] we go."], "answer": ["so", "but"]}, '["So", "But"]'),
    ],
)
def test_a_likely_slip_gets_a_note(choose, table, note):
    result, _ = choose(table)
    assert note in notes(result) and len(result.details["options"]) == 2


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"answer": ["so", "So"]}, {}, "at least two options, and data has only 'so'"),
        ({"count_so": [1, 2]}, {}, "at least two options"),
        ({"answer": ["so", "but"]}, {"connectives": "so"}, "at least two options"),
        ({"answer": ["so", "but"]}, {"connectives": ["yet", "when"]}, "No answer in data is among the options"),
        ({"answer": ["so", "but"]}, {"connectives": ["so|yet", "but|yet"]}, "'yet' in two options"),
        ({"answer": [1, 2]}, {}, "are numbers"),
        ({"answer": [f"w{number}" for number in range(201)]}, {}, "more than 200 options"),
        ({"answer": ["so", "☃"]}, {}, "cannot spell"),
        ({"answer": ["so", "but"]}, {"so": "thus"}, "`so=` is for so/but"),
        ({"count_so": [0, 0], "count_but": [0, None]}, {}, "No item of the DataFrame has an answer"),
        ({"count_so": [1, -1], "count_but": 2}, {}, "count_so is '-1'"),
        ({"count_so": ["1", "1,200"], "count_but": 2}, {}, "thousands separator"),
        ({"count_so": 1, "Count so": [1, 2]}, {}, "two columns"),
        ({"rating_so": ["good", "1"], "rating_but": 2}, {}, "rating_so is 'good'"),
        ({"rating_so": [1, None], "rating_but": 2}, {}, "'so' has no rating for 1 item"),
        ({"rating_so": [2, 2], "rating_but": 2}, {}, "nothing to predict"),
        ({"masked": ["It rained.", TEXTS[0]], "answer": ["so", "but"]}, {}, r"has no \[MASK\]"),
        ({"arg1": "We [MASK] go.", "arg2": ["We go."], "answer": "so"}, {}, "a clause holds"),
        ({"masked": TEXTS, "response": "so"}, {}, "column for people's answers.*'response'"),
        ({"masked": TEXTS[:1] * 2, "participant": "a", "answer": ["so", "but"]}, {}, "answered the same item"),
        ({"masked": TEXTS[:1] * 2, "group": ["A", "B"], "answer": ["so", "but"]}, {}, "its group is not that of"),
    ],
)
def test_a_table_that_gives_no_sound_figure_is_refused(choose, table, options, message):
    with pytest.raises(InputError, match=message):
        choose(table, **options)


def test_a_context_beside_a_masked_text_is_read_once(choose):
    table = {"context": ["We have no roof", "We love rain."], "masked": TEXTS[0], "answer": ["so", "but"]}
    texts = [f"We have no roof. {TEXTS[0]}", f"We love rain. {TEXTS[0]}"]
    result, rows = choose(table)
    assert list(rows["masked"]) == texts and "Each context is put before" in notes(result)
    assert list(choose(table | {"masked": texts})[1]["masked"]) == texts
    assert list(choose(table | {"masked": TEXTS, "context": ["expected", "unexpected"]})[1]["masked"]) == TEXTS
    assert choose(table | {"masked": TEXTS}, column={"context": ""})[1]["masked"][0] == TEXTS[0]


@pytest.mark.parametrize("word", ["answer", "connective"])
def test_a_row_for_each_connective_with_its_count_gives_counts(choose, word):
    texts = [TEXTS[0], *TEXTS, "We go, [MASK] we left.", "We left, [MASK] we go."]
    _, rows = choose({"masked": texts, word: ["so", "but", "but", "so", "so"], "count": [9, 1, 10, 10, 10]})
    assert list(rows["counts"])[:2] == [{"so": 9, "but": 1}, {"so": 0, "but": 10}]


def test_other_numbers_beside_answers_do_not_replace_them(choose):
    table = {"answer": ["so", "but"], "rating_confidence": [1, 2], "rating_ease": [3, 1], "count_words": 5, "rating": 1}
    result, rows = choose(table)
    assert list(rows["answer"]) == ["so", "but"]
    assert "the columns rating_confidence, rating_ease" in notes(result) and "ratings are not read" in notes(result)
    rated = {"masked": sorted(TEXTS * 2), "answer": ["so", "but"] * 2, "rating": [7, 1, 2, 6], "participant": "a"}
    assert choose(rated, column={"connective": "answer"})[1]["ratings"][0] == {"so": 7, "but": 1}
    with pytest.raises(InputError, match="answered the same item"):
        choose(rated)


def test_the_way_an_answer_was_typed_makes_no_other_option(choose):
    result, rows = choose({"answer": ["that's why", "that’s why", "but。", "but，", "“but”", "?"]})
    assert result.details["options"] == ["but", "that's why"] and len(rows) == 5


def test_mean_ratings_tie_whatever_floats_make_of_them(choose):
    table = {"masked": sorted(TEXTS * 2), "rating_so": [0.1, 0.2, 1, 2], "rating_but": [0.15, 0.15, 4, 5]}
    assert choose(table)[0].details["ties"] == 1


def test_chinese_is_joined_in_its_own_way_beside_a_latin_name(choose):
    table = {"context": ["天很冷", "今天是周一。"], "arg1": ["下雨了。", "他买了iPhone"], "arg2": "他没有钱了。"}
    _, rows = choose(table | {"answer": ["so", "but"]})
    assert list(rows["masked"]) == [
        "天很冷。下雨了，[MASK]他没有钱了。",
        "今天是周一。他买了iPhone，[MASK]他没有钱了。",
    ]


def test_german_nouns_do_not_lose_their_capitals_unseen(choose):
    table = {"arg1": ["Wir blieben zu Hause.", "Er nahm die Bahn."], "arg2": ["Regen fiel.", "Die Sonne schien."]}
    table["answer"] = ["so", "but"]
    assert "lost their capital: 'Regen'." in notes(choose(table)[0])
    assert "capital" not in notes(choose(table, keep_case=True)[0])
    assert "capital" not in notes(choose(table | {"arg1": "It rained.", "arg2": ["We left.", "We sang."]})[0])


def test_tokens_are_counted_in_the_gap_itself(tmp_path):
    scorer = Scorer.from_pretrained(tiny.save(tmp_path, "roberta", "bpe"), dtype="float32")
    texts, words = ["[MASK] we left.", "[MASK] we go."], ["so", "unless"]
    assert [len(scorer.spell(word)) for word in words] == [1, 1] and len(set(scorer.token_counts(texts, words)[0])) == 2
    [result] = connectives.run(scorer, data=pd.DataFrame({"masked": texts, "answer": words}))
    assert result.headline == "calibrated_accuracy" and "accuracy" not in result.shown


@pytest.mark.parametrize(("save", "method"), [(tiny.save_causal, "next"), (tiny.save_t5, "infill")])
def test_the_other_methods_give_their_own_scores(tmp_path, save, method):
    scorer = Scorer.from_pretrained(save(tmp_path), method=method, dtype="float32")
    texts, words = ["It rained, [MASK] we left.", "It rained, [MASK] we go."], ["so", "in fact"]
    results = connectives.run(scorer, data=pd.DataFrame({"masked": texts, "answer": words}))
    assert results.rows()[["logp_so", "logp_in fact"]].to_numpy() == pytest.approx(scorer.score(texts, words))
    assert "accuracy" not in results[0].shown
    assert ("reads nothing after the gap" in notes(results[0])) == (method == "next")


def test_a_scale_to_100_has_no_code_for_missing(choose):
    assert "off the scale" not in notes(choose({"rating_so": [99, 3], "rating_but": [20, 80]})[0])
