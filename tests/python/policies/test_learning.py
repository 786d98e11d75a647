"""Sparse observations, and the native learner and policy as Python sees them."""

import pickle

import numpy as np
import pytest

import gridcade
from gridcade import _native
from gridcade.policies.native import NativePolicy

SMALL = {"num_envs": 8, "rollout_steps": 4, "width": 16, "hidden_width": 16}
GAME = next(iter(_native.games()))


@pytest.mark.parametrize("game", [g for g in _native.games() if g == _native.game_of_task(g)])
def test_sparse_observations_are_lists_of_int32_in_their_space(game):
    env = gridcade.make(game, obs="sparse")
    envs = gridcade.make_vec(game, 4, obs="sparse")
    obs, _ = env.reset(seed=0)
    batch, _ = envs.reset(seed=0)
    assert obs.dtype == batch.dtype == np.int32
    assert obs.ndim == 1
    assert batch.shape == (4, *obs.shape)
    assert obs in env.observation_space
    assert obs[0] > 0 == obs[-1]
    assert env.observation_space.high.max() == envs.num_features - 1


def test_settings_are_typed_and_may_be_given_as_text():
    settings = _native.settings_for(GAME, {"learning_rate": "1e-3", "life_ends_return": False})
    assert settings["learning_rate"] == 1e-3
    assert settings["life_ends_return"] is False
    assert _native.settings_for(GAME, settings) == settings
    for row in _native.settings_table():
        own = _native.settings_for(GAME, {"algorithm": row["only_in"] or "ppo"})
        assert type(own[row["name"]]) is row["type"]
        assert row["min"] <= row["default"] <= row["max"]


def test_a_learner_goes_on_from_another_ones_state():
    first, second = (_native.Learner(GAME, {}, SMALL, seed) for seed in (0, 1))
    second.load_state(first.state())
    assert first.collect() == second.collect()
    assert len(first.order(0)) == 8 and set(first.order(0)) <= set(range(32))
    assert first.learn(0) == second.learn(0)
    np.testing.assert_equal(first.state(), second.state())
    with pytest.raises(ValueError, match="seed must be an array"):
        first.load_state({**first.state(), "seed": "one"})


def test_divergence_has_an_error_of_its_own():
    learner = _native.Learner(GAME, {}, {**SMALL, "learning_rate": 1e30}, 0)
    learner.collect()
    with pytest.raises(_native.Diverged, match="diverged"):
        learner.learn(0)


def test_a_pickled_policy_answers_as_the_learner_did():
    learner = _native.Learner(GAME, {}, SMALL, 0)
    learner.collect()
    rollout = learner.rollout()
    policy = pickle.loads(pickle.dumps(_native.Policy(learner.weights())))
    obs = rollout["obs"][:, 2]  # Not contiguous.
    logits, values = policy.evaluate(obs)
    np.testing.assert_allclose(values, rollout["values"][:, 2], atol=1e-6)
    np.testing.assert_array_equal(NativePolicy(policy)(obs), logits.argmax(1))
    assert NativePolicy(policy)(obs[:0]).shape == (0,)

    with pytest.raises(ValueError, match="this network has features"):
        NativePolicy(policy)(np.full_like(obs, policy.num_features))
    with pytest.raises(ValueError, match="shape"):
        NativePolicy(policy)(obs[0])
    with pytest.raises(TypeError, match="int32"):
        NativePolicy(policy)(obs.astype(np.uint8))
