"""pygame's one display and one event queue, which all windows in a process share, ours or not."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# Nobody may ever read other libraries' events, and a full queue would drop ours.
_MOST_EVENTS_PUT_BACK = 256

# Each of our open windows, with the events that it has yet to read.
_inboxes: dict[Any, list[Any]] = {}

# Quitting the display frees its windows, but pygame's objects still point to them. To use or even
# free such an object can crash the process or destroy a newer window, so they are kept untouched.
_lost: list[Any] = []


class NoDisplayError(RuntimeError):
    pass


def open_window(pygame: Any, title: str, size: tuple[int, int]) -> Any:
    _notice_quit(pygame)
    if not _start(pygame) and os.environ.get("SDL_VIDEODRIVER") not in ("offscreen", "dummy"):
        raise NoDisplayError(
            "there is no display for a window; `gridcade watch` plays in a terminal"
        )
    blocked, allowed = _marker_types(pygame)
    pygame.event.set_blocked(blocked)
    pygame.event.set_allowed(allowed)
    window = pygame.Window(title, size, resizable=True)
    # SDL would draw with OpenGL, and Mesa's LLVM then crashes the import of Triton that PyTorch
    # makes for its first optimiser. These drivers can draw without it. SDL chooses only once.
    if pygame.display.get_driver() in ("x11", "offscreen"):
        with _hint("SDL_FRAMEBUFFER_ACCELERATION", "0"):
            window.get_surface()
    _inboxes[window] = []
    return window


def is_open(pygame: Any, window: Any) -> bool:
    """False once anyone has quit the display, even if it has been started again."""
    _notice_quit(pygame)
    return window in _inboxes


def close_window(pygame: Any, window: Any) -> None:
    if is_open(pygame, window):
        del _inboxes[window]
        window.destroy()


def take_events(pygame: Any, window: Any) -> list[Any]:
    """One window's key and close events. Other windows' events wait for their owners."""
    if not is_open(pygame, window):
        return []
    others = []
    asked_to_close = False
    for event in pygame.event.get():
        owner = getattr(event, "window", None)
        if isinstance(owner, pygame.Window) and owner in _inboxes:
            asked_to_close |= event.type == pygame.WINDOWCLOSE
            if event.type in (pygame.KEYDOWN, pygame.KEYUP, pygame.WINDOWCLOSE):
                _inboxes[owner].append(event)
        elif not (asked_to_close and event.type == pygame.QUIT):  # SDL adds it for a last window.
            others.append(event)
    for event in others[-_MOST_EVENTS_PUT_BACK:]:
        pygame.event.post(event)
    events, _inboxes[window] = _inboxes[window], []
    return events


@contextmanager
def _hint(name: str, value: str) -> Iterator[None]:
    """Sets one of SDL's variables for a while, unless the user has."""
    inherited = name in os.environ
    os.environ.setdefault(name, value)
    try:
        yield
    finally:
        if not inherited:
            del os.environ[name]


def _start(pygame: Any) -> bool:
    """Returns whether a window would be seen."""
    try:
        # Otherwise SDL turns SIGTERM into an event, for the rest of the process's life.
        with _hint("SDL_NO_SIGNAL_HANDLERS", "1"):
            pygame.display.init()
    except pygame.error:
        return False
    # With no display, SDL falls back to a driver that shows nothing.
    return pygame.display.get_driver() not in ("offscreen", "dummy")


def _marker_types(pygame: Any) -> tuple[int, int]:
    """Two unused event types. A quit calls no hook, but forgets that only the first is blocked."""
    return pygame.NUMEVENTS - 1, pygame.NUMEVENTS - 2


def _notice_quit(pygame: Any) -> None:
    blocked, allowed = _marker_types(pygame)
    is_blocked = pygame.event.get_blocked
    if not (pygame.display.get_init() and is_blocked(blocked) and not is_blocked(allowed)):
        _lost.extend(_inboxes)
        _inboxes.clear()
