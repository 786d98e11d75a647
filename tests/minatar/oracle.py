"""Plays our games beside the installed MinAtar package, which gets our random numbers."""

import dataclasses

import minatar
import numpy as np

import gridcade

MASK = 2**64 - 1
AS_OBJECTS = {"obs": "objects", "channels_last": False}


def hashed(value):
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 & MASK
    value = (value ^ value >> 27) * 0x94D049BB133111EB & MASK
    return value ^ value >> 31


class Rng:
    """envs/base/rng.h, with the methods of NumPy's generator that MinAtar calls."""

    def __init__(self, seed):
        self.state = hashed(seed)

    def next(self):
        self.state = self.state + 0x9E3779B97F4A7C15 & MASK
        return hashed(self.state)

    def rand(self, size=None):
        if size is not None:
            return np.array([self.rand() for _ in range(size)])
        return ((self.next() >> 32) + 0.25) / 2**32

    def randint(self, low, high=None, size=None):
        low, high = (0, low) if high is None else (low, high)
        if size is not None:
            return np.array([self.randint(low, high) for _ in range(size)])
        return low + ((self.next() >> 32) * (high - low) >> 32)


class Pair:
    """One episode at a time of both. Every step is compared."""

    def __init__(self, name, sticky=0.0, ramping=True):
        self.ours = gridcade.make(
            f"minatar_{name}", channels_last=True, sticky_actions=sticky, difficulty_ramping=ramping
        )
        self.theirs = minatar.Environment(name, sticky, ramping)
        self._twin = gridcade.make(self.ours.game, **{**self.ours.options, **AS_OBJECTS})

    def reset(self, seed):
        self.obs, self.info = self.ours.reset(seed=seed)
        self.objects = self._twin.reset(seed=seed)[0]
        # This follows envs/core/slot.h. A slot's stream seeds the rules, draws the options, and
        # then decides which actions stick.
        stream = Rng(seed)
        self.theirs.env.random = Rng(stream.next())
        stream.next()
        self.theirs.random = stream
        self.theirs.last_action = 0  # MinAtar's reset keeps it.
        self.theirs.reset()
        self.seed, self.steps, self.ended = seed, 0, False
        self._compare((), ())

    def step(self, action):
        self.obs, reward, self.ended, truncated, self.info = self.ours.step(action)
        self.objects = self._twin.step(action)[0]
        self.steps += 1
        self._compare((reward, self.ended, truncated), (*self.theirs.act(action), False))
        return reward

    def _compare(self, ours, theirs):
        wanted = self.theirs.state()
        if ours != theirs or wanted.shape != self.obs.shape or (wanted != self.obs).any():
            raise AssertionError(
                f"seed {self.seed}, step {self.steps}: {ours} against {theirs}; "
                f"(row, column, channel) differs at {np.argwhere(wanted != self.obs).tolist()}"
            )


@dataclasses.dataclass
class Seen:
    """What the episodes of a comparison have reached."""

    steps: int = 0
    endings: int = 0
    top_stage: int = 0
    marks: set = dataclasses.field(default_factory=set)


def compare(pair, agent, steps, seen, longest=4000):
    """Plays so many steps, and yields the observation before each and its reward."""
    last = seen.steps + steps
    while seen.steps < last:
        pair.reset(seen.steps)
        player = gridcade.Agent(agent, pair.ours, seed=seen.steps)
        while not pair.ended and pair.steps < longest and seen.steps < last:
            before = pair.obs
            yield before, pair.step(player.act())
            seen.steps += 1
        seen.endings += pair.ended
        seen.top_stage = max(seen.top_stage, pair.info["stage"])
