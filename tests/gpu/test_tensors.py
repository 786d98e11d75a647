"""A batch with a `device` gives, as tensors, just what the NumPy batch gives."""

import pickle
import re
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch

import gridcade
from gridcade import _native

COUNT = 203  # Fills neither a warp nor a block.


def assert_same(got, expected, device):
    if isinstance(expected, tuple):
        for pair in zip(got, expected, strict=True):
            assert_same(*pair, device)
    elif isinstance(expected, dict):
        assert got.keys() == expected.keys()
        for key in expected:
            assert_same(got[key], expected[key], device)
    else:
        assert got.device.type == device
        array = got.cpu().numpy()
        assert array.dtype == expected.dtype and np.array_equal(array, expected)


def assert_same_step(got, expected, device):
    """In same-step mode, tensors always have the final keys, and zeros in the place of None."""
    info = got[-1]
    if "_final_obs" in info and "_final_obs" in expected[-1]:
        blank = np.zeros_like(expected[0][0])
        finals = [blank if obs is None else obs for obs in expected[-1]["final_obs"]]
        expected[-1]["final_obs"] = np.stack(finals)
    elif "_final_obs" in info:
        assert not any(info.pop(key).any() for key in ("final_obs", "_final_obs", "_final_info"))
        assert not any(value.any() for value in info.pop("final_info").values())
    assert_same(got, expected, device)


def pair_of(game, device, count=COUNT, **options):
    ours = gridcade.make_vec(game, count, device=device, **options)
    theirs = gridcade.make_vec(game, count, **options)
    assert_same(ours.reset(seed=0), theirs.reset(seed=0), device)
    return ours, theirs


def play(ours, theirs, steps):
    device, random = ours.device.type, np.random.default_rng(0)
    for _ in range(steps):
        actions = random.integers(len(ours.action_names), size=ours.num_envs)
        expected = theirs.step(actions)
        assert_same_step(ours.step(torch.tensor(actions, device=device)), expected, device)
        if ours.autoreset_mode.value == "Disabled" and (ended := expected[2] | expected[3]).any():
            got = ours.reset(options={"reset_mask": torch.tensor(ended, device=device)})
            assert_same(got, theirs.reset(options={"reset_mask": ended}), device)
    assert ours.get_state() == theirs.get_state()


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_each_autoreset_mode(device, game, mode):
    options = {"lives": [1, 2], "start_stage": range(1, 9), "events": True, "sticky_actions": 0.2}
    play(*pair_of(game, device, obs="packed", autoreset_mode=mode, **options), 300)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"obs": "sparse"},
        {"obs": "objects"},
        {"channels_last": True, "dtype": "float32"},
        {"view": 15, "channels_last": True},
        {"view": 9, "obs": "packed", "episodic_life": True, "reward": "sign"},
        {"obs": "packed", "levels": range(5, 50)},
        {"obs": "packed", "levels": range(10**9)},
    ],
    ids=str,
)
def test_each_format_and_generated_levels(gpu, game, options):
    options = {"max_episode_steps": 70, "autoreset_mode": "SameStep", **options}
    play(*pair_of(game, gpu, **options), 150)


@pytest.mark.parametrize("options", [{"view": 15}, {"obs": "sparse"}], ids=str)
def test_several_games_in_one_batch(device, options):
    shared = {"events": True, "lives": [1, 3], "max_episode_steps": 60}
    play(*pair_of(gridcade.games(), device, **shared, **options), 130)


def test_everything_else_that_a_batch_does_keeps_it_in_step(device):
    ours, theirs = pair_of("pacman", device, max_episode_steps=20, render_mode="rgb_array")
    stages = np.arange(COUNT) % 5 + 1
    for change in (
        lambda envs: envs.set_options(range(50), start_stage=[3, 4], levels=[7, 9]),
        lambda envs: envs.copy_state(0, range(1, 40), seeds=5),
        lambda envs: envs.set_state(envs.get_state([3]), [9]),
        lambda envs: envs.reset(options={"start_stage": torch.tensor(stages, device=envs.device)}),
        lambda envs: envs.reset(
            seed=4, options={"reset_mask": torch.tensor(stages > 2, device=envs.device)}
        ),
        lambda envs: envs.reset(),
    ):
        ours.step(stages - 1), theirs.step(stages - 1)
        change(ours), change(theirs)
        assert_same(ours.observe(), theirs.observe(), device)
        assert_same(ours.current_info(), theirs.current_info(), device)
        play(ours, theirs, 25)
    np.testing.assert_array_equal(ours.render([2]), theirs.render([2]))
    play(pickle.loads(pickle.dumps(ours)), theirs, 25)
    assert gym.make_vec(ours.spec).device == ours.device


def test_step_into_writes_the_callers_tensors(device):
    ours, theirs = pair_of("breakout", device, autoreset_mode="SameStep", max_episode_steps=1)
    obs, final_obs = torch.stack([ours.observe()] * 2)
    reward = torch.ones(COUNT, device=device)
    terminated, truncated = torch.ones((2, COUNT), dtype=torch.bool, device=device)
    ours.step_into([1] * COUNT, obs, reward, terminated, truncated, final_obs)
    *expected, info = theirs.step([1] * COUNT)
    assert_same((obs, reward, terminated, truncated), tuple(expected), device)
    assert_same(final_obs, np.stack(info["final_obs"]), device)

    before = ours.get_state()
    for outputs in (
        (obs, reward, terminated, truncated),
        (obs, reward, terminated, terminated, final_obs),
        (obs, reward.double(), terminated, truncated, final_obs),
        (obs[1:], reward, terminated, truncated, final_obs),
    ):
        with pytest.raises((TypeError, ValueError)):
            ours.step_into([1] * COUNT, *outputs)
    assert ours.get_state() == before


@pytest.mark.parametrize("dtype", [torch.int8, torch.int16, torch.int32, torch.int64])
@pytest.mark.parametrize("bad", [-1, 5, 99])
def test_a_bad_action_is_an_error_and_changes_nothing(device, dtype, bad):
    ours, theirs = pair_of("pacman", device)
    actions = torch.ones(COUNT, dtype=dtype, device=device)
    ours.step(actions), theirs.step([1] * COUNT)
    actions[[150, 170]] = bad
    with pytest.raises(ValueError, match=rf"actions\[150\] is {bad}; pacman has actions 0-4"):
        ours.step(actions)
    play(ours, theirs, 3)


def test_other_misuse_is_refused(device):
    envs = gridcade.make_vec("pacman", 2, device=device, autoreset_mode="Disabled", lives=1)
    with pytest.raises(Exception, match="reset"):
        envs.step([0, 0])
    envs.reset(seed=0)
    with pytest.raises(TypeError):
        envs.step(torch.zeros(2, device=device))
    with pytest.raises(ValueError):
        envs.step([0, 0, 0])
    with pytest.raises(Exception, match="reset"):
        for _ in range(2000):
            envs.step([0, 0])
    envs.close()
    with pytest.raises(RuntimeError, match="closed"):
        envs.step([0, 0])


def test_it_steps_on_the_current_stream_and_copies_nothing_to_the_host(gpu):
    ours, theirs = pair_of("shooter", gpu, obs="packed")
    with torch.cuda.stream(torch.cuda.Stream()):
        actions = torch.zeros(COUNT, dtype=torch.int64, device=gpu)
        ours.step(actions), theirs.step([0] * COUNT)
        torch.cuda._sleep(100_000_000)
        actions += 3  # Only this stream is sure to have done so.
        assert_same(ours.step(actions), theirs.step([3] * COUNT), gpu)
        with torch.profiler.profile() as profile:
            ours.step(actions)
            torch.cuda.synchronize()
    names = [event.name for event in profile.events()]
    assert "run_batch" in names and not [name for name in names if "memcpy" in name.lower()]


def test_a_device_that_it_cannot_use_is_refused():
    for device in ("gpu", "meta", 1.5):
        with pytest.raises(ValueError, match="must be cpu, cuda or cuda:N"):
            gridcade.make_vec("pacman", device=device)
    words = "PyTorch finds" if hasattr(_native.Environment, "use_gpu") else "GRIDCADE_CUDA=ON"
    with pytest.raises((RuntimeError, ValueError), match=words):
        gridcade.make_vec("pacman", device="cuda:99")


def test_the_manual_runs(gpu):
    page = (Path(__file__).parents[2] / "docs/gpu.md").read_text("utf-8")
    names = {}
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)), names)
    assert names["planes"].is_cuda and names["planes"].any()


def test_rgb_is_refused_on_a_gpu(gpu):
    with pytest.raises(ValueError, match="only on the CPU"):
        gridcade.make_vec("pacman", obs="rgb", device=gpu)
