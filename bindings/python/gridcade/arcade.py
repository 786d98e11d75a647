"""Lets a person play, in a window."""

import secrets
from collections.abc import Sequence
from typing import Any

from gridcade.aliases import PathLike
from gridcade.files import writable
from gridcade.registry import make
from gridcade.replay import Replay
from gridcade.window import Window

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
    env = make(game, **options)
    rate = env.metadata["render_fps"] * env.frames_per_step
    joystick = Joystick(env.action_names)
    window = Window(env.game)
    best: Replay | None = None

    def play_episode(actions: list[int]) -> None:
        frames = env.render_frames()
        ended = False
        while True:
            for frame in frames:
                window.show(frame, rate)
                for key, down in window.key_changes():
                    joystick.change(key, down)
                    if down and key == "escape":
                        window.close()
                    if down and key == "s":
                        return
                if window.closed:
                    return
            if ended:
                frames = frames[-1:]
                continue
            action = joystick.take_action()
            _, _, terminated, truncated, _ = env.step(action)
            actions.append(action)
            ended = terminated or truncated
            frames = env.render_frames()

    try:
        while not window.closed:
            episode_seed = secrets.randbits(32) if seed is None else seed
            env.reset(seed=episode_seed)
            actions: list[int] = []
            try:
                play_episode(actions)
            finally:  # Ctrl-C keeps the episode too.
                replay = Replay.from_actions(env.game, episode_seed, actions, **env.options)
                if actions and (best is None or replay.score >= best.score):
                    best = replay
                    if path is not None:
                        best.save(path)
    finally:
        window.close()
    return best
