"""ArgKP (Bar-Haim et al. 2020), with the test topics of the shared task on key point analysis."""

from connectives.dataset_scripts.config import STANCE, Card, Config
from connectives.dataset_scripts.readers import ExternalReader, Record, Release, read_table, translate
from connectives.dataset_scripts.rows import STANCE_LABELS
from connectives.dataset_scripts.sources import Copy, Upstream

COLUMNS = ("arg_id", "argument", "topic", "stance")
LABELS = {"-1": 0, "1": 1}
FILES = {"train": "arguments_train.csv", "validation": "arguments_dev.csv", "test": "arguments_test.csv"}
UPSTREAM_FILES = ("kpm_data/arguments_train.csv", "kpm_data/arguments_dev.csv", "test_data/arguments_test.csv")


class Argkp(ExternalReader):
    CORPUS = "argkp"
    LAYOUTS = (tuple(FILES.values()), UPSTREAM_FILES)
    UPSTREAM = Upstream(
        "IBM/KPA_2021_shared_task", "2f5e2d5ad5a387fe731da2f00b423ce1d845c5d2", dict.fromkeys(UPSTREAM_FILES)
    )
    RELEASE = Release((5583, 932, 723), "930f23f6f26f", "d561e2a09386")

    def _parse(self, copy: Copy) -> list[Record]:
        records = [
            Record(
                split,
                {
                    # The test file numbers its topics and arguments from 0 again.
                    "id": f"{split}-{row['arg_id']}",
                    "topic": row["topic"],
                    "claim": row["topic"],
                    "premise": row["argument"],
                    "label": translate(LABELS, row["stance"], where),
                },
            )
            for split, name in FILES.items()
            for where, row in read_table(copy, name, COLUMNS)
        ]
        self.RELEASE.verify(records, self.CORPUS, copy.place, self._warn_of_altered_copy)
        return records


CONFIGS = [
    Config(
        "argkp",
        "Crowd workers' arguments on debate motions",
        STANCE,
        Argkp,
        Card.read("argkp"),
        STANCE_LABELS,
        origin="people",
        license="cdla-sharing-1.0",
    ),
]
