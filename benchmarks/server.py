"""How many requests a second the harness makes of a loopback server that takes 100 ms for each.

    python benchmarks/server.py [--concurrency N]

The server has a process of its own. The time covers writing the questions, and reading and caching the replies.
"""

import argparse
import json
import multiprocessing
import os
import tempfile
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from connectives.harness.models.loading import open_model
from connectives.harness.models.options import ModelOptions

SECONDS_EACH = 0.1
CONNECTIVES = ["so", "but", "when", "in fact"]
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
    parser.add_argument("--texts", type=int, default=250)
    arguments = parser.parse_args()
    server = Server(("127.0.0.1", 0), Handler)
    server.requests = multiprocessing.Value("i", 0)
    multiprocessing.get_context("fork").Process(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as os.environ["CONNECTIVES_CACHE"]:
        options = ModelOptions(base_url=f"http://127.0.0.1:{server.server_port}/v1", concurrency=arguments.concurrency)
        model = open_model("benchmark", options, "float32")
        texts = [f"It rained for {hours} hours, [MASK] we left." for hours in range(arguments.texts)]
        start = time.perf_counter()
        model.score(texts, CONNECTIVES)
        seconds = time.perf_counter() - start
    count = server.requests.value
    print(f"{count / seconds:.0f} requests a second ({count:,} in {seconds:.1f} s, {arguments.concurrency} at a time)")


if __name__ == "__main__":
    main()
