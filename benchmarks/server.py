"""How many comments a second `predict` labels with a loopback server that takes 100 ms for each reply.

    python benchmarks/server.py [--concurrency N] [--comments N]

The server has a process of its own. The time covers all of `predict` but its imports: reading the table, writing the
questions, reading and caching the replies, and drawing the sample. The result goes to docs/results/server.json.
"""

import argparse
import json
import multiprocessing
import os
import tempfile
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas

import connectives
from connectives.harness.models.options import ModelOptions

SECONDS_EACH = 0.1
TOP = [{"token": letter, "logprob": -1.0 - place} for place, letter in enumerate("ABCDEFGHIJKLMNOPQRST")]
REPLY = json.dumps({"choices": [{"logprobs": {"content": [{**TOP[0], "top_logprobs": TOP}]}}]}).encode()


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(SECONDS_EACH)
        with self.server.requests.get_lock():
            self.server.requests.value += 1
        self.send_response(200)
        self.send_header("Content-Length", str(len(REPLY)))
        self.end_headers()
        self.wfile.write(REPLY)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--concurrency", type=int, default=ModelOptions().concurrency)
    parser.add_argument("--comments", type=int, default=3000)
    parser.add_argument("--output", type=Path, default=Path(__file__).parent.parent / "docs/results/server.json")
    arguments = parser.parse_args()
    server = Server(("127.0.0.1", 0), Handler)
    server.requests = multiprocessing.Value("i", 0)
    multiprocessing.get_context("fork").Process(target=server.serve_forever, daemon=True).start()
    asked = {"model": "benchmark", "base_url": f"http://127.0.0.1:{server.server_port}/v1"}
    asked |= {"claim": "Cities should ban cars.", "concurrency": arguments.concurrency}
    texts = [
        f"I waited {minutes} minutes for the bus today, so I need my car." for minutes in range(arguments.comments)
    ]
    with tempfile.TemporaryDirectory() as os.environ["CONNECTIVES_CACHE"]:
        connectives.predict(pandas.DataFrame({"text": ["This one only has all libraries imported."]}), **asked)
        start = time.perf_counter()
        labelled = connectives.predict(pandas.DataFrame({"text": texts}), **asked)
        seconds = time.perf_counter() - start
    measured = {
        "comments": int(labelled.rows().prediction.notna().sum()),
        "requests": server.requests.value - 1,
        "concurrency": arguments.concurrency,
        "seconds": round(seconds, 2),
    }
    print(f"{measured['comments'] / seconds:.0f} comments a second: {measured}")
    arguments.output.write_text(json.dumps(measured, indent=1) + "\n")


if __name__ == "__main__":
    main()
