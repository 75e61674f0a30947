"""Put questions with lettered options to a model on this machine."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from ..asking import LETTERS, NO_THINKING, Answer, common_start
from ..base import Work
from ..passes import Pass, Request
from .runner import Runner


class LocalRespondent:
    """A causal or encoder-decoder model on this machine, asked through its chat template if it has one."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._checkpoint = runner, runner.engine.checkpoint
        self.name, self._tokenizer = self._checkpoint.name, self._checkpoint.tokenizer
        # A letter counts with and without a space before it.
        texts = [before + letter for letter in LETTERS for before in ("", "a ", "(")]
        spelt = {ids[-1] for ids in self._tokenizer(texts, add_special_tokens=False)["input_ids"]}
        self._letters = np.array(sorted(spelt), np.int32)

    def _ids(self, question: str) -> tuple[int, ...]:
        tokenizer = self._tokenizer
        if chat := tokenizer.chat_template is not None:
            turns = [{"role": "user", "content": question}]
            question = tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True, **NO_THINKING)
        return tuple(tokenizer.encode(question, add_special_tokens=not chat, verbose=False))

    def fits(self, question: str) -> bool:
        return bool(len(self._ids(question)) <= self._checkpoint.max_length)

    def _requests(self, groups: Sequence[Sequence[str]]) -> tuple[dict[Pass, Request], dict[Pass, set[str]]]:
        """Give each pass's request, and the questions that the pass answers."""
        causal, requests, asked = self._checkpoint.family.left_to_right, {}, dict[Pass, set[str]]()
        for group in groups:
            # An encoder-decoder's answer begins at its decoder's first position.
            passes = [Pass(ids, len(ids) - 1 if causal else 0) for ids in map(self._ids, group)]
            shared = common_start(*(one.ids for one in passes)) if causal else 0
            for question, one in zip(group, passes, strict=True):
                requests[one] = Request(one, self._letters, False, shared, top=True)
                asked.setdefault(one, set()).add(question)
        return requests, asked

    def answering_work(self, groups: Sequence[Sequence[str]]) -> Iterator[Work]:
        return self._runner.work(self._requests(groups)[0])

    def answer(self, groups: Sequence[Sequence[str]]) -> Iterator[tuple[str, Answer]]:
        requests, asked = self._requests(groups)
        decode = cache(lambda token: self._tokenizer.decode([token]))
        for readings in self._runner.answer(requests):
            of_letters = readings.take(self._letters).tolist()
            for row, one in enumerate(readings.passes):
                tokens = [*readings.top_tokens[row].tolist(), *self._letters.tolist()]
                log_probs = dict(zip(tokens, readings.top_log_probs[row].tolist() + of_letters[row], strict=True))
                answer = [(decode(token), log_prob) for token, log_prob in log_probs.items()]
                yield from ((question, answer) for question in asked[one])
