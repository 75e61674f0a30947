"""A loopback server that answers in vLLM's layout from a local model, and goes wrong on request."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import accumulate
from typing import NamedTuple


class Reply(NamedTuple):
    """What the server sends in place of its answer."""

    status: int = 200
    body: object = ""
    headers: tuple = ()


DROP, STALL = "close the connection", "send nothing until the test ends"


def chat(top):
    """A chat's reply, from the likeliest first tokens and their log-probabilities."""
    tokens = [{"token": token, "logprob": log_prob, "bytes": list(token.encode())} for token, log_prob in top]
    choice = {"index": 0, "message": {"role": "assistant", "content": top[0][0]}, "finish_reason": "length"}
    return {"choices": [choice | {"logprobs": {"content": [tokens[0] | {"top_logprobs": tokens}]}}]}


def said(body, text, thought=None, log_probs=False):
    """A chat's reply in words, each of which is a token. Any thought comes first, and the request's limit cuts both."""
    thinking = thought.split(" ") if thought else []
    words = [*thinking, *text.split(" ")]
    given = words[: body.get("max_tokens") or body.get("max_completion_tokens")]
    message = {"content": " ".join(given[len(thinking) :]), "reasoning": " ".join(given[: len(thinking)]) or None}
    choice = {"message": message, "finish_reason": "stop" if given == words else "length", "logprobs": None}
    if log_probs and body.get("logprobs"):
        choice["logprobs"] = {
            "content": [chat([(one, -0.01)])["choices"][0]["logprobs"]["content"][0] for one in given]
        }
    return {"choices": [choice]}


def rejection(message, status=400):
    return Reply(status, {"error": {"message": message, "type": "invalid_request_error"}})


def options_in(body):
    """The lettered options of a question."""
    lines = body["messages"][-1]["content"].splitlines()
    return {line[0]: line[3:] for line in lines if line[1:3] == ". "}


def echoing(folder):
    """Answer completions as vLLM does: the prompt's tokens, of which the first has no probability, and one more."""
    import torch
    import transformers

    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    tokenizer, lock = transformers.AutoTokenizer.from_pretrained(folder), threading.Lock()

    def answer(body):
        assert (body["echo"], body["max_tokens"]) == (True, 1)
        with lock, torch.no_grad():
            ids = tokenizer(body["prompt"])["input_ids"]
            log_probs = model(torch.tensor([ids])).logits[0].log_softmax(1)
            ids.append(int(log_probs[-1].argmax()))
            tokens = [tokenizer.decode([one]) for one in ids]
        echo = {
            "tokens": tokens,
            "token_logprobs": [None, *(float(row[one]) for row, one in zip(log_probs, ids[1:], strict=True))],
            "text_offset": [0, *accumulate(map(len, tokens[:-1]))],
        }
        return {"choices": [{"index": 0, "text": body["prompt"] + tokens[-1], "logprobs": echo}]}

    return answer


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer, self.url = answer, f"http://127.0.0.1:{self.server_port}/v1"
        self.faults, self.requests, self.ended = [], [], threading.Event()
        self.models, self.listings = None, []


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_GET(self):
        self.server.listings.append(self.headers)
        self.send(Reply(501) if self.server.models is None else {"object": "list", "data": self.server.models})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        try:
            reply = self.server.faults.pop(0)
        except IndexError:
            reply = self.server.answer(body)
        self.send(reply)

    def send(self, reply):
        if reply in (DROP, STALL):
            self.close_connection = True
            self.server.ended.wait(0 if reply == DROP else None)
            return
        status, content, headers = reply if isinstance(reply, Reply) else Reply(body=reply)
        content = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **dict(headers),
        }.items():
            self.send_header(name, value)
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def serving(answer):
    """Run a server that gives `answer(body)` to each request, once its `faults` are used up."""
    with Server(answer) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.ended.set()
            server.shutdown()
