"""No option is passed over, and no cell is read by a guess."""

import pandas
import pytest
from datasets import ClassLabel, Dataset

from connectives import InputError
from connectives.harness.cli.main import main
from connectives.harness.labelling.coding import read_coding
from connectives.harness.labelling.labels import USUAL, LabelSet
from connectives.harness.labelling.options import SharesOptions
from connectives.harness.labelling.reading import read_comments
from connectives.harness.tables.reading import refusing_unused_options
from connectives.harness.tables.sheets import ReadOptions
from connectives.harness.tasks.registry import user_corpus
from connectives.harness.tasks.runner import load_corpora
from tests.formats import STORED
from tests.tables.samples import PLAIN, SO_BUT, STANCE, changed, save, workbook

GAPS = ["It rained, [MASK] we left.", "It rained, [MASK] we sang."]


def numbered(*labels):
    return pandas.DataFrame(
        [[*row[:3], labels[n % len(labels)]] for n, row in enumerate(STANCE[1:])], columns=STANCE[0]
    )


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.csv", "train.csv", "test.csv"):
        save(tmp_path / name, STANCE)
    save(tmp_path / "pairs.csv", SO_BUT)
    save(tmp_path / "bare.csv", [row[1:3] for row in STANCE])
    save(tmp_path / "left.csv", [["masked"], [GAPS[0]], ["It rained, [MASK] so we left, sadly."]])
    save(tmp_path / "joined.csv", [["arg1", "arg2", "answer"], ["It rained.", "Yet we sang.", "yet"]])
    save(tmp_path / "rare.csv", [*STANCE, *STANCE[1:] * 2, [*STANCE[1][:2], "It is Monday.", "neutral"]])
    workbook(tmp_path / "b.xlsx", data=changed(changed(STANCE, 1, "claim", "Motion"), 2, "label", "backs"))
    return tmp_path


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run --data a.csv --label suport=drop", "Did you mean 'support'"),
        ("run --data a.csv --label neutral=drop", "matches no row"),
        ("run --data a.csv --column claim=Claims", "Did you mean 'claim'"),
        ("run --data a.csv --column pair_id=topic", "pair_id, which changes nothing"),
        ("run --data a.csv --column split=", "split, which changes nothing"),
        ("run --data a.csv --sheet data", "--sheet is for workbooks"),
        ("run --data a.csv --data-config en", "--data-config is for dataset folders"),
        ("run --data a.csv --source .", "--source is for built-in configs"),
        ("run --data b.xlsx --column claim=Motion --label backs=pro --encoding cp1252", "--encoding is for text files"),
        ("run --task en --label a=drop", "--label is for your own tables"),
        ("run --task en --column claim=Motion", "--column is for your own tables"),
        ("run --data pairs.csv --train-limit 5", "--train-limit changes nothing"),
        ("run --train train.csv --test sample --recipe zero-shot --train-limit 5", "--train-limit changes nothing"),
        ("run --data pairs.csv --recipe paper", "--recipe is for stance"),
        ("run --data train.csv test.csv", "--train and --test"),
        ("run --data rare.csv", "30 support, 30 attack and 1 neutral"),
        ("run --data joined.csv", "row 2: the answer 'yet' still stands after the gap"),
        ("score --data joined.csv", "row 2: the answer 'yet' still stands after the gap"),
        ("score --data left.csv", "row 3: the answer 'so' still stands after the gap"),
        ("score --data left.csv --keep-case", "--keep-case is for clauses"),
        ("score --data a.csv --label support=drop", "no labels are read"),
        ("score We___go --sheet data", "--sheet is for your own tables"),
        ("score We___go --premise-first", "are for the clauses"),
        ("predict --data a.csv --label suport=drop", "Did you mean 'support'"),
        ("predict --data a.csv --column label=Stanze", "Unknown column for the label"),
        ("predict --data bare.csv --label backs=support", "no labels are read"),
        ("predict --data b.xlsx --column claim=Motion", "row 2: unknown label 'backs'"),
        ("mine --data . --connectives so but --output a.csv --overwrite", "is the input"),
        ("survey export --task en --sheet data", "--sheet is for your own tables"),
    ],
)
def test_it_is_refused_before_a_model_is_needed(files, capsys, command, message):
    model = ["--model", "none"] if command.split()[0] in ("run", "score", "predict") else []
    assert main([*command.split(), *model]) == 1
    assert message in capsys.readouterr().err


def test_an_option_need_serve_only_one_table(files):
    options = {"column": "claim=Motion", "label": "backs=support", "sheet": "data", "encoding": "cp1252"}
    first, second, _ = load_corpora({"data": ["a.csv", "b.xlsx"], "task": "en", "train_limit": 12, **options}, [])
    assert first.splits == second.splits


def typed_labels(table, reading):
    with refusing_unused_options(reading):
        given = read_comments(table, reading, SharesOptions(), to_score=True)
        coding = read_coding(given, LabelSet(USUAL, reading.labels), reading, SharesOptions())
    return {row: label for row, label in enumerate(coding.spelt(coding.typed)) if label}


def test_a_partly_labelled_table_takes_the_spellings_of_labels_that_it_lacks_so_far():
    options = ReadOptions(label={"backs": "support", "refutes": "attack", "neutral": "drop"})
    assert typed_labels(numbered("backs", "", "NA", None), options) == dict.fromkeys(range(0, 20, 4), "support")
    assert typed_labels(numbered(""), options) == typed_labels(numbered("spam"), PLAIN) == {}


@pytest.mark.parametrize(
    ("labels", "mapping"),
    [
        ((0, 1, 2), {}),
        ((1, 2.0), {}),
        ((0, 1, 2), {2: "drop"}),
        ((0, 1, 2), {"neutral": "drop"}),
        ((-1, 0, 1), {-1: "attack"}),
    ],
)
def test_numbers_beyond_no_and_yes_are_refused_until_all_are_mapped(labels, mapping):
    for read in (user_corpus, typed_labels):
        with pytest.raises(InputError, match="corpora differ in what these mean"):
            read(numbered(*labels), ReadOptions(label=mapping))


@pytest.mark.parametrize(
    ("labels", "mapping", "meant"),
    [
        ((0, 1, 2), {0: "neutral", 1: "attack", 2: "support"}, [2, 0, 1]),
        ((-1, 1), {-1: "attack"}, [0, 1, 0]),
        ((-1, 0, 1), {-1: "drop"}, [0, 1, 0]),
    ],
)
def test_mapped_numbers_are_read(labels, mapping, meant):
    rows = user_corpus(numbered(*labels), ReadOptions(label=mapping)).splits["test"]
    assert [row["label"] for row in rows[:3]] == meant


def test_class_names_and_our_own_rows_need_no_mapping():
    named = Dataset.from_pandas(numbered(0, 1, 2)).cast_column("label", ClassLabel(names=["none", "against", "favor"]))
    assert [row["label"] for row in user_corpus(named, PLAIN).splits["test"][:3]] == [2, 0, 1]
    [stored] = (STORED.parent / "2" / "three-label-run" / "rows").glob("*best*")
    rows = user_corpus(stored, PLAIN).splits["test"]
    assert [row["label"] for row in rows] == list(pandas.read_json(stored, lines=True)["label"])
    built = user_corpus(pandas.DataFrame(rows), ReadOptions(label="neutral=drop"))
    assert {row["label"] for row in built.splits["test"]} == {0, 1}


def people(**columns):
    return [row["people"] for row in user_corpus(pandas.DataFrame({"masked": GAPS, **columns}), PLAIN).splits["test"]]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"count_so": ["1.200", "5"], "count_but": 300}, "row 1: count_so is '1.200'"),
        ({"count_so": ["1.200", "5.0"], "count_but": 300}, "row 1: count_so is '1.200'"),
        *(
            ({"rating_so": [2, code], "rating_but": 6}, f"row 2: the rating {code} lies far off")
            for code in (99, -9, 77)
        ),
        ({"answer": ["so", '{"Q0":"so","Q1":"but"}']}, "row 2: .* is no connective"),
        ({"answer": ["{'Q0': 'so'}", "but"]}, "row 1: .* is no connective"),
        ({"masked": [GAPS[0], "We go, [MASK] But we stay."], "count_so": 1, "count_but": 3}, "row 2: the answer 'but'"),
    ],
)
def test_an_answer_that_would_be_misread_is_refused_by_its_row(columns, message):
    with pytest.raises(InputError, match=message):
        people(**columns)


def test_answers_that_are_clear_are_read():
    assert people(answer=['{"Q0":"so"}', '["but"]']) == [{"so": 1}, {"but": 1}]
    assert people(count_so=["1.000", "0.250"], count_but=["0", "0.750"])[0] == {"so": 1, "but": 0}
    assert people(rating_so=[99, 3], rating_but=[20, 80])[0] == {"so": 99, "but": 20}
    assert len(people(masked=["It was free, [MASK] so many came.", GAPS[1]], answer=["so", "but"])) == 2
