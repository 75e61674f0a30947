"""ArgKP (Bar-Haim et al. 2020), with the test topics of the shared task on key point analysis."""

from ..config import STANCE, Card, Config
from ..readers import External, Record, Release, read_table, translate
from ..sources import Copy, Upstream

COLUMNS = ("arg_id", "argument", "topic", "stance")
LABELS = {"-1": 0, "1": 1}
FILES = {"train": "arguments_train.csv", "validation": "arguments_dev.csv", "test": "arguments_test.csv"}
IN_A_CLONE = ("kpm_data/arguments_train.csv", "kpm_data/arguments_dev.csv", "test_data/arguments_test.csv")
UPSTREAM = Upstream("IBM/KPA_2021_shared_task", "2f5e2d5ad5a387fe731da2f00b423ce1d845c5d2", dict.fromkeys(IN_A_CLONE))
RELEASE = Release("argkp", (5583, 932, 723), "930f23f6f26f", "d561e2a09386")


def parse(copy: Copy) -> list[Record]:
    records = []
    for split, name in FILES.items():
        for where, row in read_table(copy, name, COLUMNS):
            fields = {
                "id": f"{split}-{row['arg_id']}",  # The test file numbers its topics and arguments from 0 again.
                "topic": row["topic"],
                "claim": row["topic"],
                "premise": row["argument"],
                "label": translate(LABELS, row["stance"], where),
            }
            records.append(Record(split, fields))
    return RELEASE.verified(records, copy)


READER, CARD = External("argkp", parse, [tuple(FILES.values()), IN_A_CLONE], UPSTREAM), Card.read("argkp")
CONFIGS = [Config("argkp", "Crowd workers' arguments on debate motions", STANCE, READER, CARD, "cdla-sharing-1.0")]
