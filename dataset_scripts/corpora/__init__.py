"""The built-in configs, from a module for each corpus. A config's name is also what `run` takes as a task."""

from connectives.dataset_scripts.config import Config
from connectives.dataset_scripts.corpora import (
    argkp,
    argmin,
    arz_wiki,
    explica,
    gum,
    ibmcs,
    perspectrum,
    ruby,
    sample,
    scenarios,
)
from connectives.errors import unknown_name

_CORPORA = (scenarios, ruby, sample, perspectrum, ibmcs, argkp, argmin, explica, gum, arz_wiki)
CONFIGS: dict[str, Config] = {config.name: config for corpus in _CORPORA for config in corpus.CONFIGS}


def get_config(name: str) -> Config:
    if name not in CONFIGS:
        raise unknown_name("config", name, CONFIGS)
    return CONFIGS[name]
