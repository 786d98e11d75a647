"""Stops a run at Ctrl-C, and at the signals that Slurm, Docker or a closed terminal send."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class _Stop:
    """There is one for the process, since a script may have many runs open."""

    def __init__(self) -> None:
        self._watching = self._asked = False
        self._presses = self._deferrals = 0

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Within it, each of the signals raises KeyboardInterrupt."""
        if self._watching or threading.current_thread() is not threading.main_thread():
            yield
            return
        # A program that handles or ignores the other two, as under nohup, goes on doing so.
        ours = [n for n in _SIGNALS if n == signal.SIGINT or signal.getsignal(n) == signal.SIG_DFL]
        before = {number: signal.signal(number, self._on_signal) for number in ours}
        self._watching = True
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, signal.SIG_DFL if handler is None else handler)
            self._watching, self._asked, self._presses = False, False, 0

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """Within it, a stop is only noted in `asked`, until Ctrl-C is pressed a second time."""
        self._deferrals += 1
        try:
            yield
        finally:
            self._deferrals -= 1

    @property
    def asked(self) -> bool:
        return self._asked

    def _on_signal(self, number: int, _: Any) -> None:
        # Only presses count: a scheduler signals a worker that its sweep is stopping too.
        self._presses += number == signal.SIGINT
        is_first, self._asked = not self._asked, True
        if (is_first and not self._deferrals) or (number == signal.SIGINT and self._presses > 1):
            raise KeyboardInterrupt


STOP = _Stop()
