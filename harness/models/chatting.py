"""Ask a served chat model, and find out from its replies what it takes and how it can be read.

A request first asks for one token with its log-probabilities. Whatever goes wrong then shows what to change.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .base import Work
from .connection import Card, Fields, Post, RejectedError, Server
from .questions import (
    CUT_OFF,
    FILTERED,
    MOST_TOKENS,
    NO_ANSWER,
    NO_THINKING,
    TOO_LONG,
    Answer,
    Question,
    Tokens,
    bare,
    has_thought,
)

_LEFT_OUT = -1000  # below this, as OpenAI's -9999, a log-probability only marks a token that has none
_FEWER_TOKENS = 5  # the limit of Azure and Fireworks
_FIRST_WORDS = 20  # characters, as many as "The answer is **B**" has
_TAKE_TEMPLATE_SETTINGS = ("vllm", "sglang", "llamacpp")  # as they call themselves. Others refuse an unknown field.
_LOSE_TOKENS = ("lmdeploy", "sglang")  # from `top_logprobs`
_LIMITS = ("max_tokens", "max_completion_tokens")
_THINKING = ("reasoning_effort", "reasoning", "thinking", "chat_template_kwargs")
_LLAMA_DATE = {"date_string": "26 Jul 2024"}  # in place of today's, in the template of Llama 3

# Errors that are about one text, and not about the run.
_ABOUT_THE_TEXT = {
    FILTERED: re.compile(r"content.?(filter|policy|management|exists risk)|invalid_prompt|inspection_failed|flagged"),
    TOO_LONG: re.compile(
        r"context.?(length|size|window|limit)|too (long|large)|maximum (\w+ )?(length|number of tokens)"
        r"|`inputs` tokens"
    ),
}


class ServedRespondent:
    """Keeps the fields that have worked, so that only the first question needs several requests."""

    def __init__(self, server: Server, own_fields: Mapping[str, Any]) -> None:
        self._server, self._own, self._learnt = server, dict(own_fields), dict[str, Any]()
        self._gives_probabilities = False

    @property
    def name(self) -> str:
        return self._server.name

    def fits(self, text: str) -> bool:
        return True  # a server refuses what does not

    def _requests(self, groups: Sequence[Sequence[Question]]) -> list["_Request"]:
        return [_Request(self, one) for one in dict.fromkeys(question for group in groups for question in group)]

    def answering_work(self, groups: Sequence[Sequence[Question]]) -> Iterator[Work]:
        return self._server.work(self._requests(groups))

    def answer(self, groups: Sequence[Sequence[Question]]) -> Iterator[tuple[Question, Answer]]:
        return ((one.question, Answer(**found)) for one, found in self._server.outcomes(self._requests(groups)))

    def first_fields(self, question: Question, card: Card) -> Fields:
        """Give the request as it is before anything was learnt. Users' cached replies are found by it."""
        fields: Fields = {"messages": [{"role": "user", "content": question.text}], "max_tokens": 1, "temperature": 1}
        fields |= {"logprobs": True, "top_logprobs": MOST_TOKENS}
        if card.get("owned_by") in _TAKE_TEMPLATE_SETTINGS and not self._own.keys() & _THINKING:
            fields["chat_template_kwargs"] = NO_THINKING
        return fields | self._own

    def _fields(self, question: Question, changes: Fields) -> Fields:
        """Give the fields to send. The user's own always hold, and None takes a field out."""
        card = self._server.card
        fields = self.first_fields(question, card)
        if card.get("owned_by") == "sglang":  # so that the likeliest token is the chosen one, which it cannot lose
            fields["temperature"] = 0
        if "chat_template_kwargs" in fields and "llama" in f"{card.get('id')} {card.get('root')}".lower():
            fields["chat_template_kwargs"] = NO_THINKING | _LLAMA_DATE
        if not fields["logprobs"]:
            fields |= _for_text(changes)
        fields |= changes | (dict.fromkeys(_LIMITS) if self._own.keys() & _LIMITS else {}) | self._own
        return {name: value for name, value in fields.items() if value is not None}

    def ask(self, question: Question, post: Post) -> Answer:
        """Ask until the reply can be read, or is known to hold no answer."""
        learnt = changes = self._learnt
        while True:
            fields = self._fields(question, changes)
            try:
                reply = post(fields, _Reply.read)
            except RejectedError as error:
                text = error.text.lower()
                if reason := next((name for name, words in _ABOUT_THE_TEXT.items() if words.search(text)), None):
                    return Answer(missing=reason)
                mended = changes | _after_rejection(text, fields, changes)
                if self._fields(question, mended) == fields:
                    raise
                changes = mended
                continue
            answer, remedies = _answer_in(reply, question, fields, changes, may_hush=not self._own.keys() & _THINKING)
            # Each remedy is tried once, and none can undo what the user has set.
            tries = (changes | one for one in remedies if not one.items() <= changes.items())
            if (better := next((one for one in tries if self._fields(question, one) != fields), None)) is None:
                break
            changes = better
        self._gives_probabilities |= bool(answer.tokens)
        # One odd reply among many with probabilities must not cost the later ones theirs.
        if changes is not learnt and (answer.tokens or (answer.letter and not self._gives_probabilities)):
            self._learnt = changes
        return answer


@dataclass(frozen=True)
class _Request:
    """A question as the server's connection sees it."""

    respondent: ServedRespondent
    question: Question
    path = "chat/completions"

    @property
    def text(self) -> str:
        return self.question.text

    def key(self, card: Card) -> Fields:
        return self.respondent.first_fields(self.question, card)

    def send(self, post: Post) -> tuple[Fields, bool]:
        answer = self.respondent.ask(self.question, post)
        return self._plain(answer), not answer.missing

    def restored(self, stored: Any, card: Card) -> Fields | None:
        if isinstance(stored, dict):
            return stored
        # Version 0.1 stored the first tokens as they came, even where they were no answer or lacked the likeliest.
        is_whole = card.get("owned_by") not in _LOSE_TOKENS or _rest(stored) < 0.01
        return self._plain(Answer(stored)) if is_whole and self.question.begins_with_letter(stored) else None

    def _plain(self, answer: Answer) -> Fields:
        """A token that is no letter may be a word of the user's text, and is kept without its name."""
        letters = tuple(self.question.letters)
        tokens = [[bare(token) if bare(token) in letters else "", log_prob] for token, log_prob in answer.tokens]
        return {name: value for name, value in answer._replace(tokens=tokens)._asdict().items() if value}  # type: ignore[arg-type]


class _Reply(NamedTuple):
    text: str
    chosen: list[str]
    """The reply's tokens, if it has log-probabilities."""
    alternatives: list[Tokens]
    """The likeliest tokens at the place of each."""
    has_thought: bool
    ending: str

    @classmethod
    def read(cls, reply: Any) -> "_Reply":
        choice = reply["choices"][0]
        places, ending = (choice.get("logprobs") or {}).get("content") or [], choice.get("finish_reason") or ""
        message = choice.get("message") or {} if places or ending == "content_filter" else choice["message"]
        content = message.get("content") or message.get("refusal") or ""
        parts = [{"type": "text", "text": content}] if isinstance(content, str) else content  # Mistral's are a list
        text = "".join(part["text"] for part in parts if part["type"] == "text")
        hidden = ((reply.get("usage") or {}).get("completion_tokens_details") or {}).get("reasoning_tokens")
        apart = message.get("reasoning_content") or message.get("reasoning") or len(parts) > 1
        chosen = [place["token"] for place in places]
        thought = bool(hidden or apart) or has_thought(text + "".join(chosen[:1]))
        return cls(text, chosen, list(map(_alternatives, places)), thought, ending)


def _alternatives(place: Any) -> Tokens:
    """Read the likeliest tokens at one place, with the chosen token among them.

    LMDeploy leaves that token out. SGLang keeps only the less likely of two tokens with the same text.
    """
    if not place.get("top_logprobs"):
        return []
    given = [(one["token"], one["logprob"]) for one in [place, *place["top_logprobs"]] if one["logprob"] is not None]
    if not all(isinstance(token, str) and log_prob < 1e-3 for token, log_prob in given):
        raise ValueError("not a log-probability")
    chosen, *listed = given
    twins = [log_prob for token, log_prob in listed if token == chosen[0]]
    # With no room for both figures, they are one token's, and one of them is rescaled.
    is_listed = any(abs(one - chosen[1]) < 1e-3 for one in twins) or (twins and _rest(given) < -1e-3)
    tokens = listed if is_listed else [*listed, chosen]
    return [one for one in tokens if one[1] > _LEFT_OUT]


def _rest(tokens: Tokens) -> float:
    """The probability of all tokens that are not given."""
    return 1 - sum(math.exp(log_prob) for _, log_prob in tokens)


def _for_text(changes: Fields) -> Fields:
    """Give the changes that ask for a whole reply, and for the likeliest one if the server allows that."""
    without = dict.fromkeys([*_LIMITS, "logprobs", "top_logprobs", "reasoning_effort"])
    return without | {"temperature": changes.get("temperature", 0)}


def _answer_in(
    reply: _Reply, question: Question, fields: Fields, changes: Fields, may_hush: bool
) -> tuple[Answer, list[Fields]]:
    """Give what can be read from a reply, and the changes to try for a better one, the best first."""
    if reply.ending == "content_filter":
        return Answer(missing=FILTERED), []
    # A reply that was cut off may be a thought whose start is in the prompt, so only its first words can answer.
    is_cut = reply.ending == "length"
    letter = question.letter_in(reply.text[:_FIRST_WORDS] if is_cut and not reply.has_thought else reply.text)
    none = Answer(missing=CUT_OFF if is_cut else NO_ANSWER, said=reply.text.strip() or "".join(reply.chosen))
    in_text = Answer(letter=letter) if letter else none
    if not fields.get("logprobs"):
        return in_text, []
    if reply.has_thought:  # After a thought, probabilities only say how sure the model is of its own last sentence.
        return in_text, [{"reasoning_effort": "none"}] * may_hush + [_for_text(changes)]
    first = reply.alternatives[0] if reply.alternatives else []
    if question.begins_with_letter(first):
        # At a temperature of 0 the likeliest token is the chosen one, whose figure is not lost.
        may_lack_likeliest = _rest(first) > 0.5 and first[0][0] != reply.chosen[0]
        return Answer(first), [{"temperature": changes.get("temperature", 0)}] * may_lack_likeliest
    if not letter and not first:  # The reply was drawn at random, and the likeliest one may hold an answer.
        return none, [_for_text(changes)]
    if not letter:
        return none, [dict.fromkeys(_LIMITS)] * (is_cut or len(reply.text.split()) < 2)
    places = [tokens for token, tokens in zip(reply.chosen, reply.alternatives, strict=True) if bare(token) == letter]
    if places and places[-1] and len(reply.chosen) > 1:
        return Answer(places[-1]), []
    return in_text, [dict.fromkeys(_LIMITS)] * bool(first) + [_for_text(changes)]


def _after_rejection(error: str, fields: Fields, changes: Fields) -> Fields:
    """Give the changes that do without the fields that an error names."""
    if "reasoning_effort" in error and "reasoning_effort" in changes:
        return _for_text(changes)
    if re.search(r"log.?prob", error):
        return {"top_logprobs": _FEWER_TOKENS} if fields.get("top_logprobs") == MOST_TOKENS else _for_text(changes)
    if any(name in error for name in _LIMITS):
        return {"max_tokens": None, "max_completion_tokens": fields.get("max_tokens")}
    return {name: None for name in ("temperature", "chat_template_kwargs") if name in error}
