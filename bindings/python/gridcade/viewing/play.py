"""Lets a person play, in a window."""

import contextlib
import os
import secrets
import signal
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from gridcade.aliases import Image, PathLike
from gridcade.env import Env
from gridcade.files import writable
from gridcade.registry import make
from gridcade.replay import Replay
from gridcade.viewing.window import Window

_CONTROLS = {"space": "fire", "b": "bomb", **{key: key for key in ("up", "down", "left", "right")}}
_TURN_STEPS = 3  # So a turn may be pressed two cells early.
_WAITING = "Ready: press any key"
_PAUSED = "Paused: press P"


class Joystick:
    """Turns keys into actions, whose names list the controls that they hold: ``up_left_fire``."""

    def __init__(self, action_names: Sequence[str]) -> None:
        self._actions = [set(name.split("_")) - {"noop"} for name in action_names]
        self._held: list[str] = []
        self._tapped: list[str] = []  # So that a press between two steps is not lost.

    def change(self, key: str, down: bool) -> None:
        control = _CONTROLS.get(key)
        self._held = [held for held in self._held if held != control]
        if down and control is not None:
            self._held.append(control)
            self._tapped.append(control)

    def take_action(self) -> int:
        """The action that uses the latest control pressed, then the one before, and so on."""
        weights = {control: 2**order for order, control in enumerate(self._held + self._tapped)}
        self._tapped = []
        possible = [i for i, controls in enumerate(self._actions) if controls <= weights.keys()]
        return max(possible, key=lambda i: sum(weights[control] for control in self._actions[i]))


class EarlyTurn:
    """Remembers a turn for a few steps, since a maze's rules drop one that has no exit yet."""

    def __init__(self, env: Env) -> None:
        self._env = env
        level = {name: env.options.get(name) for name in ("layout_text", "levels")}
        self._trial = make(env.game, **{name: text for name, text in level.items() if text})
        self._turn = self._steps_left = 0

    def press(self, key: str) -> None:
        if f"exit_{key}" in self._env.channels:
            self._turn, self._steps_left = self._env.action_names.index(key), _TURN_STEPS

    def forget(self) -> None:
        self._steps_left = 0

    def instead_of(self, action: int) -> int:
        """The remembered turn if this step can take it, or else ``action``."""
        if not self._steps_left:
            return action
        self._steps_left -= 1
        if self._outcome(self._turn) == self._outcome(0):
            return action
        self.forget()
        return self._turn

    def _outcome(self, action: int) -> bytes:
        self._trial.set_state(self._env.get_state())
        return self._trial.step(action)[0].tobytes()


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
        self.env = make(game, **options | {"episodic_life": False, "common": False})
        self.env._native.offer_retry()
        self.window = Window(self.env.game)
        self._joystick = Joystick(self.env.action_names)
        self._early_turn = EarlyTurn(self.env)
        self._retry = self._ended = False
        self._notice = ""  # The game stands still while there is one.

    def actions(self, seed: int) -> Iterator[int]:
        """Plays an episode until it ends, or until S or Esc."""
        lives = self.env.reset(seed=seed)[1]["lives"]
        self._retry = self._ended = False
        self._notice = ""
        waits = True
        while self._show(self.env.render_frames(), waits) and not self._ended:
            action = self._early_turn.instead_of(self._joystick.take_action())
            _, _, terminated, truncated, info = self.env.step(action)
            self._ended = terminated or truncated
            waits, lives = info["lives"] < lives and not self._ended, info["lives"]
            yield action

    def wait_for_retry(self) -> None:
        last_frame = self.env.render_frames()[-1:]
        while self._show(last_frame):
            self._forget_taps()

    def _show(self, frames: list[Image], then_wait: bool = False) -> bool:
        """Returns whether to go on."""
        for frame in frames:
            if then_wait and frame is frames[-1]:
                self._forget_taps()
                self._notice = _WAITING
            self._show_frame(frame)
            while self._notice and self._goes_on():
                self._show_frame(frame)
        return self._goes_on()

    def _show_frame(self, frame: Image) -> None:
        rate = self.env.metadata["render_fps"] * self.env.frames_per_step
        self.window.show(with_notice(frame, self._notice) if self._notice else frame, rate)
        for key, down in self.window.key_changes():
            self._joystick.change(key, down)
            if down:
                self._press(key)

    def _press(self, key: str) -> None:
        if key == "escape":
            self.window.close()
        elif key == "s":
            self._retry = True
        elif key == "p" and self._notice == _PAUSED:
            self._forget_taps()
            self._notice = ""
        elif key == "p" and not self._ended:
            self._notice = _PAUSED
        elif self._notice != _PAUSED:
            self._early_turn.press(key)
            self._notice = ""

    def _forget_taps(self) -> None:
        self._joystick.take_action()
        self._early_turn.forget()

    def _goes_on(self) -> bool:
        return not (self._retry or self.window.closed)


@contextlib.contextmanager
def _closing_on_sigterm(window: Window) -> Iterator[None]:
    """Lets SIGTERM leave as Esc does, which keeps the episode. A caller's own handler stays."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    # Only the flag, since the signal may come in the middle of a frame.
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
    best = _earlier_best(path, screen.env)
    with contextlib.closing(screen.window), _closing_on_sigterm(screen.window):
        while not screen.window.closed:
            episode_seed = secrets.randbits(32) if seed is None else seed
            actions: list[int] = []
            try:
                actions.extend(screen.actions(episode_seed))
            finally:  # Ctrl-C keeps the episode too.
                replay = Replay.from_actions(game, episode_seed, actions, **screen.env.options)
                if actions and (best is None or replay.score >= best.score):
                    best = replay
                    if path is not None:
                        best.save(path)
            screen.wait_for_retry()
    return best
