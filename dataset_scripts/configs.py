"""The table of dataset configs. A config's name is also the name of its task."""

from dataclasses import dataclass
from typing import Literal

from connectives.dataset_scripts.errors import unknown_name

STANCE_DATASET = "masked_stance"
SO_BUT_DATASET = "ambiguous_implicit_relations"


@dataclass(frozen=True)
class Config:
    name: str
    kind: Literal["stance", "preference", "agreement"]
    language: str
    """Either `en` or `arz`. The `agreement` table covers both, and its own words are English."""
    license: str
    """The Hub's identifier of the licence."""
    summary: str
    bundled: bool = False
    """Whether the data ships with the package."""
    redistributable: bool = True
    """Whether the text may be made public."""

    @property
    def dataset(self) -> str:
        return STANCE_DATASET if self.kind == "stance" else SO_BUT_DATASET

    @property
    def splits(self) -> tuple[str, ...]:
        return ("train", "validation", "test") if self.kind == "stance" else ("test",)


CONFIGS: dict[str, Config] = {
    config.name: config
    for config in (
        Config("en", "preference", "en", "apache-2.0", "So/but items in English, model-written", bundled=True),
        Config(
            "arz", "preference", "arz", "apache-2.0", "So/but items in Egyptian Arabic, model-written", bundled=True
        ),
        Config("agreement", "agreement", "en", "apache-2.0", "Tables 8 and 9 of Ruby et al.", bundled=True),
        Config("en_original", "preference", "en", "cc-by-nc-sa-4.0", "The 22 English pairs of Ruby et al."),
        Config("sample", "stance", "en", "apache-2.0", "Model-written pairs for demos, not a benchmark", bundled=True),
        Config("perspectrum", "stance", "en", "cc-by-sa-4.0", "Claims and perspectives from debate websites"),
        Config("ibmcs", "stance", "en", "cc-by-sa-3.0", "Debate motions and claims from Wikipedia"),
        Config("argmin", "stance", "en", "other", "Web sentences on eight topics", redistributable=False),
        Config("argmin_cross_topic", "stance", "en", "other", "Argmin, split by topic", redistributable=False),
    )
}


def get_config(name: str) -> Config:
    if name not in CONFIGS:
        raise unknown_name("config", name, CONFIGS)
    return CONFIGS[name]
