"""Lets a person play, in a window."""

import contextlib
import os
import secrets
import signal
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from gridcade import _native
from gridcade._env.options import SPACE_OPTIONS, as_text, bot_options_of
from gridcade._env.window import Window
from gridcade._support.files import writable
from gridcade.aliases import Image, PathLike
from gridcade.catalogue.registry import make
from gridcade.env import Env
from gridcade.replay import Replay

_CONTROLS = {"space": "fire", "b": "bomb", **{key: key for key in ("up", "down", "left", "right")}}
_WAITING = "Ready: press any key"
_PAUSED = "Paused: press P"


def with_notice(frame: Image, text: str) -> Image:
    """A copy with a line of text across its upper part, where it hides the least of a game."""
    picture = PIL.Image.fromarray(frame)
    draw = ImageDraw.Draw(picture, "RGBA")
    size, y = max(picture.width // 20, 8), picture.height // 4
    draw.rectangle((0, y - size, picture.width, y + size), (0, 0, 0, 200))
    draw.text((picture.width // 2, y), text, "white", ImageFont.load_default(size), anchor="mm")
    return np.asarray(picture)


class _GameWindow:
    """The game, its window and its keys."""

    def __init__(self, game: str, options: dict[str, Any]) -> None:
        unused = ("episodic_life", *SPACE_OPTIONS)
        if _native.has_shipped_policy(game):
            options = dict.fromkeys(bot_options_of(game), "trained") | options
        # The keys give the game's own actions, which a task may number differently.
        options = _native.canonical_options(game, as_text(options))
        game = _native.game_of_task(game)
        self.env = make(game, **{k: v for k, v in options.items() if k not in unused})
        self.env._native.draw_for_player()
        self.window = Window(self.env.game)
        self._joystick = _native.Joystick(self.env.game)
        self._retry = self._ended = False
        self._notice = ""  # The game stands still while there is one.

    def actions(self, seed: int) -> Iterator[int]:
        """Plays an episode until it ends, or until S or Esc."""
        lives = self.env.reset(seed=seed)[1]["lives"]
        self._retry = self._ended = False
        self._notice = ""
        waits = True
        while self._show(self.env.render_frames(), waits) and not self._ended:
            action = self._joystick.take_action(self.env._native)
            _, _, terminated, truncated, info = self.env.step(action)
            self._ended = terminated or truncated
            waits, lives = info["lives"] < lives and not self._ended, info["lives"]
            yield action

    def wait_for_retry(self) -> None:
        last_frame = self.env.render_frames()[-1:]
        while self._show(last_frame):
            self._joystick.forget_taps()

    def _show(self, frames: list[Image], then_wait: bool = False) -> bool:
        """Returns whether to go on."""
        for frame in frames:
            if then_wait and frame is frames[-1]:
                self._joystick.forget_taps()
                self._notice = _WAITING
            self._show_frame(frame)
            while self._notice and self._goes_on():
                self._show_frame(frame)
        return self._goes_on()

    def _show_frame(self, frame: Image) -> None:
        rate = self.env.metadata["render_fps"] * self.env.frames_per_step
        self.window.show(with_notice(frame, self._notice) if self._notice else frame, rate)
        for key, down in self.window.key_changes():
            if key in _CONTROLS:
                self._joystick.change(_CONTROLS[key], down)
            if down:
                self._press(key)

    def _press(self, key: str) -> None:
        if key == "escape":
            self.window.close()
        elif key == "s":
            self._retry = True
        elif key == "p" and self._notice == _PAUSED:
            self._joystick.forget_taps()
            self._notice = ""
        elif key == "p" and not self._ended:
            self._notice = _PAUSED
        elif self._notice != _PAUSED:
            self._notice = ""

    def _goes_on(self) -> bool:
        return not (self._retry or self.window.closed)


@contextlib.contextmanager
def _closing_on_sigterm(window: Window) -> Iterator[None]:
    """Lets SIGTERM leave as Esc does, which keeps the episode. A caller's own handler stays."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    # The handler only sets the flag, since the signal may come in the middle of a frame.
    signal.signal(signal.SIGTERM, lambda *_: setattr(window, "closed", True))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _earlier_best(path: PathLike | None, env: Env) -> Replay | None:
    """What ``path`` holds already, which only a better try at the same game may replace."""
    if path is None or not os.path.exists(path):
        return None
    earlier = Replay.load(path)
    own = Replay.from_actions(env.game, 0, [], **env.options)
    if (earlier.game, earlier.options) != (own.game, own.options):
        raise ValueError(f"{path} holds a replay of another game or options; choose another name")
    return earlier


def play(
    game: str, seed: int | None = None, path: PathLike | None = None, **options: Any
) -> Replay | None:
    """Plays until Esc, and returns the best episode, which ``path`` keeps as a replay.

    The game waits for a key at the start and after a lost life, and P pauses it. S starts again:
    with the same seed if one is given, else with a new one.
    """
    if path is not None:
        if not str(path).endswith(".replay"):
            raise ValueError(f"can't save to {path}: it must end in .replay")
        writable(path)
    screen = _GameWindow(game, options)
    env = screen.env
    best = _earlier_best(path, env)
    with contextlib.closing(screen.window), _closing_on_sigterm(screen.window):
        while not screen.window.closed:
            episode_seed = secrets.randbits(32) if seed is None else seed
            actions: list[int] = []
            try:
                actions.extend(screen.actions(episode_seed))
            finally:  # Ctrl-C keeps the episode too.
                replay = Replay.from_actions(env.game, episode_seed, actions, **env.options)
                if actions and (best is None or replay.score >= best.score):
                    best = replay
                    if path is not None:
                        best.save(path)
            screen.wait_for_retry()
    return best
