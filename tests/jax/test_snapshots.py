import jax
import numpy as np
import pytest
from jax import random
from PIL import Image

import gridcade
import gridcade.jax

KEY = random.key(3)


@pytest.mark.parametrize("obs", ["planes", "objects"])
def test_a_native_snapshot_becomes_a_state_and_comes_back(game, obs):
    native = gridcade.make(game, obs=obs, levels=[4], render_mode="rgb_array")
    native.reset(seed=0)
    for action in range(25):
        expected, *_ = native.step(action % 3)
    env, _ = gridcade.jax.make(game, obs=obs, channels_last=False)
    state = env.from_snapshot(native.get_state())
    assert state.time == 25 and not state.terminated
    assert env.to_snapshot(state) == native.get_state()
    np.testing.assert_array_equal(env.get_obs(state), expected)
    np.testing.assert_array_equal(env.render(state), native.render())


def test_a_state_serves_an_environment_with_other_planes():
    env, _ = gridcade.jax.make("pacman", channels_last=False)
    packed, _ = gridcade.jax.make("pacman", obs="packed")
    obs, state = env.reset(KEY)
    unpacked = jax.jit(lambda state: gridcade.unpack(packed.get_obs(state), packed.obs_width))
    np.testing.assert_array_equal(unpacked(state), obs)


def test_a_bad_snapshot_is_refused():
    env, other = (gridcade.jax.make(game)[0] for game in ("pacman", "shooter"))
    snapshot = other.to_snapshot(other.reset(KEY)[1])
    with pytest.raises(ValueError, match="shooter"):
        env.from_snapshot(snapshot)
    with pytest.raises(ValueError, match="snapshot"):
        other.from_snapshot(snapshot[:-5])


def test_the_states_of_a_scan_can_be_recorded(tmp_path):
    env, _ = gridcade.jax.make("pacman")

    def step(state, key):
        state = env.step(key, state, 3)[1]
        return state, state

    last, states = jax.lax.scan(step, env.reset(KEY)[1], random.split(KEY, 8))
    env.record(states, tmp_path / "run.gif")
    with Image.open(tmp_path / "run.gif") as gif:
        assert gif.n_frames >= 8
        assert gif.size[::-1] == env.render(last).shape[:2]
    with pytest.raises(ValueError, match="must end in .gif, .mp4"):
        env.record(states, tmp_path / "run.replay")
    with pytest.raises(ValueError, match="one row of states"):
        env.record(last, tmp_path / "one.gif")
    assert [path.name for path in tmp_path.iterdir()] == ["run.gif"]
