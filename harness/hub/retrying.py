"""Repeat what the Hub may accept the next time, and explain what it will not."""

import json
import logging
from collections.abc import Callable, Sequence
from time import sleep
from typing import Any, NamedTuple, TypeVar, cast

import tenacity
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import httpx, parse_ratelimit_headers  # type: ignore[attr-defined]

from connectives.errors import InputError

log = logging.getLogger(__name__)

ATTEMPTS = 5
# In every round of a race one push wins, so this many at once all get through.
RACE_ATTEMPTS = 30
LONGEST_WAIT = 300
TOKENS_PAGE = "https://huggingface.co/settings/tokens"

_RACE = (409, 412)
_BUSY = (408, 429, 500, 502, 503, 504)
T = TypeVar("T")


class _Failure(NamedTuple):
    status: int
    problem: str
    remedy: str
    wait: float = 0


def retry(subject: str, action: Callable[[], T]) -> T:
    """Run `action`, which must be safe to repeat: a commit may have landed although its answer was lost."""
    lost_races = _repeating(subject, _RACE, RACE_ATTEMPTS, tenacity.wait_random_exponential(max=10))
    busy_hub = _repeating(subject, _BUSY, ATTEMPTS, _as_long_as_asked)
    try:
        return lost_races(lambda: busy_hub(action))
    except InputError:
        raise
    except (httpx.HTTPError, OSError, RuntimeError, ValueError) as error:
        if (failure := _diagnose(error)) is not None:
            raise InputError(f"{subject}: {failure.problem}. {failure.remedy}") from error
        raise InputError(f"{subject}: {error}") from error


def _repeating(subject: str, statuses: Sequence[int], attempts: int, wait: Any) -> tenacity.Retrying:
    def may_pass(error: BaseException) -> bool:
        failure = None if isinstance(error, InputError) else _diagnose(error)
        return failure is not None and failure.status in statuses and failure.wait <= LONGEST_WAIT

    def announce(state: Any) -> None:
        log.warning("%s: %s. Trying again in %.0f s.", subject, _last_failure(state).problem, state.upcoming_sleep)

    stop, again = tenacity.stop_after_attempt(attempts), tenacity.retry_if_exception(may_pass)
    return tenacity.Retrying(sleep=sleep, stop=stop, wait=wait, retry=again, before_sleep=announce, reraise=True)


def _last_failure(state: Any) -> _Failure:
    return cast(_Failure, _diagnose(state.outcome.exception()))


def _as_long_as_asked(state: Any) -> float:
    return max(_last_failure(state).wait, tenacity.wait_exponential()(state))


def _diagnose(error: BaseException) -> _Failure | None:
    """None for what is no fault of the Hub or the network."""
    if isinstance(error, HfHubHTTPError):
        return _refusal(error.response.status_code, error.server_message, _requested_wait(error))
    if isinstance(error, httpx.TimeoutException | TimeoutError):
        return _Failure(408, "the Hub stopped answering", "Check the network.")
    if isinstance(error, httpx.TransportError | json.JSONDecodeError):
        return _Failure(503, f"the connection to the Hub failed ({type(error).__name__})", "Check the network.")
    # The client wraps the errors of downloads, of LFS uploads and of a card's validation.
    if error.__cause__ is not None:
        return _diagnose(error.__cause__)
    return None


def _requested_wait(error: HfHubHTTPError) -> float:
    headers = error.response.headers
    if (limit := parse_ratelimit_headers(headers)) is not None and limit.remaining == 0:
        return limit.reset_in_seconds + 1
    return int(seconds) if (seconds := headers.get("Retry-After", "")).isdecimal() else 0


def _refusal(status: int, message: str | None = None, wait: float = 0) -> _Failure:
    return _Failure(status, *_explain(status, message, wait), wait)


def _explain(status: int, message: str | None, wait: float) -> tuple[str, str]:
    said = f"{status}: {' '.join(message.split()).rstrip('.')}" if message else str(status)
    if status == 401:
        return "the Hub rejected the token (401)", "Run `hf auth login`, or correct HF_TOKEN, which takes precedence."
    if status == 403:
        return f"the Hub denied access ({said})", f"Check that your token may write there, at {TOKENS_PAGE}."
    if status == 429:
        return "the Hub's rate limit is reached (429)", f"Wait {wait:.0f} s." if wait else "Wait a few minutes."
    if status in _RACE:
        return f"another push got there first ({status})", "Wait until the others have finished."
    if status in _BUSY:
        return f"the Hub is not available ({status})", "Wait a few minutes."
    return f"the Hub refused the request ({said})", "Check the name, and the repository on the Hub."
