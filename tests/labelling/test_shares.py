"""`connectives shares`, from anyone's table to a paper's folder."""

import subprocess
import sys

import krippendorff
import numpy as np
import openpyxl
import pandas as pd
import pytest

import connectives
from connectives import InputError
from connectives.harness.cli.main import main
from tests.conftest import ROOT
from tests.labelling.samples import CLAIM, NAMES, code, comments, covers, filled, labelled, predict, true_shares, truth

BOOK = {
    "instructions": "Judge what the writer wants.",
    "labels": {"support": "Wants it.", "attack": "Does not.", "off topic": "Says nothing of it."},
}


def anyones(rows=1000, size=150, seed=0):
    """A table with hard labels from another tool, and a sample of the user's own."""
    table = comments(rows)
    said = table.comment.str.split().str[3].map({"good": "FAVOR", "bad": "Against", "new": "NONE"})
    is_drawn = np.random.default_rng(seed).permutation(rows) < size
    marks = np.where(is_drawn, "sample", "")
    return table.assign(prediction=said, label=truth(table.comment).where(is_drawn), check=marks)


def widths(table):
    return (table.high - table.low).to_numpy()


def test_hard_labels_narrow_the_intervals_of_the_sample_alone():
    table = anyones()
    helped, alone = (connectives.shares(one).table() for one in (table, table[["label", "check"]]))
    assert list(helped) == ["claim", "label", "share", "low", "high", "comments", "labelled"]
    assert list(alone.label) == list(helped.label) == NAMES
    assert list(alone.share) == pytest.approx(list(table.label.value_counts(normalize=True)[NAMES]))
    assert covers(helped, true_shares(table.comment))
    assert (widths(helped) < 0.75 * widths(alone)).all()


@pytest.mark.parametrize("name", ["bare.csv", "bare.xlsx"])
def test_in_a_file_of_labels_and_marks_alone_an_empty_row_is_a_comment(name, tmp_path):
    table, file = anyones()[["label", "check"]].sort_values("check"), tmp_path / name
    (table.to_csv if name.endswith("csv") else table.to_excel)(file, index=False)
    assert set(connectives.shares(file).table().comments) == {1000}


def test_the_probability_of_support_alone_leaves_the_rest_to_attack():
    table = anyones()
    table = table.assign(p_support=np.where(table.prediction == "FAVOR", 0.9, 0.2)).drop(columns="prediction")
    alone, both = (connectives.shares(one).table() for one in (table, table.assign(p_attack=1 - table.p_support)))
    pd.testing.assert_frame_equal(alone, both)


def test_a_column_of_notes_and_a_p_value_change_nothing():
    table = anyones()[["prediction", "label", "check"]]
    notes = table.assign(comment=["unclear", *[None] * 999], p_value=0.3)
    pd.testing.assert_frame_equal(connectives.shares(notes).table(), connectives.shares(table).table())


def test_estimates_and_widths_agree_with_ppi_py():
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

    random = np.random.default_rng(0)
    labels, is_drawn = random.choice(3, 40_000, p=[0.5, 0.3, 0.2]), np.arange(40_000) < 2000
    odds = np.exp(random.normal(size=(40_000, 3)) + 2 * np.eye(3)[labels] + [0, 0.7, 0])
    guesses = odds / odds.sum(axis=1, keepdims=True)
    table = pd.DataFrame(guesses, columns=[f"p_{name}" for name in NAMES])
    table = table.assign(label=np.where(is_drawn, np.array(NAMES)[labels], ""), check=np.where(is_drawn, "sample", ""))
    found = connectives.shares(table, population=True).table()
    for label, row in found.iterrows():
        data = (labels[is_drawn] == label).astype(float), guesses[is_drawn, label], guesses[~is_drawn, label]
        low, high = ppi_mean_ci(*data, alpha=0.05)
        assert row.share == pytest.approx(ppi_mean_pointestimate(*data)[0], abs=0.001)
        assert row.high - row.low == pytest.approx((high - low)[0], rel=0.03)


def test_labels_come_from_the_predictions_a_codebook_or_the_option_and_never_from_a_slip():
    table = anyones()
    own = {"support": "Warm", "FAVOR": "Warm", "attack": "cold", "Against": "cold", "neutral": "dry", "NONE": "dry"}
    renamed = connectives.shares(table.replace(own)).table().set_index("label")
    assert list(renamed.share[["Warm", "cold", "dry"]]) == pytest.approx(list(connectives.shares(table).table().share))
    mixed = table.replace({"label": {"neutral": "Mixed"}})
    with pytest.raises(InputError, match="unknown label 'Mixed'"):
        connectives.shares(mixed)
    for label in ("mixed", {"mixed": "mixed"}):
        found = connectives.shares(mixed, label=label).table().set_index("label")
        assert found.share["mixed"] == pytest.approx((mixed.label == "Mixed").sum() / 150, abs=0.005)
    with pytest.raises(InputError, match="Did you mean 'support'"):
        connectives.shares(mixed, label="mixed=suport")
    topics = table.replace({"neutral": "Off Topic", "NONE": "off topic"})
    assert list(connectives.shares(topics, codebook=BOOK).table().label) == list(BOOK["labels"])
    with pytest.raises(InputError, match="prediction 'NONE' is no label"):
        connectives.shares(table, codebook=BOOK)


def test_a_label_that_the_model_lacks_goes_through_predict_and_stays_declared():
    rows = predict(labelled().replace({"label": {"neutral": "mixed"}}), label="mixed").rows()
    assert list(predict(rows).shares().label) == list(connectives.shares(rows).table().label) == [*NAMES, "mixed"]


def test_groups_get_shares_and_differences_or_say_what_they_need():
    table = anyones(size=70)
    table.loc[::2, "party"] = table.party.str.upper() + " "
    found, have = connectives.shares(table, by="Party"), table.label[table.party.str.contains("(?i)green")].count()
    shares = found.table().assign(party=lambda rows: rows.party.str.title()).set_index(["party", "label"])
    assert list(shares.share.isna()) == [False] * 3 + [True] * 3 + [False] * 3
    assert f"needs {10 - have} more label" in repr(found)
    differences = found.differences()
    assert list(differences) == ["claim", "label", "first", "second", "difference", "low", "high", "p"]
    assert list(differences.difference) == pytest.approx(list(shares.share["Blue"] - shares.share["Red"]))
    red = connectives.shares(table[table.party.str.contains("(?i)red")]).table()
    np.testing.assert_allclose(red[["share", "low", "high"]], shares.loc["Red", ["share", "low", "high"]])


def test_a_spread_sample_is_weighted_back():
    table = pd.concat([comments(1900).assign(party="Many"), comments(100, 5000, (0, 0, 1)).assign(party="Few")])
    rows = filled(predict(table, by="party").rows()).drop(columns=["prediction", "p_support", "p_attack", "p_neutral"])
    assert (rows.label == "neutral").sum() > 50
    assert covers(connectives.shares(rows).table(), true_shares(rows.comment))


def test_the_output_says_whether_it_is_for_the_file_or_a_population():
    table = anyones(300)
    file, population = (connectives.shares(table, population=switch) for switch in (False, True))
    assert (widths(population.table()) > 1.2 * widths(file.table())).all()
    for text in (repr, lambda found: found.methods()):
        assert "in the file" in text(file)
        assert "population" in text(population)
    census = connectives.shares(table.assign(label=truth(table.comment)), population=True).table()
    assert widths(census) == pytest.approx(2 * 1.96 * np.sqrt(census.share * (1 - census.share) / 300), rel=0.03)


@pytest.mark.parametrize("by", [None, "party"])
def test_the_labels_needed_reach_the_margin(by):
    done = predict(labelled(3000, by=by, check=200), by=by)
    needed = connectives.shares(done.rows(), by=by).labels_needed(margin=0.03)
    assert isinstance(needed, int)
    assert f"`check={needed}`" in done.summary
    grown = predict(filled(predict(done.rows(), by=by, check=needed).rows()), by=by)
    assert widths(grown.shares()).max() / 2 == pytest.approx(0.03, abs=0.005)


def test_a_margin_that_the_file_cannot_give_for_a_population_is_said():
    found = connectives.shares(anyones(300), population=True)
    assert found.labels_needed(0.03) == pytest.approx(1067, rel=0.03)
    assert "the file is too small" in repr(found)
    with pytest.raises(InputError, match=r"0\.03 for 3 points"):
        found.labels_needed(3)


@pytest.fixture
def sheet(tmp_path):
    table = comments().assign(parent="Shall we?")
    table["comment"] = "=" + table.comment + "\nThanks"
    return predict(table, coding_sheet=tmp_path / "sheet.xlsx").rows(), tmp_path / "sheet.xlsx"


def right(_, text):
    return truth([text])[0]


def test_a_coding_sheet_is_the_shuffled_sample_with_nothing_of_the_model(sheet, tmp_path):
    rows, file = sheet
    written, page = pd.read_excel(file), openpyxl.load_workbook(file).active
    assert list(written) == ["key", "claim", "parent", "comment", "label"]
    assert sorted(written.comment) == sorted(rows.comment[rows.check == "sample"])
    assert list(written.comment) != list(rows.comment[rows.check == "sample"])
    assert (page["D2"].alignment.wrap_text, page["D2"].data_type) == (True, "s")
    [rule] = page.data_validations.dataValidation
    assert (rule.formula1, str(rule.sqref)) == ('"support,attack,neutral"', "E2:E101")
    connectives.shares(rows[["comment", "label", "check"]], codebook=BOOK, coding_sheet=tmp_path / "own.xlsx")
    guide = pd.read_excel(tmp_path / "own.xlsx", "codebook")
    assert {*BOOK["labels"].values(), BOOK["instructions"]} < set(guide.definition)


def test_two_coders_give_alpha_and_their_disagreements_must_be_settled(sheet, tmp_path):
    rows, file = sheet
    ann = code(file, tmp_path / "ann.xlsx", right)
    bob = code(file, tmp_path / "bob.xlsx", lambda n, text: None if n > 89 else right(n, text) if n % 5 else "Pro")
    found = connectives.shares(rows, codes=[ann, bob])
    codes = [pd.read_excel(one).label.replace("Pro", "support") for one in (ann, bob)]
    expected = krippendorff.alpha([one.map(NAMES.index, na_action="ignore") for one in codes], None, None, "nominal")
    [(alpha, low, high, count)] = found.agreement().to_numpy()
    assert (alpha, count) == (pytest.approx(expected), 90)
    assert alpha - 0.2 < low < alpha < high < 1
    disputed = rows.comment.isin(pd.read_excel(ann).comment[codes[1].notna() & (codes[0] != codes[1])])
    assert found.table().low.isna().all()
    assert all(f"row {row + 1} " in repr(found) for row in np.flatnonzero(disputed))

    kept = predict(rows, codes=[ann, bob]).rows()
    assert kept.label.isna().all()
    settled = kept.assign(label=truth(rows.comment).where(disputed)).sample(frac=1, random_state=0)
    for again in (connectives.shares(settled), connectives.shares(settled, codes=[bob, ann])):
        pd.testing.assert_frame_equal(again.agreement(), found.agreement())
        assert covers(again.table(), true_shares(rows.comment))


def test_a_larger_sample_gets_a_sheet_of_its_new_rows_and_keeps_the_codes(sheet, tmp_path):
    rows, second = sheet[0], tmp_path / "second.csv"
    rows = predict(rows, codes=code(sheet[1], tmp_path / "ann.xlsx", right), check=130, coding_sheet=second).rows()
    new = pd.read_csv(second)
    assert len(new) == 30
    new.assign(label=truth(new.comment)).to_csv(second, sep=";", index=False)
    assert set(connectives.shares(rows, codes=second).table().labelled) == {130}


def test_sheets_that_cannot_be_right_are_refused_and_a_filled_one_is_never_replaced(sheet, tmp_path):
    rows, file = sheet
    ann, slip = code(file, tmp_path / "ann.xlsx", right), code(file, tmp_path / "slip.xlsx", lambda *_: "suport")
    for table, codes, message in [
        (rows, [ann, ann], "twice"),
        (rows, file, "has no labels"),
        (rows, slip, r"slip\.xlsx, row 2: unknown label 'suport'"),
        (rows.assign(claim="Trams are good."), ann, "other comments or claims"),
    ]:
        with pytest.raises(InputError, match=message):
            connectives.shares(table, codes=codes)
    with pytest.raises(InputError, match="would be lost"):
        predict(rows, coding_sheet=ann, overwrite=True)


@pytest.mark.parametrize(
    ("table", "keywords", "message"),
    [
        (lambda: anyones().drop(columns="check"), {}, "no random sample"),
        (lambda: anyones()[["label", "check"]], {"distinct": True}, "needs the comments"),
        (anyones, {"by": "partie"}, "Did you mean 'party'"),
        (lambda: anyones().assign(id=range(1000)), {"by": "id"}, "1,000 groups"),
        (lambda: anyones().assign(p_support=60, p_attack=30, p_neutral=10), {}, "no probability"),
        (lambda: anyones().assign(prediction=range(1000)), {}, "1,000 different predictions"),
    ],
)
def test_what_cannot_give_shares_is_refused(table, keywords, message):
    with pytest.raises(InputError, match=message):
        connectives.shares(table(), **keywords)


@pytest.mark.parametrize("keywords", [{}, {"distinct": True, "population": True}])
def test_the_rows_without_texts_give_every_number_again(keywords, tmp_path):
    table = comments(400).iloc[[*range(400), *[0] * 60, 1, 1, 2]].assign(email="ann@example.org")
    table.iloc[5, 0] = "[deleted]"
    rows = filled(predict(table, by="party").rows())
    rows.loc[rows.label.dropna().index[:6], "label"] = ["?", "mixed"] * 3
    found = connectives.shares(rows, by="party", label=["?=drop", "mixed"], output=tmp_path, **keywords)
    again = connectives.shares(tmp_path / "rows.csv", by="party", **keywords)
    assert found.table().low.notna().all()
    pd.testing.assert_frame_equal(again.table(), found.table())
    pd.testing.assert_frame_equal(again.differences(), found.differences())
    assert again.methods() == found.methods()
    for file in tmp_path.iterdir():
        assert not any(secret.encode() in file.read_bytes() for secret in ("idea", "ann@", rows.draw[9][:12]))


def test_the_folder_is_written_again_unless_a_file_was_edited_or_is_the_input(tmp_path):
    table = anyones()
    connectives.shares(table, by="party", output=tmp_path)
    connectives.shares(table, output=tmp_path)
    assert not (tmp_path / "differences.csv").exists()
    with pytest.raises(InputError, match="is the table that is read"):
        connectives.shares(tmp_path / "rows.csv", output=tmp_path, overwrite=True)
    (tmp_path / "methods.txt").write_text("My own words")
    with pytest.raises(InputError, match=r"methods\.txt exists"):
        connectives.shares(table, output=tmp_path)


def test_the_command_loads_no_model_and_leaves_its_table_alone(tmp_path):
    anyones().to_csv(file := tmp_path / "table.csv", index=False)
    script = f"""
import sys
from connectives.harness.cli.main import main
assert main(["shares", {str(file)!r}, "--by", "party", "--margin", "0.05", "--claim", {CLAIM!r}]) == 0
assert not {{"torch", "transformers", "sklearn", "pandas", "matplotlib"}} & set(sys.modules)
"""
    content = file.read_bytes()
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert "For ±5 points" in done.stdout, done.stderr
    assert "--by party" in done.stdout
    assert file.read_bytes() == content


def test_the_bundled_sheets_still_fit_the_sample_that_the_manual_draws():
    """They also pin the sheets' keys and the texts' fingerprints, which users' files hold."""
    claim, codes = "The town centre should be closed to cars.", sorted(ROOT.glob("examples/codes-*.csv"))
    rows = predict(ROOT / "examples/consultation.csv", claim=claim, by="theme", check=60, codes=codes).rows()
    assert list(rows.coded_2.notna()) == list(rows.check == "sample")
    found = connectives.shares(rows.assign(label=rows.coded_1), by="theme")
    assert found.table().low.notna().all()
    assert found.agreement().alpha[0] == pytest.approx(0.81, abs=0.005)


def test_remesh_goes_from_comments_to_the_papers_folder(corpora, tiny_ensemble, tmp_path, monkeypatch, capsys):
    """The participants' own answers stand in for two coders, one of whom errs on every tenth row."""
    monkeypatch.chdir(tmp_path)
    corpus = pd.read_csv(corpora / "remesh/foreign_intervention.csv")
    corpus.drop(columns="label").to_csv("comments.csv", index=False)
    answers = dict(zip(corpus.text.str.strip(), corpus.label, strict=True))
    first = "predict --data comments.csv --by party --check 150 --output labelled.csv --coding-sheet sheet.xlsx"
    assert main(first.split()) == 0
    code("sheet.xlsx", "ann.xlsx", lambda _, text: answers[text.strip()])
    code("sheet.xlsx", "bob.xlsx", lambda number, text: answers[text.strip()] if number % 10 else "neutral")
    assert (
        main(["predict", "--data", "labelled.csv", "--output", "labelled.csv", "--codes", "ann.xlsx", "bob.xlsx"]) == 0
    )
    assert "The coders disagree" in capsys.readouterr().out
    rows = pd.read_csv("labelled.csv")
    rows.assign(label=rows.coded_1.where(rows.coded_1 != rows.coded_2)).to_csv("labelled.csv", index=False)
    assert main(["shares", "labelled.csv", "--by", "party", "--output", "paper"]) == 0

    support = pd.read_csv("paper/shares.csv").query("label == 'support'").set_index("party")
    assert covers(support.loc[["Democrat", "Republican"]], np.array([94 / 109, 55 / 96]))
    gap = pd.read_csv("paper/differences.csv", index_col=[1, 2, 3]).loc["support", "Democrat", "Republican"]
    assert gap.low < 94 / 109 - 55 / 96 < gap.high
    assert gap.p < 0.05
    methods = (tmp_path / "paper/methods.txt").read_text(encoding="utf-8-sig")
    for part in ("tiny-bert, revision", "spread over party", "2 coders", "alpha was 0.", "Science, 382", "Holm, S."):
        assert part in methods
    assert str(tmp_path.parent) not in methods
    assert (tmp_path / "paper/shares.pdf").read_bytes().startswith(b"%PDF")
    again = connectives.shares("paper/rows.csv", by="party")
    pd.testing.assert_frame_equal(again.table(), pd.read_csv("paper/shares.csv"))
    pd.testing.assert_frame_equal(again.agreement(), pd.read_csv("paper/agreement.csv"))


@pytest.mark.parametrize("keywords", [{"label": "mixed"}, {"codebook": BOOK}])
def test_a_slip_among_ones_own_labels_is_named(keywords):
    table = anyones().drop(columns="prediction").replace({"neutral": "zzz"})
    with pytest.raises(InputError, match=r"unknown label 'zzz'(?s:.*)Use attack/support/"):
        connectives.shares(table, **keywords)


@pytest.mark.parametrize("words", [("positive", "negative", "neutral"), ("1", "-1", "0"), ("Yes", "No", "Unclear")])
def test_predictions_in_other_words_than_the_labels_must_be_mapped(words):
    table = anyones()
    other = table.replace({"prediction": dict(zip(("FAVOR", "Against", "NONE"), words, strict=True))})
    with pytest.raises(InputError, match="Say what each prediction means"):
        connectives.shares(other)
    mapped = connectives.shares(other, label=dict(zip(words, NAMES, strict=True)))
    pd.testing.assert_frame_equal(mapped.table(), connectives.shares(table).table())


@pytest.mark.parametrize("slip", ["suport", "Attack."])
def test_a_slip_in_the_predictions_is_no_category(slip):
    table = anyones()
    table.loc[3, "prediction"] = slip
    with pytest.raises(InputError, match=f"row 4: the prediction '{slip}' is no label"):
        connectives.shares(table)


def test_without_predictions_the_option_may_declare_all_labels():
    table = anyones().drop(columns="prediction")
    found = connectives.shares(table.replace(dict(zip(NAMES, "abc", strict=True))), label=list("abc")).table()
    assert list(found.label) == list("abc")
    assert list(found.share) == pytest.approx(list(connectives.shares(table).table().share))


def test_another_tools_column_in_our_table_takes_the_place_of_our_predictions():
    rows = labelled().assign(other=lambda rows: truth(rows.comment))
    found = connectives.shares(rows, column={"prediction": "other"})
    alone = rows[["claim", "comment", "label", "check"]].assign(prediction=rows.other)
    pd.testing.assert_frame_equal(found.table(), connectives.shares(alone).table())
    assert "cued" not in found.methods()


def test_joined_tables_for_a_claim_and_a_target_keep_their_own_shares():
    parts = [labelled(), filled(predict(comments(200, 1000, (0.1, 0.8, 0.1)), target="cars").rows())]
    apart = pd.concat([connectives.shares(part).table() for part in parts], ignore_index=True)
    pd.testing.assert_frame_equal(connectives.shares(pd.concat(parts)).table(), apart)
    with pytest.raises(InputError, match="a claim in some rows and a target in others"):
        predict(pd.concat(parts))


def test_a_row_that_a_join_has_repeated_does_not_count_twice_in_a_group():
    rows = labelled()
    twice = pd.concat([rows.assign(theme="a"), rows.assign(theme="b")])
    with pytest.raises(InputError, match=r"repeats row \d+ of the sample"):
        connectives.shares(twice)
    assert list(connectives.shares(twice, by="theme").table().low) == list(connectives.shares(rows).table().low) * 2


def test_a_sheet_that_comes_back_later_never_replaces_another_coders(sheet, tmp_path):
    rows, file = sheet
    ann, bob = code(file, tmp_path / "ann.xlsx", right), code(file, tmp_path / "bob.xlsx", lambda *_: "support")
    first = predict(rows, codes=ann).rows()
    both = predict(first, codes=[ann, bob]).rows()
    for table, codes in ((first, bob), (both, ann)):
        with pytest.raises(InputError, match="codes from earlier sheets that would be lost"):
            predict(table, codes=codes)
    assert connectives.shares(both).agreement().rows[0] == 100
    alone = predict(both.drop(columns="coded_1"))
    assert (alone.shares().share[0], alone.rows().coded_1.count(), alone.rows().coded_2.count()) == (1, 0, 100)


def test_a_sheet_that_was_sorted_without_its_keys_is_refused(sheet):
    codes = pd.read_excel(sheet[1]).assign(label=lambda rows: truth(rows.comment))
    with pytest.raises(InputError, match="beside the key of another"):
        connectives.shares(sheet[0], codes=[codes.sort_values("comment").assign(key=list(codes.key))])


def test_the_methods_count_only_the_labels_that_there_are(sheet):
    assert "People labelled 0 of the 100 in a simple random sample" in connectives.shares(sheet[0]).methods()
