"""The table of dataset configs. A config's name is also what `run` takes as a task."""

from connectives.dataset_scripts.config import Config
from connectives.dataset_scripts.corpora import argmin, ibmcs, perspectrum, ruby, sample, scenarios
from connectives.dataset_scripts.errors import unknown_name

CONFIGS: dict[str, Config] = {
    config.name: config for corpus in (scenarios, ruby, sample, perspectrum, ibmcs, argmin) for config in corpus.CONFIGS
}


def get_config(name: str) -> Config:
    if name not in CONFIGS:
        raise unknown_name("config", name, CONFIGS)
    return CONFIGS[name]
