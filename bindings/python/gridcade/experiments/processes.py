"""Does a sweep's jobs on this machine. Each has a process, so that a crash ends only its run."""

import _thread
import collections
import contextlib
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence

from gridcade import _native
from gridcade.experiments.jobs import Endings, Job, cause_of

_POLL_SECONDS = 0.05
# -c puts the current folder first on the path, where a user's random.py would hide the real one.
_WORKER = f"import sys; sys.path = [*filter(None, sys.path)]; import {__name__} as m; m.work()"


def run_here(jobs: Sequence[Job], threads: int) -> Endings:
    places = max(1, _native.available_cpus() // threads)
    waiting = collections.deque(jobs)
    running: list[_Worker] = []
    try:
        while waiting or running:
            while waiting and len(running) < places:
                running.append(_Worker(waiting.popleft()))
            time.sleep(_POLL_SECONDS)
            ended = [worker for worker in running if worker.process.poll() is not None]
            running = [worker for worker in running if worker not in ended]
            yield {worker.job.folder: worker.stop() for worker in ended}
    finally:
        for worker in running:
            worker.stop()


class _Worker:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._output = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-c", _WORKER],
            stdin=subprocess.PIPE,
            stdout=self._output,
            stderr=self._output,
        )
        assert self.process.stdin
        with contextlib.suppress(OSError):  # Then `stop` says why it has ended.
            pickle.dump(job, self.process.stdin)
            self.process.stdin.flush()

    def stop(self) -> str | None:
        """Waits for it to save its run. Returns the cause if it failed."""
        self.process.communicate()
        with self._output as output:
            output.seek(0)
            last_words = output.read().strip().rpartition("\n")[2]
        if (status := self.process.returncode) < 0:
            return f"its process was ended by signal {-status}"
        return (last_words or f"its process ended with status {status}") if status else None


def work() -> None:
    """A worker's program. It stops when its input closes, as that does however the sweep ends."""

    def stop_with_the_sweep() -> None:
        os.read(sys.stdin.fileno(), 1)
        _thread.interrupt_main()

    job: Job = pickle.load(sys.stdin.buffer)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=stop_with_the_sweep, daemon=True).start()
    try:
        job.advance()
    except Exception as error:
        sys.exit(cause_of(error))
