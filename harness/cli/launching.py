"""Do a command once, however many processes a launcher has started."""

import logging
import os
import re
import sys
from collections.abc import Callable

from connectives.errors import InputError
from ..models.options import LocalOptions, share_of_cores
from .flags import Keywords, with_flags

log = logging.getLogger(__name__)


def on_main_process(job: Callable[[Keywords], None], keywords: Keywords, announce: bool) -> None:
    """Call `job` on the main process, while any others score for it. Several processes are always announced."""
    _check_launch()
    loading, count = LocalOptions.pick(keywords), int(os.environ.get("WORLD_SIZE", "1"))
    keywords["threads"] = threads = loading.threads or share_of_cores()
    announcement = f"Processes: {count}, each with {threads} threads."
    if count == 1:  # it checks the user's files before it imports torch
        log.log(logging.INFO if announce else logging.DEBUG, announcement)
        job(keywords)
        return
    from ..models.local.hardware import use_threads
    from ..models.local.processes import launched_processes

    use_threads(threads)
    with launched_processes(loading.device, _give_up) as processes:
        if processes.rank:
            processes.serve()
        else:
            log.info(announcement)
            job(keywords | {"device": processes})


def is_main_process() -> bool:
    return os.environ.get("RANK", "0") == "0" or "WORLD_SIZE" not in os.environ


def print_error(error: Exception) -> None:
    print(f"connectives: error: {with_flags(str(error))}", file=sys.stderr)


def _give_up(error: InputError) -> None:
    print_error(error)
    sys.stdout.flush()
    os._exit(1)


def _check_launch() -> None:
    """Without --multi_gpu, accelerate starts one process on each machine, and tells it only the main one's address."""
    if "WORLD_SIZE" in os.environ or not {"ACCELERATE_USE_CPU", "MASTER_ADDR"} <= os.environ.keys():
        return
    import psutil

    # It gives the loopback address for `--num_processes` alone too. Only its own arguments tell the two apart.
    machines = re.search(r"--num[-_]machines[ =](\d+)", " ".join(psutil.Process(os.getppid()).cmdline()))
    if int(machines[1]) > 1 if machines else os.environ["MASTER_ADDR"] != "127.0.0.1":
        raise InputError(
            "accelerate has not joined the machines, so each would do the whole job. Give `accelerate launch` the "
            "flag --multi_gpu in place of any --cpu, also without GPUs. For one machine, give it --num_machines 1."
        )
    log.warning("accelerate has started one process. For several, give it --multi_gpu, also without GPUs.")
