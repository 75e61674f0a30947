import pytest

from connectives.harness.cli.main import main
from connectives.harness.results.store import read_results
from tests import tiny


@pytest.fixture(scope="session")
def english_model(tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("models") / "tiny-roberta", "roberta", "bpe", arabic=False)


@pytest.fixture
def run(tiny_model, tmp_path):
    """Run a command on the tiny model, into `tmp_path / output`, and give its results."""

    def results(*arguments, output="out", command="run"):
        assert main([command, "--model", tiny_model, *map(str, arguments), "--output", str(tmp_path / output)]) == 0
        return read_results(tmp_path / output)

    return results
