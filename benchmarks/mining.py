"""The miner's precision against GUM's annotation, and whether the gap of a mined item gives its answer away.

    python benchmarks/mining.py --split test --output docs/results/mining/benchmark.json

The rules were chosen with `--split train --errors`. The corpora come from CONNECTIVES_CORPORA, or are downloaded.
"""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score

from connectives import load_corpus
from connectives.dataset_scripts.corpora import gum
from connectives.dataset_scripts.finding import Finder
from connectives.dataset_scripts.mining import Text, mine_texts
from connectives.dataset_scripts.rows import Row, choice_row
from connectives.text import MASK


def precision(documents: Sequence[gum.Document], errors: bool = False) -> dict[str, Counter[str]]:
    """For each option: the finds, those that GUM marks as a connective, those between adjacent arguments, and GUM's."""
    finder = Finder(gum.OPTIONS)
    counts: dict[str, Counter[str]] = {option: Counter() for option in gum.OPTIONS}
    for document in documents:
        text = document.text
        for start, end, between in document.connectives:
            if between and text[start:end].lower() in counts:
                counts[text[start:end].lower()]["annotated"] += 1
        for find in finder.find(text):
            marked = [one for one in document.connectives if one.start <= find.start and find.end <= one.end]
            between = any(one.between and (one.start, one.end) == (find.start, find.end) for one in marked)
            counts[find.option].update(found=1, connective=int(bool(marked)), between=int(between))
            if errors and not marked:
                print(f"{text[max(find.start - 70, 0) : find.start]}<{find.option}>{text[find.end : find.end + 60]}")
    return counts


def gap_features(masked: str) -> dict[str, str]:
    """The punctuation, spaces and capitals of the three characters on each side, and of the text's two ends."""
    left, right = masked.split(MASK)
    characters = left[0] + left[-3:] + right[:3] + right[-1]
    return {str(at): "A" if one.isupper() else "a" if one.isalnum() else one for at, one in enumerate(characters)}


def gap_accuracy(rows: Sequence[Row]) -> dict[str, float]:
    """Balanced accuracy from `gap_features` alone, cross-validated by group, with the 95% margin of chance."""
    features = DictVectorizer(sparse=False).fit_transform(gap_features(row["masked"]) for row in rows)
    answers, groups = [row["answer"] for row in rows], [row["group"] for row in rows]
    model = LogisticRegression(class_weight="balanced")
    folds = cross_val_score(model, features, answers, groups=groups, cv=GroupKFold(5), scoring="balanced_accuracy")
    chance = 1 / len(set(answers))
    margin = 1.96 * float(np.sqrt(chance * (1 - chance) / len(rows)))
    return {"items": len(rows), "accuracy": round(float(folds.mean()), 3), "chance": chance, "margin": round(margin, 3)}


def mined_english(documents: Sequence[gum.Document]) -> list[Row]:
    texts = (Text(document.name, document.name, [document.text]) for document in documents)
    return [choice_row(**fields) for fields in mine_texts(texts, ["so", "but"], balance=True).fields]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--split", choices=gum.SPLITS.values(), default="train")
    parser.add_argument("--errors", action="store_true", help="print the finds that GUM does not mark")
    parser.add_argument("--output", type=Path)
    args = parser.parse_args()
    documents = list(gum.documents(gum.Gum.copies()[0]))
    figures: dict[str, Any] = {
        "split": args.split,
        "precision": precision([document for document in documents if document.split == args.split], args.errors),
        "gap": {
            "english": gap_accuracy(mined_english(documents)),
            "arz_wiki": gap_accuracy(load_corpus("arz_wiki")["test"].to_list()),
        },
    }
    print(json.dumps(figures))
    if args.output:
        args.output.parent.mkdir(parents=True, exist_ok=True)
        args.output.write_text(json.dumps(figures, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
