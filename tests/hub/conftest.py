import socket
import time
from types import SimpleNamespace

import datasets
import pytest
from huggingface_hub import HfFileSystem, constants
from huggingface_hub.utils import _http

from connectives.harness.cli.main import main
from connectives.harness.hub import retrying as attempts
from tests.hub.server import TOKEN, Hub


@pytest.fixture(scope="session")
def server():
    hub = Hub()
    yield hub
    hub.close()


@pytest.fixture(autouse=True)
def hub(server, monkeypatch, tmp_path):
    """An empty Hub, with the user `ada` signed in. The clients can reach nothing else, and see no real token."""
    server.reset()
    resolve = socket.getaddrinfo

    def loopback_only(host, port, *args, **kwargs):
        if (host, port) not in (server.server.server_address, *server.neighbours):
            pytest.fail(f"A client tried to reach {host}:{port}")
        return resolve(host, port, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("HUGGING_FACE_HUB_TOKEN", "HF_OIDC_RESOURCE"):
        monkeypatch.delenv(name, raising=False)
    # The libraries read HF_ENDPOINT and the like on import, which other tests have done already.
    for module, settings in {
        constants: {
            "ENDPOINT": server.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hub-cache"),
            "HF_TOKEN_PATH": str(tmp_path / "token"),
            "HF_STORED_TOKENS_PATH": str(tmp_path / "stored_tokens"),
            "HF_HUB_DISABLE_XET": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": False,
            "HF_HUB_OFFLINE": False,
        },
        datasets.config: {
            "HF_ENDPOINT": server.url,
            "HUB_DATASETS_URL": server.url + "/datasets/{repo_id}/resolve/{revision}/{path}",
            "USE_PARQUET_EXPORT": False,
            "HF_HUB_OFFLINE": False,
        },
        attempts: {"sleep": server.waits.append},
        _http: {"time": SimpleNamespace(**vars(time) | {"sleep": server.waits.append})},
    }.items():
        for name, value in settings.items():
            monkeypatch.setattr(module, name, value)
    # transformers keeps one client, with the endpoint that held when it was first used.
    monkeypatch.setattr("transformers.utils.hub._hf_api", None, raising=False)
    HfFileSystem.clear_instance_cache()
    return server


@pytest.fixture
def cli(capsys):
    """Run a command that must end with this status, and return all that it printed."""

    def run(*arguments, status=0):
        capsys.readouterr()
        found = main([str(argument) for argument in arguments])
        printed = "".join(capsys.readouterr())
        assert found == status, printed
        return printed

    return run


@pytest.fixture(autouse=True)
def own_temporary_folder(monkeypatch, tmp_path_factory):
    """A dry run leaves its copies there."""
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path_factory.mktemp("temporary")))
