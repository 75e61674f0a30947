"""The processes that `accelerate launch` or `torchrun` started.

The main process runs the whole command, and the others only do the work that it sends. So only one process reads data,
caches, fits, prints and uploads, and machines need no shared disk.
"""

import logging
import os
import socket
import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, TypeVar

import torch.distributed

from connectives.errors import InputError
from .hardware import choose_device

log = logging.getLogger(__name__)

T = TypeVar("T")

BEAT_SECONDS: float = 2
BEATS_TO_WARN, BEATS_TO_GIVE_UP = 15, 150
_BEATS_TO_CALL_SLOW = 60
_PATIENCE = timedelta(days=7)  # for a process whose heart beats: it may download, fit or upload
_RESUME = "The same command resumes from the cached scores."


class ProcessGroup:
    """The processes of one launch. Without a `group` it is this process alone. `hosts` has each one's machine."""

    def __init__(self, device: str, hosts: Sequence[str] = ("",), rank: int = 0, group: Any = None) -> None:
        self.device, self.hosts, self.size, self.rank, self._group = device, hosts, len(hosts), rank, group
        self.needed: Sequence[int] = [0] if rank else []
        """The ranks without which this process cannot go on just now."""
        self.awaited: tuple[int, float] | None = None
        """The rank whose answer the main process waits for, and since when."""
        self.engine: Any = None
        """What another process than the main one keeps loaded between calls."""

    def name(self, rank: int) -> str:
        return f"{f'process {rank}' if rank else 'the main process'} on {self.hosts[rank]}"

    def everywhere(self, function: Callable[..., T], arguments: Sequence[tuple[Any, ...]]) -> list[T]:
        """Have each process call `function` with its group and its own arguments, and give the results by rank.

        The function and the others' arguments and results are pickled. Another process's error is raised here.
        """
        if self.size == 1:
            return [function(self, *arguments[0])]
        self.needed = others = range(1, self.size)
        for rank in others:
            self._send(rank, (function, arguments[rank]))
        try:
            answers: list[Any] = [function(self, *arguments[0])]
        except (InputError, OSError) as error:  # raised below, since the others' answers are still to come
            answers = [error]
        for rank in others:
            self.awaited = rank, time.monotonic()
            answers.append(self._receive(rank))
        self.needed, self.awaited = [], None
        for answer in answers:
            if isinstance(answer, Exception):
                raise answer
        return answers

    def serve(self) -> None:
        """Do what the main process sends, until it says how it ended."""
        # A launcher shows the output of its own machine alone.
        speaks = os.environ.get("LOCAL_RANK") == "0"
        if speaks:
            log.info("This machine works for %s, which has the output.", self.name(0))
        while not isinstance(job := self._receive(0), str):
            function, arguments = job
            try:
                answer = function(self, *arguments)
            except (InputError, OSError) as error:
                answer = InputError(f"In {self.name(self.rank)}: {error}")
            except Exception:
                answer = RuntimeError(f"In {self.name(self.rank)}: {traceback.format_exc()}")
            self._send(0, answer)
        self.needed = []
        if speaks:
            log.info("The job of %s %s", self.name(0), job)

    def close(self, outcome: str) -> None:
        """Tell the others how the job ended. One that is lost by now has done all that it had to."""
        for rank in range(1, self.size) if self.rank == 0 and not self.needed else ():
            self.needed = [rank]
            with suppress(InputError):
                self._send(rank, outcome)

    def leave(self) -> None:
        """Let go of torch's group. Its threads run while anything holds it, and can abort Python's exit."""
        self._group, self.needed = None, []

    def _send(self, rank: int, message: Any) -> None:
        with self._reaching(rank):
            torch.distributed.send_object_list([message], rank, self._group)

    def _receive(self, rank: int) -> Any:
        received = [None]
        with self._reaching(rank):
            torch.distributed.recv_object_list(received, rank, self._group)
        return received[0]

    @contextmanager
    def _reaching(self, rank: int) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            raise InputError(
                f"Lost {self.name(rank)}: it has ended, or its machine cannot be reached. See its output, and "
                f"whether it ran out of memory. {_RESUME}"
            ) from error


class _Watchdog:
    """Notices a frozen process, or a machine that is cut off. Neither closes a connection.

    Each process counts its beats in the launch's store. Silence is counted in beats too, and not by the clock, so that
    a job which was suspended as a whole goes on.
    """

    def __init__(self, processes: ProcessGroup, give_up: Callable[[InputError], object]) -> None:
        self._processes, self._give_up = processes, give_up
        self._silence, self._done = Counter[int](), threading.Event()
        address = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])
        self._store = torch.distributed.TCPStore(*address)  # type: ignore[attr-defined]
        # Two threads, since a call to a frozen store never returns.
        self._threads = [threading.Thread(target=one, daemon=True) for one in (self._beat, self._watch)]
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._done.set()
        for thread in self._threads:
            thread.join(BEAT_SECONDS)

    def _beat(self) -> None:
        processes, heard = self._processes, dict[int, int]()
        with suppress(RuntimeError):  # the store has gone with the main machine
            while not self._done.wait(BEAT_SECONDS):
                self._store.add(f"connectives/beats/{processes.rank}", 1)
                for rank in [0] if processes.rank else range(1, processes.size):
                    if (beats := self._store.add(f"connectives/beats/{rank}", 0)) != heard.get(rank):
                        heard[rank], self._silence[rank] = beats, 0

    def _watch(self) -> None:
        processes, reported = self._processes, None
        while not self._done.wait(BEAT_SECONDS):
            self._silence.update(range(processes.size))
            for rank in processes.needed:
                silence = f"No sign of life from {processes.name(rank)} for {self._silence[rank] * BEAT_SECONDS:.0f} s."
                if self._silence[rank] >= BEATS_TO_GIVE_UP:
                    self._give_up(InputError(f"{silence} It is frozen, or its machine is cut off. {_RESUME}"))
                elif self._silence[rank] and self._silence[rank] % BEATS_TO_WARN == 0:
                    log.warning("%s The job ends at %.0f s.", silence, BEATS_TO_GIVE_UP * BEAT_SECONDS)
            rank, since = awaited = processes.awaited or (0, time.monotonic())
            is_slow = time.monotonic() - since > _BEATS_TO_CALL_SLOW * BEAT_SECONDS
            if is_slow and awaited != reported and self._silence[rank] < BEATS_TO_WARN:
                reported = awaited
                log.warning("Waiting for %s, which is alive. It may be downloading a model.", processes.name(rank))


@contextmanager
def launched_processes(device: str, give_up: Callable[[InputError], object]) -> Iterator[ProcessGroup]:
    """Join the processes of a launch.

    Args:
        device: As the user named it.
        give_up: Is called on another thread when a process stays silent. It must end this one, since nothing can
            interrupt torch's wait.
    """
    device = choose_device(device)
    size = int(os.environ.get("WORLD_SIZE", "1"))
    if size == 1:
        yield ProcessGroup(device)
        return
    from accelerate import PartialState

    # Without cpu=True, each process of `--multi_gpu` on a machine with no GPU takes itself for the only one.
    state = PartialState(cpu=device == "cpu")
    if state.num_processes != size:
        raise InputError(
            f"{size} processes were started, but each takes itself for rank 0 and would do the whole job. "
            'Pass `device="cpu"`, or start one process.'
        )
    group, hosts = torch.distributed.new_group(backend="gloo", timeout=_PATIENCE), [""] * size
    host = f"machine {os.environ.get('GROUP_RANK', 0)} ({socket.gethostname()})"
    torch.distributed.all_gather_object(hosts, host, group)
    processes = ProcessGroup("cpu" if device == "cpu" else str(state.device), hosts, state.process_index, group)
    del group
    watchdog = _Watchdog(processes, give_up)
    try:
        yield processes
    except (InputError, OSError) as error:
        processes.close(f"failed: {error}")
        raise
    else:
        processes.close("is done.")
    finally:
        processes.leave()
        watchdog.stop()
        state.destroy_process_group()
