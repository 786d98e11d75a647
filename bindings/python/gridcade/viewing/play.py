"""Lets a person play, in a window."""

import contextlib
import secrets
from collections.abc import Iterator, Sequence
from typing import Any

from gridcade.aliases import Image, PathLike
from gridcade.files import writable
from gridcade.registry import make
from gridcade.replay import Replay
from gridcade.viewing.window import Window

_CONTROLS = {"space": "fire", "b": "bomb", **{key: key for key in ("up", "down", "left", "right")}}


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


class _GameWindow:
    """The game, its window and its keys."""

    def __init__(self, game: str, options: dict[str, Any]) -> None:
        self.env = make(game, **options)
        self.window = Window(self.env.game)
        self._joystick = Joystick(self.env.action_names)
        self._retry = False

    def actions(self, seed: int) -> Iterator[int]:
        """Plays an episode until it ends, or until S or Esc."""
        self.env.reset(seed=seed)
        self._retry = ended = False
        while self._show(self.env.render_frames()) and not ended:
            action = self._joystick.take_action()
            ended = any(self.env.step(action)[2:4])
            yield action

    def wait_for_retry(self) -> None:
        last_frame = self.env.render_frames()[-1:]
        while self._show(last_frame):
            self._joystick.take_action()  # Taps made meanwhile don't carry over.

    def _show(self, frames: list[Image]) -> bool:
        """Returns whether to go on."""
        for frame in frames:
            self.window.show(frame, self.env.metadata["render_fps"] * self.env.frames_per_step)
            for key, down in self.window.key_changes():
                self._joystick.change(key, down)
                self._retry |= down and key == "s"
                if down and key == "escape":
                    self.window.close()
        return not (self._retry or self.window.closed)


def play(
    game: str, seed: int | None = None, path: PathLike | None = None, **options: Any
) -> Replay | None:
    """Plays until Esc, and returns the best episode, which ``path`` keeps as a replay.

    S starts again: with the same seed if one is given, else with a new one.
    """
    if path is not None:
        if not str(path).endswith(".replay"):
            raise ValueError(f"can't save to {path}: it must end in .replay")
        writable(path)
    screen = _GameWindow(game, options)
    best: Replay | None = None
    with contextlib.closing(screen.window):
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
