"""Stops a run at Ctrl-C, and at the signals that Slurm, Docker or a closed terminal send."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class _Stop:
    """There is one for the process, since a script may have many runs open."""

    def __init__(self) -> None:
        self._watching = self.asked = False
        self._presses = self._deferrals = 0
        self._replaced: dict[signal.Signals, Any] = {}
        self._forking = threading.local()
        if sys.platform != "win32":
            os.register_at_fork(
                before=self._block, after_in_parent=self._unblock, after_in_child=self._in_child
            )

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Within it, each of the signals raises KeyboardInterrupt."""
        if self._watching or threading.current_thread() is not threading.main_thread():
            yield
            return
        for number in _SIGNALS:
            # A program that ignores a signal, or handles any but Ctrl-C, goes on doing so.
            handler = signal.getsignal(number)
            if handler == signal.SIG_DFL or (number == signal.SIGINT and handler != signal.SIG_IGN):
                self._replaced[number] = signal.signal(number, self._on_signal)
        self._watching = True
        try:
            yield
        finally:
            self._stop_watching()

    def _stop_watching(self) -> None:
        for number, handler in self._replaced.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
        self._replaced, self._watching, self.asked, self._presses = {}, False, False, 0

    def _block(self) -> None:
        """A child would lose a signal that came before it had the old handlers back."""
        if sys.platform != "win32":
            self._forking.mask = signal.pthread_sigmask(signal.SIG_BLOCK, self._replaced)

    def _unblock(self) -> None:
        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_SETMASK, self._forking.mask)

    def _in_child(self) -> None:
        self._stop_watching()
        self._deferrals = 0
        self._unblock()

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """Within it, a stop is only noted in `asked`, until Ctrl-C is pressed a second time."""
        self._deferrals += 1
        try:
            yield
        finally:
            self._deferrals -= 1

    def _on_signal(self, number: int, _: Any) -> None:
        # Only presses count: a scheduler signals a worker that its sweep is stopping too.
        self._presses += number == signal.SIGINT
        is_first, self.asked = not self.asked, True
        if (is_first and not self._deferrals) or (number == signal.SIGINT and self._presses > 1):
            raise KeyboardInterrupt


STOP = _Stop()
