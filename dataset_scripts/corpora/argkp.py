"""ArgKP (Bar-Haim et al. 2020), with the test topics of the shared task on key point analysis."""

from ..builder import STANCE_FEATURES, Config, CorpusBuilder, Examples
from ..readers import Release, read_table, translate
from ..rows import stance_row
from ..sources import Copy, Upstream

FILES = {"train": "arguments_train.csv", "validation": "arguments_dev.csv", "test": "arguments_test.csv"}
IN_A_CLONE = ("kpm_data/arguments_train.csv", "kpm_data/arguments_dev.csv", "test_data/arguments_test.csv")
COLUMNS = ("arg_id", "argument", "topic", "stance")


class Argkp(CorpusBuilder):
    BUILDER_CONFIGS = (
        Config(name="argkp", summary="Crowd workers' arguments on debate motions", features=STANCE_FEATURES),
    )
    SPLITS = ("train", "validation", "test")
    RELEASES = (Release("argkp", (5583, 932, 723), "930f23f6f26f", "d561e2a09386"),)
    LAYOUTS = (tuple(FILES.values()), IN_A_CLONE)
    UPSTREAM = Upstream("IBM/KPA_2021_shared_task", "2f5e2d5ad5a387fe731da2f00b423ce1d845c5d2", IN_A_CLONE)

    @staticmethod
    def _generate_examples(config: Config, copy: Copy, split: str) -> Examples:
        lines = ((name, *line) for name, file in FILES.items() for line in read_table(copy, file, COLUMNS))
        for position, (its_split, where, row) in enumerate(lines):
            if its_split == split:
                id = f"{split}-{row['arg_id']}"  # The test file numbers its topics and arguments from 0 again.
                texts = {"topic": row["topic"], "claim": row["topic"], "premise": row["argument"]}
                label = translate({"-1": 0, "1": 1}, row["stance"], where)
                yield id, stance_row(id=id, label=label, position=position, **texts)
