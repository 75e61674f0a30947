"""Put questions with lettered options to a model on this machine."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache

import numpy as np

from ..base import Work
from ..passes import TOP, Pass, Request, Tokens
from ..questions import NO_ANSWER, NO_THINKING, TOO_LONG, Answer, Question, common_start, likeliest
from .runner import Runner

_TODAY = date(2024, 7, 26)  # for templates that insert the date. Llama 3.1's has this one.
_DATE_CALL = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
_LEAD_IN = " The answer is ("  # begins the reply of a model that would not begin it with a letter


class LocalRespondent:
    """A causal or encoder-decoder model on this machine, asked through its chat template if it has one."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._checkpoint = runner, runner.engine.checkpoint
        self.name, self._tokenizer = self._checkpoint.name, self._checkpoint.tokenizer
        self.template: str = "" if self._tokenizer.chat_template is None else self._tokenizer.get_chat_template()
        self._dated = _DATE_CALL.sub(lambda call: json.dumps(_TODAY.strftime(call[2])), self.template)
        self._is_causal = self._checkpoint.family.left_to_right
        self._tokens_of = cache(self._letter_tokens)
        self._decode = cache(lambda token: self._tokenizer.decode([token], clean_up_tokenization_spaces=False))

    def _letter_tokens(self, letters: str) -> Tokens:
        """A letter counts with and without a space before it."""
        texts = [before + letter for letter in letters for before in ("", "a ", "(")]
        spelt = {ids[-1] for ids in self._tokenizer(texts, add_special_tokens=False)["input_ids"]}
        return np.array(sorted(spelt), np.int32)

    def _ids(self, text: str, lead_in: str = "") -> tuple[int, ...]:
        if self.template:
            turns, settings = [{"role": "user", "content": text}], {"chat_template": self._dated, **NO_THINKING}
            text = self._tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True, **settings)
            if text.rstrip().endswith("<think>"):  # DeepSeek-R1's template opens a thought, whatever it is told
                text += "\n</think>\n\n"
        text += lead_in.lstrip() if text[-1:].isspace() else lead_in
        return tuple(self._tokenizer.encode(text, add_special_tokens=not self.template, verbose=False))

    def fits(self, text: str) -> bool:
        return bool(len(self._ids(text)) <= self._checkpoint.max_length)

    def _requests(
        self, groups: Sequence[Sequence[Question]], lead_in: str = ""
    ) -> tuple[dict[Pass, Request], dict[Pass, set[Question]]]:
        """Give each pass's request, and the questions that the pass answers. A question that is too long has none."""
        requests, asked = {}, dict[Pass, set[Question]]()
        for group in groups:
            texts = [self._ids(question.text, lead_in) for question in group]
            shared = common_start(*texts) if self._is_causal and texts[1:] else 0
            for question, ids in zip(group, texts, strict=True):
                if len(ids) <= self._checkpoint.max_length:
                    # An encoder-decoder's answer begins at its decoder's first position.
                    one = Pass(ids, len(ids) - 1 if self._is_causal else 0)
                    requests[one] = Request(one, self._tokens_of(question.letters), False, shared, top=TOP)
                    asked.setdefault(one, set()).add(question)
        return requests, asked

    def answering_work(self, groups: Sequence[Sequence[Question]]) -> Iterator[Work]:
        return self._runner.work(self._requests(groups)[0])

    def answer(self, groups: Sequence[Sequence[Question]]) -> Iterator[tuple[Question, Answer]]:
        waiting = {question: Answer(missing=TOO_LONG) for group in groups for question in group}
        for lead_in in ("", _LEAD_IN) if self._is_causal else ("",):
            left = [[question for question in group if question in waiting] for group in groups]
            for question, tokens in self._next_tokens(*self._requests(left, lead_in)):
                if question.begins_with_letter(tokens):
                    del waiting[question]
                    yield question, Answer(tokens)
                elif not lead_in:
                    waiting[question] = Answer(missing=NO_ANSWER, said=likeliest(tokens))
        yield from waiting.items()

    def _next_tokens(
        self, requests: dict[Pass, Request], asked: dict[Pass, set[Question]]
    ) -> Iterator[tuple[Question, list[tuple[str, float]]]]:
        """Give each question the likeliest tokens and its letters, with their log-probabilities."""
        for readings in self._runner.answer(requests):
            for row, one in enumerate(readings.passes):
                letters = requests[one].tokens
                ids = [*readings.top_tokens[row].tolist(), *letters.tolist()]
                log_probs = readings.top_log_probs[row].tolist() + readings.take(letters)[row].tolist()
                tokens = [
                    (self._decode(token), value) for token, value in dict(zip(ids, log_probs, strict=True)).items()
                ]
                yield from ((question, tokens) for question in asked[one])
