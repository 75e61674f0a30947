import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from connectives.dataset_scripts import sources as download
from connectives.dataset_scripts.corpora.argmin import CLAIMS

HEADER = "topic\tretrievedUrl\tarchivedUrl\tsentenceHash\tsentence\tannotation\tset\n"


class Server(ThreadingHTTPServer):
    request_queue_size = 64  # Downloads come several at a time.


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        state = self.server.state
        state.requests.append(self.path)
        if self.path in state.files:
            content = state.files[self.path]
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[: len(content) // 2] if state.drop else content)
        else:
            self.send_error(404)

    def do_HEAD(self):
        self.send_error(404)

    def log_message(self, *args):
        pass


@pytest.fixture(scope="package")
def server():
    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def upstream(server, monkeypatch):
    """Stands in for GitHub and the Hub in every test here, so that none reaches another host."""
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(download, "GITHUB", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}")
    server.state = SimpleNamespace(files={}, requests=[], drop=False)
    return server.state


def write_argmin(folder, wording='it is , they say , " fine'):
    """A small corpus in argmin's layout, with sentences of our own."""
    folder.mkdir(parents=True, exist_ok=True)
    for topic in CLAIMS:
        lines = [HEADER]
        for split in ("train", "val", "test"):
            for annotation in ("Argument_for", "NoArgument", "Argument_against"):
                sentence = f'" {topic} {len(lines)} : {wording} .' if wording else "-"
                md5 = hashlib.md5(sentence.encode()).hexdigest()
                lines.append(f"{topic.replace('_', ' ')}\turl\turl\t{md5}\t{sentence}\t{annotation}\t{split}\n")
        (folder / f"{topic}.tsv").write_text("".join(lines), encoding="utf-8")
    return folder


def edit(path, old, new, count=1):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode(), count))


@pytest.fixture
def argmin(tmp_path):
    return write_argmin(tmp_path / "ukp")
