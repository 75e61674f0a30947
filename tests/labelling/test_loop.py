"""A table carries its claim and its sample through whatever users do to it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import connectives
from connectives import InputError
from tests.labelling.samples import (
    CLAIM,
    NAMES,
    command,
    comments,
    covers,
    filled,
    labelled,
    predict,
    sample,
    true_shares,
    truth,
)

GERMAN = "Die Innenstadt stirbt ohne Autos, und das ist keine gute Idee"


def through(rows, path):
    """Save a table as another program does, and read it again."""
    if path.suffix == ".xlsx":
        rows.to_excel(path, index=False)
    elif path.suffix == ".jsonl":
        rows.to_json(path, orient="records", lines=True)
    elif path.suffix == ".parquet":
        rows.to_parquet(path)
    else:
        rows.to_csv(path, index=False, sep=";", decimal=",", na_rep="NA")
    return path


def test_without_labels_there_are_counts_and_no_share():
    first = predict(comments())
    assert first.shares()[["share", "low", "high"]].isna().all(axis=None)
    assert "%" not in first.summary
    assert "100 rows to go" in first.summary
    assert f" {(first.rows().prediction == 'attack').sum()} " in first.summary


def test_predict_and_shares_give_the_same_numbers_and_need_the_claim_only_once():
    done = predict(labelled())
    assert set(done.shares().claim) == {CLAIM}
    assert covers(done.shares(), true_shares(done.rows().comment))
    pd.testing.assert_frame_equal(connectives.shares(done.rows()).table().iloc[:, :5], done.shares())


@pytest.mark.parametrize("other", [{"target": "trams"}, {"claim": "Trams should be free."}])
def test_labels_for_one_claim_are_refused_for_another(other):
    rows = labelled(target="buses")
    for table in (rows, rows[sorted(rows)], comments(4).assign(claim=[CLAIM, "No."] * 2, label="support")):
        with pytest.raises(InputError, match=r"say nothing of '[Tt]rams"):
            predict(table, **other)
    assert predict(rows, target="Buses.").shares().low.notna().all()


@pytest.mark.parametrize(
    "table", [lambda: predict(comments(), target="trams").rows(), lambda: comments().assign(claim="No.")]
)
def test_before_there_are_labels_the_claim_may_change_and_the_new_one_is_recorded(table):
    rows = filled(predict(table(), claim=CLAIM).rows())
    assert set(predict(rows).shares().claim) == set(connectives.shares(rows).table().claim) == {CLAIM}
    with pytest.raises(InputError, match="say nothing of"):
        predict(rows, claim="No.")


def test_a_noun_phrase_is_no_claim():
    with pytest.raises(InputError, match=r"`target=`.*full stop"):
        predict(comments(), claim="nuclear power")
    assert len(predict(comments(5), claim="公交车应该免费。").rows()) == 5


def test_claims_that_differ_by_case_or_a_full_stop_are_one():
    table = comments(90).assign(claim=[CLAIM, CLAIM, CLAIM.lower()[:-1]] * 30)
    assert list(predict(table).shares().claim) == [CLAIM] * 3


@pytest.mark.parametrize("text", [None, "", "[deleted]"])
def test_a_row_that_has_left_the_sample_is_named_in_every_later_run(text):
    rows = labelled()
    hard = rows.label == "neutral"
    place = rows.draw[hard].iloc[0].rpartition("|")[2]
    rows = (
        rows[~hard] if text is None else rows.assign(comment=rows.comment.mask(hard, text), label=rows.label.mask(hard))
    )
    for _ in range(2):
        done = predict(rows, check=150)
        rows = filled(done.rows())
        for table, summary in (
            (done.shares(), done.summary),
            ((found := connectives.shares(rows)).table(), repr(found)),
        ):
            assert table.share.isna().all()
            assert f"{hard.sum()} rows whose draw ended in" in summary
    assert place in predict(labelled().drop(hard.idxmax())).summary


def test_deleting_hard_rows_is_noticed_in_a_file_that_is_all_sample():
    assert predict(labelled(60).query("label != 'neutral'")).shares().share.isna().all()


def test_an_edited_or_unmarked_row_stays_in_the_sample():
    rows = labelled()
    hard, expected = rows.label == "neutral", connectives.shares(predict(rows).rows()).table()
    edited = predict(rows.assign(comment=rows.comment.mask(hard, rows.comment + " [?]")))
    assert list(edited.rows().check == "sample") == list(rows.check == "sample")
    assert list(edited.shares().share) == pytest.approx(list(expected.share), abs=0.02)
    unmarked = predict(rows.assign(check=rows.check.mask(hard, ""), label=rows.label.mask(hard)))
    assert f"{hard.sum()} rows to go" in unmarked.summary


@pytest.mark.parametrize(("mark", "label"), [("?", "?=drop"), ("n/a", "n/a=drop"), ("n/a", "?=drop"), ("drop", None)])
def test_dropped_rows_leave_the_denominator(mark, label):
    rows = labelled().replace({"label": {"neutral": mark}})
    shares = predict(rows, label=label).shares()
    sided = true_shares(rows.comment) * [1, 1, 0]
    assert covers(shares, sided / sided.sum())
    assert shares.share.sum() == pytest.approx(1)


def test_rows_to_go_are_listed_with_the_way_to_drop_them():
    rows = labelled()
    first, second = np.flatnonzero(rows.check == "sample")[:2]
    rows.loc[[first, second], "label"] = ["n/a", None]
    summary = predict(rows).summary
    assert f"2 rows to go: row {first + 1}, {second + 1}" in summary
    assert '`label={"n/a": "drop"}`' in summary


@pytest.mark.parametrize("table", [comments, lambda: predict(comments()).rows()])
def test_a_sample_of_ones_own_is_kept(table):
    marks = np.where(np.random.default_rng(3).permutation(300) < 40, "Sample", None)
    rows = table().assign(check=marks)
    done = predict(rows.assign(label=truth(rows.comment).where(rows.check.notna())), seed=5)
    assert list(done.rows().check == "sample") == list(marks == "Sample")
    assert covers(done.shares(), true_shares(rows.comment))
    assert "seed" not in connectives.shares(done.rows()).methods()


def test_a_sample_that_has_lost_rows_can_be_drawn_anew_and_keeps_the_labels():
    rows = labelled().query("label != 'neutral'")
    again = predict(rows.drop(columns=["check", "draw"]), seed=1).rows()
    assert set(again) == set(rows)
    assert again.label.count() == rows.label.count()
    assert len(sample(again) & sample(rows)) < 50
    assert predict(filled(again)).shares().low.notna().all()


def test_the_formula_guard_and_another_seed_redraw_nothing(tmp_path):
    table = comments().assign(comment=lambda rows: "@ann " + rows.comment)
    predict(table, output=tmp_path / "first.csv")
    rows = filled(pd.read_csv(tmp_path / "first.csv"))
    assert rows.comment.str.startswith("'@").all()
    done = predict(through(rows, tmp_path / "second.xlsx"), seed=1)
    assert list(done.rows().check == "sample") == list(rows.check == "sample")
    assert done.shares().low.notna().all()


def test_a_saved_labeller_gives_no_figure_from_rows_that_it_was_fitted_on(tmp_path):
    rows = labelled()
    predict(rows, save=tmp_path)
    again = connectives.predict(rows, tmp_path)
    assert "Macro-F1" not in again.summary
    assert again.quality()["rows"].sum() == 0
    alone = rows.label.value_counts(normalize=True)[NAMES]
    assert (
        list(again.shares().share) == list(connectives.shares(again.rows()).table().share) == pytest.approx(list(alone))
    )
    other = comments(50, first=1000)
    mixed = pd.concat([rows[["comment", "label"]], other.assign(label=truth(other.comment))])
    assert "on the 50 rows with a label" in connectives.predict(mixed, tmp_path, claim=CLAIM).summary


def test_a_comment_that_the_model_cannot_read_is_sampled_and_counts():
    table = pd.concat([comments(240), pd.DataFrame({"comment": [f"{GERMAN}, {n}a" for n in range(60)]})])
    rows = predict(table, language=None).rows()
    assert (rows.check[rows.skipped == "foreign (de)"] == "sample").sum() > 10
    assert covers(predict(filled(rows), language=None).shares(), true_shares(rows.comment))
    whole = predict(rows.assign(label=truth(rows.comment)), language=None)
    assert list(whole.shares().share) == pytest.approx(true_shares(rows.comment))


def test_a_released_table_gets_a_sample_of_the_foreign_comments_that_its_own_left_out():
    old = labelled(240).drop(columns=["draw", "provenance", "claim"])
    foreign = pd.DataFrame({"comment": [f"{GERMAN}, {n}a" for n in range(60)], "skipped": "foreign (de)"})
    table = pd.concat([old, foreign], ignore_index=True)
    assert connectives.shares(table).table().share.isna().all()
    rows = predict(table, language=None).rows()
    assert sample(rows[:240]) == sample(old)
    assert len(sample(rows[240:])) == 25


def test_a_file_that_is_labelled_throughout_is_counted():
    table = comments()
    done = predict(table.assign(label=truth(table.comment)))
    assert "All were counted" in done.summary
    assert "[" not in done.summary
    assert "95%" not in done.summary
    assert list(done.shares().share) == pytest.approx(true_shares(table.comment))


def test_placeholders_and_bare_links_are_skipped_and_counted():
    none = [
        "[deleted]",
        "[Removed]",
        "[ Removed by Reddit ]",
        "See attached file(s)",
        "Please see the attached letter.",
    ]
    none += ["see attachment", "N/A", "https://example.org/a?b=c", "@ann www.example.org <http://example.org>"]
    real = ["See attached: I oppose this.", "No. https://example.org", "The stop was removed", "@ann"]
    done = predict(pd.DataFrame({"comment": none + real}))
    rows = done.rows()
    assert list(rows.skipped.dropna()) == ["placeholder"] * 7 + ["link"] * 2
    assert list(rows.check == "sample") == list(rows.prediction.notna()) == [False] * 9 + [True] * 4
    assert "9 rows (7 placeholder, 2 link)" in done.summary


def test_the_sample_is_spread_over_groups_and_a_larger_one_holds_the_smaller():
    rows = predict(comments(600), by="party", check=90).rows()
    assert set(rows.party[rows.check == "sample"].value_counts()) == {30}
    plain = labelled(600)
    grown = predict(plain, by="party", check=180).rows()
    assert sample(plain) < sample(grown)
    assert len(sample(grown)) == 180
    assert grown.party[grown.check == "sample"].value_counts()["Green"] > 40
    assert sample(predict(comments(600), check=60).rows()) == sample(predict(plain, check=60).rows()) < sample(plain)


def test_a_form_letter_is_asked_for_once_and_counts_as_often_as_it_was_sent():
    letter = "That is a good idea for the town, 0a"
    table = pd.concat(
        [comments(800), pd.DataFrame({"comment": [letter, f" {letter.upper()} ".replace("0A", "0a")] * 100})]
    )
    rows = filled(predict(table).rows())
    assert rows.comment[rows.check == "sample"].str.lower().str.strip().value_counts().to_list() == [1] * 100
    done = predict(rows)
    assert covers(done.shares(), true_shares(rows.comment))
    assert "199 of the 1,000 comments are copies" in done.summary
    distinct = connectives.shares(done.rows(), distinct=True).table()
    assert set(distinct.comments) == {801}
    assert covers(distinct, true_shares(rows.comment[:801]))


def test_the_same_words_under_another_parent_are_another_comment():
    rows = predict(
        pd.DataFrame({"comment": ["I agree."] * 3, "parent": ["Free buses!", "No buses!", "No buses!"]})
    ).rows()
    assert list(rows.check == "sample") == [True, True, False]


def test_appended_comments_get_their_own_sample_which_the_first_check_does_not_shrink():
    old, new = labelled(check=100), comments(3000, first=1000, shares=(0.1, 0.8, 0.1))
    table = pd.concat([old, new], ignore_index=True)
    assert connectives.shares(table).table().share.isna().all()
    rows = filled(predict(table, check=100).rows())
    assert sample(old) < sample(rows)
    assert len(sample(rows)) == 200
    done = predict(rows, check=100)
    assert sample(done.rows()) == sample(rows)
    assert covers(done.shares(), true_shares(rows.comment))


def test_a_row_that_was_copied_to_type_a_new_comment_is_an_appended_one():
    old = labelled()
    pasted = old[:150].assign(comment=list(comments(150, first=1000).comment), label=None, check=None)
    rows = predict(pd.concat([old, pasted])).rows()
    assert (sample(rows[:300]), len(sample(rows[300:]))) == (sample(old), 50)
    assert set(rows.draw[300:].str[14:24]).isdisjoint(old.draw.str[14:24])


def test_a_few_appended_comments_only_widen_the_interval():
    old = labelled()
    before, after = (predict(table) for table in (old, pd.concat([old, comments(3, first=1000)])))
    assert sample(after.rows()) == sample(old)
    widths = [(one.shares().high - one.shares().low).to_numpy() for one in (before, after)]
    assert widths[1] - widths[0] == pytest.approx(0.009, abs=0.002)


STEPS = st.sampled_from(["sort", "append", "delete", "grow", ".csv", ".xlsx", ".jsonl", ".parquet"])


@settings(max_examples=15)
@given(st.lists(st.tuples(STEPS, st.integers(0, 99)), min_size=1, max_size=5), st.sampled_from([None, "party"]))
def test_no_label_and_no_row_of_the_sample_is_lost_whatever_is_done_to_the_table(tmp_path_factory, steps, by):
    table = comments(120).iloc[[*range(120), *[0] * 15, 1, 2, 2]]
    rows, folder = filled(predict(table, check=30, by=by).rows()), tmp_path_factory.mktemp("loop")
    for number, (step, seed) in enumerate(steps, 1):
        before, data, keywords = rows, rows, {}
        if step == "sort":
            data = rows.sample(frac=1, random_state=seed)
        elif step == "append":
            data = pd.concat([rows, comments(seed + 1, first=1000 * number), table[: seed % 5]])
        elif step == "delete":
            data = rows.drop(rows.query("check != 'sample'").sample(frac=seed / 200, random_state=seed).index)
        elif step == "grow":
            keywords = {"check": len(sample(rows)) + seed, "by": by}
        else:
            data = through(rows, folder / f"{number}{step}")
        rows = filled(predict(data, **keywords).rows().replace({"label": {"NA": None}}))
        assert sample(before) <= sample(rows)
        assert step in ("append", "grow") or sample(before) == sample(rows)
        assert (
            dict(before[["comment", "label"]].dropna().values).items()
            <= dict(rows[["comment", "label"]].dropna().values).items()
        )
        assert rows.comment[rows.check == "sample"].is_unique
    found = connectives.shares(rows).table()
    assert set(found.claim) == {CLAIM}
    assert set(found.comments) == {len(rows)}
    # One interval in twenty misses, and none by its whole width.
    assert (abs(found.share - true_shares(rows.comment)) <= found.high - found.low + 1e-9).all()
    assert connectives.shares(rows.drop(rows.check.eq("sample").idxmax())).table().share.isna().all()


@pytest.fixture
def files(tmp_path):
    source, output = tmp_path / "comments.csv", tmp_path / "labelled.csv"
    comments(150).assign(note="café").to_csv(source, index=False)
    assert command("--claim", CLAIM, "--data", source, "--output", output) == 0
    return source, output


@pytest.mark.parametrize(
    "save",
    [
        lambda rows, file: rows.to_csv(file, index=False, encoding="cp1252"),
        lambda rows, file: rows.drop(columns="prediction").to_csv(file, index=False),
        lambda rows, file: rows.rename(columns={"label": "Ann"}).to_csv(file, index=False),
        lambda rows, file: rows.assign(label=None, mine=rows.label.str[0]).to_csv(file, index=False, sep=";"),
        lambda rows, file: rows[["comment", "label"]].rename(columns={"label": "mine"}).to_csv(file, index=False),
        lambda rows, file: rows.assign(label=None, check=rows.label).to_csv(file, index=False),
        lambda rows, file: rows.assign(label=None, prediction=truth(rows.comment)).to_csv(file, index=False),
    ],
)
def test_overwrite_never_erases_labels(files, save, capsys):
    source, output = files
    assert command("--claim", CLAIM, "--data", source, "--output", output, "--overwrite") == 0
    save(filled(pd.read_csv(output)), output)
    content = output.read_bytes()
    assert command("--claim", CLAIM, "--data", source, "--output", output, "--overwrite") == 1
    assert "would be lost" in capsys.readouterr().err
    assert output.read_bytes() == content


@pytest.mark.parametrize(("column", "value"), [("prediction", "neutral"), ("prediction", "pro"), ("check", "attack")])
def test_what_was_typed_into_our_columns_stops_the_run(files, column, value, capsys):
    rows = pd.read_csv(output := files[1])
    row = (rows.prediction == "attack").idxmax()
    rows.loc[row, column] = value
    rows.to_csv(output, index=False)
    content = output.read_bytes()
    assert command("--data", output, "--output", output) == 1
    assert f"row {row + 2}" in capsys.readouterr().err
    assert output.read_bytes() == content
    rows.assign(label=rows[column].where(rows.index == row), check=None).to_csv(output, index=False)
    assert command("--data", output, "--output", output) == 0


@pytest.mark.parametrize("name", ["shares.png", "shares.pdf", "shares.csv"])
def test_our_own_shares_are_replaced_without_a_flag_and_no_other_file(files, name):
    output, shares = files[1], files[1].with_name(name)
    filled(pd.read_csv(output)).to_csv(output, index=False)
    assert [command("--data", output, "--output", output, "--shares", shares) for _ in range(2)] == [0, 0]
    shares.write_text("mine")
    assert command("--data", output, "--output", output, "--shares", shares) == 1
    assert shares.read_text() == "mine"


def test_a_file_that_cannot_be_updated_is_refused_before_scoring(files, monkeypatch, capsys):
    monkeypatch.setattr("connectives.harness.labelling.learning.cross_fit", lambda *_: pytest.fail("it was scored"))
    files[1].with_name(".~lock.labelled.csv#").touch()
    assert command("--data", files[1], "--output", files[1]) == 1
    assert "open in LibreOffice" in capsys.readouterr().err


def test_majority_without_labels_is_refused():
    with pytest.raises(InputError, match="no labels"):
        predict(comments(), recipe="majority")


@pytest.mark.filterwarnings("error")
def test_a_figure_has_no_missing_glyph(tmp_path):
    predict(labelled(target="免费公交"), shares=tmp_path / "shares.png")
    assert (tmp_path / "shares.png").read_bytes().startswith(b"\x89PNG")


def test_a_null_character_in_a_comment_leaves_a_csv_file_that_can_be_read(tmp_path):
    rows = predict(comments(20).replace({"town": "to\0wn"}, regex=True), output=tmp_path / "out.csv").rows()
    assert list(predict(tmp_path / "out.csv").rows().draw) == list(rows.draw)


@pytest.mark.parametrize("name", ["code", "consensus"])
def test_overwrite_keeps_a_column_of_ones_own_codes_that_is_filled_throughout(name, tmp_path):
    predict(comments(20)).rows().assign(**{name: ["x", "y"] * 10}).to_csv(tmp_path / "out.csv", index=False)
    with pytest.raises(InputError, match=f"would be lost .column {name}"):
        predict(comments(20), output=tmp_path / "out.csv", overwrite=True)


@pytest.mark.parametrize(("copies", "by"), [(0, "party"), (80, None)])
def test_an_uneven_sample_that_has_lost_its_record_is_not_taken_for_a_simple_one(copies, by):
    rows = filled(predict(comments().iloc[[*range(300), *[0] * copies]], by=by).rows())
    with pytest.raises(InputError, match="lacks the column draw"):
        connectives.shares(rows.drop(columns="draw"))
    again = predict(rows.drop(columns=["draw", "check"]), by=by)
    assert sample(again.rows()) == sample(rows) and again.shares().share.notna().all()
