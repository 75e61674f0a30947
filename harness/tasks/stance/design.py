"""Which rows a system is fitted on, and which it then labels: train and test, or folds over topics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.rows import STANCE_LABELS
from connectives.harness.display.text import counted
from connectives.harness.results.store import Row
from connectives.harness.tasks.corpus import Corpus
from connectives.harness.tasks.stance.features import row_pairs
from connectives.harness.tasks.stance.linear import Rows
from connectives.harness.userdata.clauses import clause_key


@dataclass(frozen=True)
class Design:
    rows: Sequence[Row]
    folds: list[tuple[Rows, Rows]]
    """The rows to fit on, and those to label. There is one fold unless the user asked for more."""
    splits: Sequence[str]
    """Those that `rows` come from."""

    @classmethod
    def of(cls, corpus: Corpus, splits: Sequence[str]) -> "Design":
        present = [split for split in splits if split in corpus.splits]
        named = np.array([split for split in present for _ in corpus.splits[split]])
        fold = np.flatnonzero(named == "train"), np.flatnonzero(named == "test")
        return cls([row for split in present for row in corpus.splits[split]], [fold], present)

    @classmethod
    def cross_validation(cls, corpus: Corpus, count: int, seed: int) -> "Design":
        """Over the rows of all splits."""
        from sklearn.model_selection import GroupKFold

        rows = [row for split in corpus.splits.values() for row in split]
        topics = [row["topic"] for row in rows]
        if len(set(topics)) < count:
            raise InputError(
                f"{corpus.name} has {counted(len(set(topics)), 'topic')}, too few for {count} folds that keep each "
                f"whole. {'Lower' if len(set(topics)) > 1 else 'Leave out'} `folds=`, "
                "or group the rows with a column topic."
            )
        design = cls(
            rows,
            list(GroupKFold(count, shuffle=True, random_state=seed).split(topics, groups=topics)),
            list(corpus.splits),
        )
        for number, (fit, _) in enumerate(design.folds, 1):
            if missing := {row["label"] for row in rows} - {rows[index]["label"] for index in fit}:
                raise InputError(
                    f"Fold {number} of {corpus.name} holds every row of one label, which leaves none to train on "
                    f"(label {min(missing)}). Give that label to rows of more topics, or try another `seed=`."
                )
        return design

    def check_trainable(self, corpus: Corpus, system: str, is_baseline: bool) -> None:
        labels = {self.rows[index]["label"] for index in self.folds[0][0]}
        if not labels:
            raise InputError(
                f"{system} needs rows to train on, and {corpus.name} has none. "
                + ("Give `train=`, or leave it out." if is_baseline else 'Give `train=`, or use `recipe="zero-shot"`.')
            )
        if missing := [name for label, name in enumerate(STANCE_LABELS[:2]) if label not in labels]:
            raise InputError(f"The train rows for {corpus.name} have no label {missing[0]}. Add some.")

    def overlap(self) -> list[str]:
        """Notes on what stands on both sides."""
        # A corpus's topics may be mere numbers, which mean nothing in another.
        topics = [
            {clause_key(claim), *([] if row["topic"].rpartition(":")[2].isdecimal() else [clause_key(row["topic"])])}
            for row, (claim, _) in zip(self.rows, row_pairs(self.rows), strict=True)
        ]
        premises = [clause_key(row["premise"]) for row in self.rows]
        seen, shared, tested = 0, set[str](), [self.rows[index] for _, held in self.folds for index in held]
        for fit, held in self.folds:
            known_topics = set[str]().union(*(topics[index] for index in fit))
            known_premises = {premises[index] for index in fit}
            seen += sum(premises[index] in known_premises for index in held)
            shared |= {self.rows[index]["topic"] for index in held if topics[index] & known_topics}
        total = len({row["topic"] for row in tested})
        note = (
            f"Also in train: the premises of {seen:,} of {len(tested):,} test rows, and {len(shared):,} of {total:,} "
            "test topics. Expect lower scores on new ones."
        )
        return [note] if seen or shared else []
