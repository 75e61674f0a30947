"""The `datasets` builder of every config."""

from collections.abc import Iterator

import datasets

from connectives.dataset_scripts.configs import CONFIGS, get_config
from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.features import features_of
from connectives.dataset_scripts.paths import DATA, cache_root
from connectives.dataset_scripts.readers import Source
from connectives.dataset_scripts.rows import Row


class CorpusBuilder(datasets.GeneratorBasedBuilder):  # type: ignore[misc]
    """It reads its source first, so that its cache is keyed by the content and is never stale."""

    VERSION = datasets.Version("1.0.0")

    def __init__(self, config_name: str, source: Source = None) -> None:
        self.spec = get_config(config_name)
        reader = self.spec.reader(config_name, [files for one in CONFIGS.values() for files in one.reader.LAYOUTS])
        self.records = reader.records(source)
        self.altered = reader.altered
        code = [path.read_text(encoding="utf-8") for path in sorted(DATA.parent.rglob("*.py"))]
        super().__init__(
            cache_dir=str(cache_root() / "corpora"),
            dataset_name=self.spec.dataset,
            config_name=config_name,
            hash=digest([self.records, code]),
        )

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(
            description=self.spec.summary, license=self.spec.license, features=features_of(self.spec)
        )

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(name=split, gen_kwargs={"split": split}) for split in self.spec.splits]

    def _generate_examples(self, split: str) -> Iterator[tuple[int, Row]]:
        for position, record in enumerate(self.records):
            if record.split == split:
                yield position, self.spec.schema.row(record.fields, position)
