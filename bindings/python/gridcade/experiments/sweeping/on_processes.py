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
from pathlib import Path

from gridcade import _native
from gridcade.catalogue.loading import environment_for_workers
from gridcade.experiments.sweeping.job import Endings, Job, cause_of
from gridcade.runs.code import Files, pinned
from gridcade.runs.folder import OUTPUT, has_result
from gridcade.runs.stopping import STOP
from gridcade.train.sources import put_copy_on_path

_POLL_SECONDS = 0.05
# It gets the sweep's own path. With -c the current folder would be first, where a user's random.py
# would hide the real one.
_WORKER = f"import sys; sys.path = sys.argv[2:]; import {__name__} as m; m.work(sys.argv[1])"
# PyTorch and NumPy would each start a thread for every CPU, in every run.
_THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def run_here(jobs: Sequence[Job], sources: Files) -> Endings:
    threads = jobs[0].resources.threads or 1
    places = max(1, _native.available_cpus() // threads)
    waiting = collections.deque(jobs)
    running: list[_Worker] = []
    with contextlib.ExitStack() as workers:
        try:
            while waiting or running:
                while waiting and len(running) < places:
                    running.append(_Worker(waiting.popleft(), threads, sources))
                time.sleep(_POLL_SECONDS)
                ended = [worker for worker in running if worker.process.poll() is not None]
                running = [worker for worker in running if worker not in ended]
                yield {worker.job.folder: worker.wait() for worker in ended}
        finally:
            for worker in running:
                workers.callback(worker.process.kill)  # A second Ctrl-C ends the wait.
                worker.ask_to_stop()
            for worker in running:
                worker.wait()


class _Worker:
    def __init__(self, job: Job, threads: int, sources: Files) -> None:
        self.job = job
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._cause = Path(self._scratch.name, "cause")
        self._start = Path(self._scratch.name, "start")
        # Installed packages come before the current folder, if a learner has not put that first.
        path = sorted(sys.path, key=lambda entry: entry in ("", os.getcwd()))
        defaults = dict.fromkeys(_THREAD_LIMITS, str(threads)) | {"PYTHONIOENCODING": "utf-8"}
        with self._start.open("wb") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-u", "-c", _WORKER, self._cause, *path],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env=defaults | environment_for_workers(),
            )
        assert self.process.stdin
        with contextlib.suppress(OSError):  # Then `wait` says why it has ended.
            pickle.dump((job, sources, sys.path), self.process.stdin)
            self.process.stdin.flush()

    def ask_to_stop(self) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError):
            self.process.stdin.close()

    def wait(self) -> str | None:
        """Waits until the process has saved its run. Returns the cause if it failed."""
        self.ask_to_stop()
        status = self.process.wait()
        with self._scratch:
            if has_result(self.job.folder):
                return None
            if self._cause.exists():
                return self._cause.read_text("utf-8")
            if status < 0:
                return f"its process was ended by signal {-status}"
            last_words = self._start.read_text(errors="replace").strip().rpartition("\n")[2]
            return last_words or f"its process ended with status {status}, and no result"


def work(cause: str) -> None:
    """A worker's program. It stops when its input closes, as that does however the sweep ends."""
    # On Windows, loading a library may wait for a thread that is reading the standard input.
    from_sweep = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    job: Job
    job, sources, sys.path[:] = pickle.load(from_sweep)
    if not all(file.is_as_on_disk() for file in sources.values()):  # Its user has gone on editing.
        put_copy_on_path(sources, Path(cause).with_name("sources"))
    sys.argv[1:] = []
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    with STOP.watched(), pinned(sources):
        threading.Thread(target=_stop_with, args=[from_sweep.fileno()], daemon=True).start()
        try:
            if job.plan.source:
                _print_into(job)
            job.advance()
        except Exception as error:
            Path(cause).write_text(cause_of(error), "utf-8", errors="replace")
            sys.exit(cause_of(error))
        except KeyboardInterrupt:
            Path(cause).write_text("it was stopped by a signal", "utf-8")


def _stop_with(sweep: int) -> None:
    os.read(sweep, 1)
    _thread.interrupt_main(signal.SIGTERM)


def _print_into(job: Job) -> None:
    """What a user's learner prints is kept in its run's folder."""
    job.require_own_folder()
    job.folder.mkdir(exist_ok=True)
    with (job.folder / OUTPUT).open("ab") as output:
        for stream in (1, 2):
            os.dup2(output.fileno(), stream)
