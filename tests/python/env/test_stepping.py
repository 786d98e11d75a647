import gymnasium as gym
import numpy as np
import pytest

import gridcade


def started(game, count=4, **options):
    envs = gridcade.make_vec(game, count, **options)
    envs.reset(seed=0)
    return envs


def buffers_for(envs):
    return {
        "obs": np.zeros(envs.observation_space.shape, envs.observation_space.dtype),
        "reward": np.zeros(envs.num_envs, np.float32),
        "terminated": np.zeros(envs.num_envs, bool),
        "truncated": np.zeros(envs.num_envs, bool),
    }


@pytest.mark.parametrize("seed", [0, 2**64 - 1, 2**200])
def test_any_seed_reproduces(game, seed):
    one, other = gridcade.make(game), gridcade.make(game)
    one.reset(seed=seed)
    other.reset(seed=1)
    assert one.get_state() != other.get_state()
    other.reset(seed=seed)
    assert one.get_state() == other.get_state()


def test_no_seed_differs_between_processes(python):
    source = "import gridcade; e = gridcade.make('shooter'); e.reset(); print(e.get_state().hex())"
    assert python(source) != python(source)


def test_runs_0_and_1_share_no_slot(game):
    envs = started(game, 16)
    first = envs.get_state()
    envs.reset(seed=1)
    assert len({*first, *envs.get_state()}) == 32


@pytest.mark.parametrize(
    ("actions", "error", "message"),
    [
        ([0, 0, 99, 0], ValueError, r"actions\[2\] is 99; \w+ has actions 0-\d+ \(noop, "),
        ([0, -1, 0, 0], ValueError, r"actions\[1\] is -1"),
        (np.array([0, 256, 0, 0]), ValueError, r"actions\[1\] is 256"),
        (np.array([0, 0, 0, 2**63], np.uint64), ValueError, r"actions\[3\] is 9223372036854775808"),
        ([0, 0, 0, 2**70], ValueError, r"actions\[3\]"),
        ([0, 1.5, 0, 0], TypeError, r"actions\[1\] is 1.5"),
        ([0, 0, float("nan"), 0], TypeError, r"actions\[2\] is nan"),
        ([0, None, 0, 0], TypeError, r"actions\[1\] is None"),
        (["up"] * 4, TypeError, r"actions\[0\] is 'up'"),
        ([0, 0, 0], ValueError, r"shape \(3,\); it must be \(4,\)"),
        (np.zeros((4, 1), int), ValueError, r"shape \(4, 1\)"),
        (([0] * 4, None), ValueError, "one value for each of 4 slots"),
        (0, ValueError, r"shape \(\)"),
    ],
)
def test_a_wrong_action_is_named_and_moves_no_slot(game, actions, error, message):
    envs = started(game)
    before = envs.get_state()
    with pytest.raises(error, match=message):
        envs.step(actions)
    assert envs.get_state() == before


@pytest.mark.parametrize("action", [99, -1, 1.5, float("nan"), None, [0], 2**70])
def test_a_single_environment_refuses_a_wrong_action(game, action):
    env = gridcade.make(game)
    env.reset(seed=0)
    before = env.get_state()
    with pytest.raises((ValueError, TypeError), match="has actions 0-"):
        env.step(action)
    assert env.get_state() == before


def test_an_array_of_one_element_is_an_action_or_a_seed():
    states = set()
    for form in (int, np.array, lambda n: np.array([n]), lambda n: np.array([[n]], np.uint8)):
        env = gridcade.make("shooter")
        env.reset(seed=form(7))
        env.step(form(2))
        states.add((env.np_random_seed, env.get_state()))
    assert len(states) == 1
    for action in (np.array([1, 2]), np.array([1.0]), np.array([], int)):
        with pytest.raises(TypeError, match="not an integer"):
            env.step(action)


def test_actions_may_be_a_list_any_integer_dtype_or_a_strided_view(game):
    values = [2, 0, 1, 2]
    forms = [values, tuple(values), np.repeat(values, 2)[::2], np.array(values[::-1])[::-1]]
    forms += [
        np.array(values, dtype) for dtype in ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4"]
    ]
    states = set()
    for actions in forms:
        envs = started(game)
        envs.step(actions)
        states.add(tuple(envs.get_state()))
    assert len(states) == 1


@pytest.mark.parametrize("count", [2, 300])
def test_kept_results_are_writable_and_never_change(game, count):
    envs = started(game, count)
    kept = []
    for step in range(8):
        obs, *rest, info = envs.step(np.full(count, step % 3))
        for array in (obs[1, 2:], *rest, *info.values()):  # Only a view keeps the memory alive.
            assert array.flags.writeable
            kept.append((array, array.copy()))
    envs.close()
    assert all(np.array_equal(array, copy) for array, copy in kept)


@pytest.mark.parametrize("mask", [[0, 1, 0, 0], [1, 0, 1, 1], [1, 1, 1, 1]])
def test_a_masked_reset_leaves_the_other_slots(game, mask):
    envs = started(game)
    envs.step([1] * 4)
    before = envs.get_state()
    envs.reset(options={"reset_mask": np.array(mask, bool)})
    assert [old != new for old, new in zip(before, envs.get_state(), strict=True)] == mask


def test_calls_out_of_order_say_so(game):
    env, envs = gridcade.make(game, max_episode_steps=1), gridcade.make_vec(game, 1)
    for call in (lambda: env.step(0), lambda: envs.step([0]), env.get_state, env.render_frames):
        with pytest.raises(gym.error.ResetNeeded, match="reset"):
            call()
    env.reset()
    assert env.step(0)[2:4] == (False, True)
    with pytest.raises(gym.error.ResetNeeded, match="has ended"):
        env.step(0)
    agent = gridcade.Agent("random", env)
    for closed in (env, envs, env):
        closed.close()
    for call in (lambda: env.step(0), lambda: envs.step([0]), env.reset, agent.act):
        with pytest.raises(RuntimeError, match="closed"):
            call()


@pytest.mark.parametrize(
    "options",
    [
        {"lives": 9, "start_stage": 99, "sticky_actions": 1, "max_episode_steps": 1},
        {"view": 3, "obs": "packed", "num_threads": 256},
        {"view": np.int64(31), "dtype": np.dtype("float32"), "channels_last": np.True_},
        {"view": None, "layout": None, "levels": None, "max_episode_steps": None},
    ],
)
def test_an_option_at_its_boundary_works(game, options):
    envs = started(game, **options)
    assert envs.step([0] * 4)[0] in envs.observation_space


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"live": 1}, "no option 'live'; its options are: obs, .*lives"),
        ({"obs": "plane"}, "one of: planes, packed, rgb"),
        ({"lives": 0}, "from 1 to 9"),
        ({"lives": 1.5}, "an integer"),
        ({"lives": True}, "an integer"),
        ({"view": 4}, "odd"),
        ({"sticky_actions": float("nan")}, "from 0 to 1"),
        ({"max_episode_steps": 0}, "from 1 to"),
        ({"obs": "packed", "dtype": "float32"}, "have one layout and type each"),
        ({"obs": "packed", "channels_last": True}, "have one layout and type each"),
        ({"autoreset_mode": "next"}, "NextStep, SameStep, Disabled"),
        ({"render_mode": "rgb"}, "rgb_array, ansi, text, human"),
        ({"num_envs": 0}, "from 1 to"),
        ({"num_envs": 10**12}, "from 1 to"),
        ({"num_envs": 10**30}, "out of range"),
    ],
)
def test_a_wrong_option_lists_what_is_valid(game, options, message):
    with pytest.raises(ValueError, match=message):
        gridcade.make_vec(game, **options)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seed": -1}, "seed is -1"),
        ({"seed": 1.5}, "seed is 1.5"),
        ({"seed": "7"}, "seed is '7'"),
        ({"seed": [1, 2]}, "2 entries for 4 slots"),
        ({"seed": [1, 2, -3, 4]}, r"seed\[2\] is -3"),
        ({"options": {"reset_mask": [1, 0, 0, 0]}}, "must be bool"),
        ({"options": {"reset_mask": [True]}}, r"must be \(4,\)"),
        ({"options": {"mask": None}}, "its options are: reset_mask, level_id"),
        ({"options": {"level_id": 3}}, "levels, which is not set"),
    ],
)
def test_a_wrong_reset_changes_nothing(arguments, message):
    envs = started("pacman")
    before = envs.get_state()
    with pytest.raises((ValueError, TypeError), match=message):
        envs.reset(**arguments)
    assert envs.get_state() == before


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_step_into_equals_step(game, mode):
    options = {"autoreset_mode": mode, "max_episode_steps": 3}
    plain, into = started(game, **options), started(game, **options)
    out = buffers_for(into)
    final = {"final_obs": np.zeros_like(out["obs"])} if mode == "SameStep" else {}
    for step in range(8):
        *expected, info = plain.step([step % 3] * 4)
        assert np.array_equal(
            into.step_into([step % 3] * 4, **out, **final)["score"], info["score"]
        )
        assert all(map(np.array_equal, out.values(), expected))
        if "final_obs" in info:
            assert np.array_equal(final["final_obs"], np.stack(info["final_obs"]))


def test_step_into_refuses_buffers_that_it_could_not_write_in_place():
    envs = started("breakout")
    good = buffers_for(envs)
    before = envs.get_state()
    frozen = np.zeros(4, np.float32)
    frozen.flags.writeable = False
    for wrong, message in [
        ({"obs": good["obs"][:3]}, "obs has shape"),
        ({"obs": np.asfortranarray(good["obs"])}, "obs is strided"),
        ({"reward": np.zeros(4)}, "float64; it must be float32"),
        ({"reward": np.zeros(8, np.float32)[::2]}, "reward is strided"),
        ({"reward": frozen}, "reward is read-only"),
        ({"reward": [0.0] * 4}, "must be a NumPy array"),
        ({"truncated": good["terminated"]}, "terminated and truncated overlap"),
        ({"reward": good["obs"].ravel()[16:32].view(np.float32)}, "obs and reward overlap"),
        ({"final_obs": good["obs"].copy()}, "only written in same-step mode"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            envs.step_into([0] * 4, **good | wrong)
    assert envs.get_state() == before
    with pytest.raises(ValueError, match="needs final_obs"):
        started("breakout", autoreset_mode="SameStep").step_into([0] * 4, **good)
