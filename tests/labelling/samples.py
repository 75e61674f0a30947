"""Comments whose true labels are known, and the steps of the loop."""

import numpy as np
import openpyxl
import pandas as pd

import connectives
from connectives.harness.cli.main import main

CLAIM = "Buses should be free."
NAMES = ["support", "attack", "neutral"]
WORDS = {"support": "good", "attack": "bad", "neutral": "new"}


def comments(rows=300, first=0, shares=(0.5, 0.3, 0.2)):
    """One in six has the word of a random label. `truth` is in no column, since `predict` would copy it."""
    random = np.random.default_rng(first)
    truth = random.choice(NAMES, rows, p=shares)
    said = np.where(random.random(rows) < 1 / 6, random.choice(NAMES, rows), truth)
    texts = [
        f"That is a {WORDS[word]} idea for the town, {first + n}{label[0]}"
        for n, (word, label) in enumerate(zip(said, truth, strict=True))
    ]
    return pd.DataFrame({"comment": texts, "party": random.choice(["Blue", "Red", "Green"], rows, p=[0.6, 0.3, 0.1])})


def truth(texts):
    return pd.Series(texts).str.extract(r"\d([san])", expand=False).map({name[0]: name for name in NAMES})


def true_shares(texts):
    return truth(texts).value_counts(normalize=True).reindex(NAMES, fill_value=0).to_numpy()


def predict(data, **keywords):
    about = {} if {"claim", "target"} & {*keywords, *getattr(data, "columns", ["claim"])} else {"claim": CLAIM}
    return connectives.predict(data, **{"recipe": "cued", "language": "en"} | about | keywords)


def filled(rows):
    """Label the sample's rows that have no label."""
    labels = rows.label.astype(object)
    return rows.assign(label=labels.mask((rows.check == "sample") & labels.isna(), truth(rows.comment)))


def labelled(rows=300, **keywords):
    return filled(predict(comments(rows), **keywords).rows())


def sample(rows):
    return set(rows.comment[rows.check == "sample"])


def covers(table, shares):
    return bool(((table.low <= shares + 1e-9) & (shares - 1e-9 <= table.high)).all())


def command(*arguments):
    return main(["predict", "--recipe", "cued", "--language", "en", *map(str, arguments)])


def code(sheet, file, label_of):
    """Fill in a coding sheet as a coder does, and save it under another name."""
    workbook = openpyxl.load_workbook(sheet)
    for number, (*_, comment, label) in enumerate(workbook.active.iter_rows(min_row=2)):
        label.value = label_of(number, comment.value)
    workbook.save(file)
    return file
