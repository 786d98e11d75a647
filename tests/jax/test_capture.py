import pickle
import shutil
from pathlib import Path

import jax
import numpy as np
import pytest

import gridcade
import gridcade.jax


@pytest.mark.parametrize(("options", "rows"), [({}, 4), ({"opponent": "expert"}, 2)])
def test_a_batch_of_matches_equals_the_native_one(options, rows):
    env, params = gridcade.jax.make("capture", obs="packed", **options)
    envs = gridcade.make_vec("capture", 3 * rows, obs="packed", **options)
    agent = gridcade.Agent("expert:epsilon=0.2", envs, 0)
    keys = jax.vmap(jax.random.key)(np.arange(3))
    obs, state = jax.vmap(env.reset, (0, None))(keys, params)
    native = envs.reset(seed=np.arange(3).repeat(rows).tolist())[0]
    step, total = jax.jit(jax.vmap(env.step, (0, 0, 0, None))), 0
    ended = False
    while not np.any(ended):
        assert np.array_equal(obs, native.reshape(3, rows, *native.shape[1:]))
        actions = agent.act()
        obs, state, reward, ended, *_ = step(keys, state, actions.reshape(3, rows), params)
        native, expected, terminated, *_ = envs.step(actions)
        assert np.array_equal(ended.ravel(), terminated)
        assert np.array_equal(reward.ravel(), expected)
        total += abs(expected).sum()
    assert env.rows == rows
    assert total > 0


def test_a_match_restarts_whole_and_has_snapshots(tmp_path):
    env, params = gridcade.jax.make("capture", max_episode_steps=3)
    key = jax.random.key(0)
    _, state = env.reset(key, params)
    for _ in range(3):
        obs, state, _, _, truncated, _ = env.step(key, state, np.array([4, 4, 1, 1]), params)
    assert truncated.all()
    assert not state.time.any()
    assert np.array_equal(obs[:2], obs[2:])
    assert np.array_equal(env.get_obs(env.from_snapshot(env.to_snapshot(state))), obs)
    env.record(jax.tree.map(lambda leaf: leaf[None], state), tmp_path / "a.gif")
    with pytest.raises(ValueError, match="give 4, one a player"):
        env.step(key, state, 1, params)


def test_an_environment_and_its_pickle_keep_the_opponent_that_they_began_with(tmp_path):
    def play(env):
        key = jax.random.key(0)
        state = env.reset(key, env.default_params)[1]
        for _ in range(20):
            state = env.step(key, state, np.zeros(2, int), env.default_params)[1]
        return env.to_snapshot(state)

    policy = Path(__file__).parents[2] / "agents/learn/policies/capture-v0.safetensors"
    path = shutil.copy(policy, tmp_path / "rival.safetensors")
    env, _ = gridcade.jax.make("capture", opponent=path)
    path.write_bytes(b"Another checkpoint.")
    twin = pickle.loads(pickle.dumps(env))
    assert twin.options == env.options
    assert play(twin) == play(env)
    with pytest.raises(ValueError, match="rival.safetensors is damaged"):
        gridcade.jax.make("capture", opponent=path)
