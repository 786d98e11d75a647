"""Gridcade's stepping loops, and the plain fill that they are held against."""

import itertools
import time
from typing import Any

import numpy as np
from timing import Loop, random_actions, vector_loop

import gridcade

NUM_ENVS = 1024


def random_play(game: str, num_envs: int = NUM_ENVS, **options: Any) -> Loop:
    envs = gridcade.make_vec(game, num_envs, **options)
    # The warm-up lets episodes drift out of step, so that resets are spread as they are in use.
    warm_up_steps = min(300, 1_000_000 // num_envs)
    return vector_loop(envs, len(envs.action_names), num_envs, warm_up_steps)


def play_into_one_array(game: str) -> Loop:
    """Unlike `step`, whose last result is still in use, it writes the same memory every time."""
    envs = gridcade.make_vec(game, NUM_ENVS, num_threads=1)
    outputs = envs.reset()[0], np.empty(NUM_ENVS, np.float32), *np.empty((2, NUM_ENVS), bool)
    actions = random_actions(len(envs.action_names), NUM_ENVS)
    for _ in range(300):
        envs.step_into(actions(), *outputs)
    return Loop(lambda: envs.step_into(actions(), *outputs), NUM_ENVS)


class ExpertPlay:
    """An expert's actions, from states spread over whole episodes, late stages included."""

    def __init__(self, game: str) -> None:
        players, steps = 16, 400
        few = gridcade.make_vec(game, players, obs="packed")
        few.reset(seed=0)
        agent = gridcade.Agent("expert", few)
        length = int(gridcade.evaluate(game, "expert", 4).mean_length)
        stride = length // (NUM_ENVS // players)
        self._game, self._starts, history = game, [], []
        for step in range(length + steps):
            if step % stride == 0 and len(self._starts) < NUM_ENVS:
                self._starts += few.get_state()
            history.append(agent.act())
            few.step(history[-1])
        firsts = range(0, NUM_ENVS // players * stride, stride)
        self._actions = np.hstack([history[first : first + steps] for first in firsts])

    def loop(self, **options: Any) -> Loop:
        envs = gridcade.make_vec(self._game, NUM_ENVS, **options)
        return _Replayed(envs, self._starts, self._actions)


class _Replayed(Loop):
    def __init__(self, envs: gridcade.VectorEnv, starts: list[bytes], actions: Any) -> None:
        super().__init__(lambda: None, envs.num_envs)
        self._envs, self._starts, self._actions = envs, starts, actions

    def rate(self, seconds: float) -> float:
        """Plays the whole stretch once. Restoring its start is not timed."""
        obs = self._envs.set_state(self._starts)
        start = time.perf_counter()
        for actions in self._actions:
            obs = self._envs.step(actions)[0]
        return len(obs) * len(self._actions) / (time.perf_counter() - start)


def fill(obs_bytes: int) -> Loop:
    """``ndarray.fill`` on two alternating arrays of a batch's size."""
    arrays = itertools.cycle([np.ones((NUM_ENVS, obs_bytes), np.uint8) for _ in range(2)])
    return Loop(lambda: next(arrays).fill(1), NUM_ENVS, obs_bytes)
