"""The datasets' cards, held against the Hub's own template."""

import re
from pathlib import Path

import datasets
import pytest
from huggingface_hub import DatasetCard

from connectives.dataset_scripts.build import build, card_text, config_files
from connectives.dataset_scripts.builder import DATASETS
from connectives.dataset_scripts.corpora import BUILDERS, CONFIGS
from connectives.harness.cli.main import parse
from tests.pages import blocks, commands


@pytest.mark.parametrize("dataset", DATASETS.values())
def test_a_card_has_the_hubs_sections_its_size_and_each_corpus_with_its_source_and_papers(dataset):
    configs = [config for config in CONFIGS.values() if config.dataset == dataset]
    data = {file: b"{}\n" * 200 for config in configs for file in config_files(config.name)}
    card = DatasetCard(card_text([config.name for config in configs], data))
    template = Path(DatasetCard.default_template_path).read_text(encoding="utf-8")
    required = [
        line for line in re.findall(r"^## .*", template, re.MULTILINE) if not re.search("optional|Contact", line)
    ]
    assert len(required) > 4 and set(required) <= set(card.text.splitlines())
    assert card.data.size_categories == ["n<1K" if len(data) < 5 else "1K<n<10K"]
    assert not re.search(r"[^.]\.\.[^.]", card.text)
    [bibtex] = blocks(card.text, "bibtex")
    for config in configs:
        [line] = [line for line in card.text.splitlines() if line.startswith(f"| `{config.name}` | yes")]
        assert line.count("](https://") == len(config.card.cite) + (not config.bundled)
        assert config.card.bibtex in bibtex
    assert bibtex.count("{") == bibtex.count("}")


@pytest.mark.parametrize("name", ["arz", "agreement", "sample", "explica"])
def test_a_cards_example_runs(name, request, tmp_path, monkeypatch, capsys):
    [folder] = build([name], tmp_path, None if CONFIGS[name].bundled else request.getfixturevalue("corpora")).folders
    monkeypatch.chdir(tmp_path)
    card = (folder / "README.md").read_text(encoding="utf-8")
    [example], [command] = blocks(card, "python"), commands(card)
    exec(example, {})
    printed = capsys.readouterr().out
    assert all(repr(column) in printed for column in CONFIGS[name].features)
    assert parse(command[1:]).task == [name.replace("agreement", "en")]


def test_each_script_has_its_own_datasets_builder():
    builders = {config.builder for config in CONFIGS.values()}
    assert len(builders) == len(BUILDERS.split())
    for builder in builders:
        assert issubclass(builder, datasets.GeneratorBasedBuilder)
        assert {"BUILDER_CONFIGS", "SPLITS", "_generate_examples"} <= vars(builder).keys()
