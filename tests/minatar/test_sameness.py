"""Our games equal MinAtar 1.0.15's in every observation, reward and ending."""

import itertools
import os

import minatar
import numpy as np
import pytest
from oracle import Pair, Seen, compare

import gridcade
from gridcade.minatar.names import titles

#: Each game takes this many steps. The release check asks for a million.
STEPS = int(os.environ.get("MINATAR_STEPS", 50_000))
#: The agent, the probability of a sticky action, ramping, and its share of the steps.
PLAY = [
    ("random", 0.0, True, 0.1),
    ("random", 0.1, True, 0.1),
    ("expert", 0.0, True, 0.3),
    ("expert", 0.1, True, 0.2),
    ("expert:epsilon=0.03", 0.25, True, 0.1),
    ("expert:epsilon=0.01", 0.1, False, 0.2),
]
#: The stage of the top level, or of a second wall of bricks, and what else must have happened.
WANTED = {
    "asterix": (10, {"full field"}),
    "breakout": (2, {"ball in a brick"}),
    "freeway": (1, {"crossed", "hit"}),
    "seaquest": (20, {"below zero", "stacked enemies", "six divers"}),
    "space_invaders": (7, {"last alien"}),
}


def marks_of(name, pair, before, reward):
    obs = pair.obs
    if name == "asterix":
        return {"full field": obs[..., [1, 3]].sum() == 8}
    if name == "breakout":
        return {"ball in a brick": (obs[..., 1] & obs[..., 3]).any()}
    if name == "freeway":
        return {"crossed": reward, "hit": not reward and obs[9, 4, 0] and before[:8, 4, 0].any()}
    if name == "seaquest":
        kinds, held = pair.objects[:, 0], pair.objects[2, 5]
        stacked = np.isin(kinds, (4, 5)).sum() > obs[..., 5:7].any(-1).sum()
        return {"below zero": held < 0, "six divers": held == 6, "stacked enemies": stacked}
    return {"last alien": obs[..., 1].sum() == 1}


@pytest.mark.parametrize("name", titles())
def test_every_step_is_the_same(name):
    seen = Seen()
    for agent, sticky, ramping, share in PLAY:
        pair = Pair(name, sticky, ramping)
        for before, reward in compare(pair, agent, round(share * STEPS), seen):
            seen.marks |= {k for k, holds in marks_of(name, pair, before, reward).items() if holds}
            assert ramping or name == "breakout" or pair.info["stage"] == 1
    assert seen.steps == STEPS and seen.endings >= 10
    assert seen.top_stage >= WANTED[name][0] and seen.marks == WANTED[name][1]


def way_to_a_wrap(aliens_left):
    """The expert shoots all but some aliens, and then the cannon dodges in every way."""
    env = gridcade.make("minatar_space_invaders", sticky_actions=0, channels_last=True)
    obs, opening, expert = env.reset(seed=0)[0], [], gridcade.Agent("expert", env)
    while obs[..., 1].sum() > aliens_left:
        opening.append(expert.act())
        obs = env.step(opening[-1])[0]
    paths = [(env.get_state(), opening)]
    while paths:
        by_column = {}
        for (state, path), action in itertools.product(paths, (0, 1, 3)):
            before = env.set_state(state)
            obs, _, ended, _, _ = env.step(action)
            if before[9, :, 1].any() and obs[0, :, 1].any():
                return [*path, action]
            if not ended:
                by_column[obs[9, :, 0].argmax()] = env.get_state(), [*path, action]
        paths = by_column.values()
    return None


def test_aliens_wrap_in_both():
    wrapping = next(filter(None, map(way_to_a_wrap, range(3, 20))))
    pair = Pair("space_invaders")
    pair.reset(0)
    for action in wrapping:
        pair.step(action)
    assert pair.ended


def first_draws(env, name):
    """What an episode's first draws have put on the field, as one small number for each."""
    env.reset()
    for _ in range({"asterix": 11, "seaquest": 31}.get(name, 0)):
        env.act(0)
    obs = env.state()
    if name == "freeway":
        lanes, trails, slowness = np.nonzero(obs[..., 2:])
        return (lanes * 10 + trails) * 5 + slowness
    shown = {"asterix": [1, 3], "breakout": [1], "seaquest": [5, 6, 9]}[name]
    return np.flatnonzero(obs[..., shown])


def assert_alike(ours, theirs):
    """Pearson's test that two counts have one distribution, at about five standard deviations."""
    assert ((ours > 0) == (theirs > 0)).all()
    ours, theirs = ours[ours > 0], theirs[theirs > 0]
    statistic, cells = ((ours - theirs) ** 2 / (ours + theirs)).sum(), len(ours)
    assert cells >= 2 and statistic < cells + 5 * np.sqrt(2 * cells)


@pytest.mark.parametrize("name", ["asterix", "breakout", "freeway", "seaquest"])
def test_with_their_own_generators_the_draws_have_one_distribution(name):
    counts = []
    for library in (gridcade.minatar, minatar):
        env = library.Environment(name)
        env.seed(1)
        drawn = np.concatenate([first_draws(env, name) for _ in range(2000)])
        counts.append(np.bincount(drawn, minlength=500))
    assert_alike(*counts)


def test_actions_stick_as_often():
    """The paddle is sent left and right in turn, so a repeat shows in where it ends up."""
    counts = []
    for library in (gridcade.minatar, minatar):
        env, repeats = library.Environment("breakout"), []
        env.seed(1)
        for _ in range(5000):
            env.reset()
            for action in (0, 1, 3, 1):
                env.act(action)
            repeats.append(env.state()[9, :, 0].argmax())
            for _ in range(3):  # MinAtar's reset keeps the last action.
                env.act(0)
        counts.append(np.bincount(repeats, minlength=10))
    common = counts[0] + counts[1] > 40
    assert_alike(counts[0] * common, counts[1] * common)


@pytest.mark.parametrize(
    ("name", "minimal", "mean", "error"),
    [
        ("asterix", False, 0.496, 0.009),
        ("breakout", False, 0.517, 0.005),
        ("breakout", True, 0.385, 0.005),
        ("freeway", False, 0.13, 0.02),
        ("freeway", True, 0.31, 0.03),
        ("seaquest", False, 0.104, 0.004),
        ("space_invaders", False, 2.89, 0.03),
        ("space_invaders", True, 4.06, 0.05),
    ],
)
def test_random_play_scores_as_in_minatar(name, minimal, mean, error):
    """The figures are MinAtar's means over 300 to 20,000 episodes, with their standard errors."""
    episodes = 1000 if name == "freeway" else 40_000
    ours = gridcade.evaluate(f"minatar_{name}", "random", episodes, minimal_actions=minimal)
    assert abs(ours.mean - mean) < 4 * error
