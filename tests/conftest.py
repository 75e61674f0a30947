import os
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent
SHARED = Path(os.environ.get("CONNECTIVES_SHARED", ROOT.parent / "shared"))

# Set before the libraries read them, so that no test touches the user's caches or corpora.
SCRATCH = tempfile.TemporaryDirectory(prefix="connectives-tests-")
os.environ["CONNECTIVES_CACHE"] = f"{SCRATCH.name}/connectives"
os.environ["HF_DATASETS_CACHE"] = f"{SCRATCH.name}/datasets"
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
os.environ.pop("CONNECTIVES_CORPORA", None)

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


def shared_folder(name):
    if not (SHARED / name).is_dir():
        pytest.skip(f"needs the folder {name}/ under CONNECTIVES_SHARED (see CONTRIBUTING.md)")
    return SHARED / name


@pytest.fixture(scope="session")
def corpora():
    return shared_folder("corpora")


@pytest.fixture(scope="session")
def reference():
    return shared_folder("reference")


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    from tests import tiny

    return tiny.save(tmp_path_factory.mktemp("models") / "tiny-bert")


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CONNECTIVES_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def passes(monkeypatch):
    """The forward passes that this process makes."""
    from connectives.harness.models.local.engine import Engine

    made, read = [], Engine._read

    def counted(engine, requests):
        made.extend(request.input for request in requests)
        return read(engine, requests)

    monkeypatch.setattr(Engine, "_read", counted)
    return made


@pytest.fixture(scope="session", autouse=True)
def hardware_without_bfloat16():
    """So that `auto` is float32 on every CPU and GPU. Tests of bfloat16 ask for it by name."""
    import torch

    capabilities = {name: value for name, value in torch.cpu.get_capabilities().items() if "bf16" not in name}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
        patch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation=True: False)
        yield


@pytest.fixture(scope="session")
def tiny_readers(tmp_path_factory):
    import transformers

    from tests import tiny

    folder, labels = tmp_path_factory.mktemp("readers"), {0: "entailment", 1: "not_entailment"}
    deberta = {
        "relative_attention": True,
        "position_buckets": 64,
        "pos_att_type": ["p2c", "c2p"],
        "share_att_key": True,
    }
    classifier = transformers.AutoModelForSequenceClassification
    return {
        "entailment": tiny.save(
            folder / "entailer", "deberta-v2", auto=classifier, id2label=labels, pooler_hidden_size=32, **deberta
        ),
        "similarity": tiny.save(folder / "embedder", auto=transformers.AutoModel),
    }


@pytest.fixture
def tiny_ensemble(tiny_model, tiny_readers, monkeypatch):
    """Put tiny models in the place of every language's usual ones."""
    from connectives.harness.stance import ensemble
    from connectives.languages import LANGUAGES

    for name, language in LANGUAGES.items():
        readers = language.stance.ensemble and replace(language.stance.ensemble, **tiny_readers)
        wording = replace(language.stance, model=tiny_model, ensemble=readers)
        monkeypatch.setitem(LANGUAGES, name, replace(language, stance=wording))
    monkeypatch.setitem(ensemble.SHIPPED, "multilingual", tiny_readers)
