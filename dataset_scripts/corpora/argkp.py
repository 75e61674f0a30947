"""ArgKP (Bar-Haim et al. 2020), with the test topics of the shared task on key point analysis."""

from connectives.dataset_scripts.config import STANCE, Card, Config
from connectives.dataset_scripts.download import Upstream
from connectives.dataset_scripts.parsing import read_table, translate
from connectives.dataset_scripts.readers import ExternalReader, Record, Release
from connectives.dataset_scripts.rows import STANCE_LABELS
from connectives.dataset_scripts.sources import Copy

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


CARD = Card(
    "argkp",
    """\
Written and labelled by crowd workers for Bar-Haim et al. (2020) and Friedman et al. (2021), and taken from
[IBM/KPA_2021_shared_task](https://github.com/IBM/KPA_2021_shared_task) at commit `2f5e2d5`. CDLA-Sharing-1.0, © IBM.
Our claim and `topic` are IBM's `topic`, our premise is `argument`, and our `id` joins the split and `arg_id`. We add
the masked fields and leave out the key points.

Train, validation and test have 24, 4 and 3 topics, and share none. With three topics, a test figure says little about
other topics. Many arguments restate their side outright, which makes them easier than arguments found in running text.
""",
    "Bar-Haim et al. (2020) and Friedman et al. (2021), © IBM",
    (
        "Roy Bar-Haim, Lilach Eden, Roni Friedman, Yoav Kantor, Dan Lahav and Noam Slonim. 2020. From Arguments to "
        "Key Points: Towards Automatic Argument Summarization. ACL.",
        "Roni Friedman, Lena Dankin, Yufang Hou, Ranit Aharonov, Yoav Katz and Noam Slonim. 2021. Overview of the "
        "2021 Key Point Analysis Shared Task. Workshop on Argument Mining.",
    ),
)
CONFIGS = [
    Config(
        "argkp",
        "Crowd workers' arguments on debate motions",
        STANCE,
        Argkp,
        CARD,
        STANCE_LABELS,
        origin="people",
        license="cdla-sharing-1.0",
    ),
]
