"""Runs in RLlib's own virtual environment, through tools/loopback-only."""

import math
import runpy
from pathlib import Path

import pytest
import ray

import gridcade

EXAMPLE = Path(__file__).parents[2] / "examples/rllib_ppo.py"


@pytest.fixture(scope="module", autouse=True)
def local_ray(offline_ray):
    with ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=200 << 20):
        yield


def test_ppo_steps_a_native_batch_and_changes_its_weights():
    config = runpy.run_path(str(EXAMPLE))["configure"]("Gridcade/Breakout-v0", 0, 256)
    algorithm = config.build_algo()
    envs = algorithm.env_runner.env.unwrapped
    assert isinstance(envs, gridcade.VectorEnv)
    assert envs.num_envs == 8
    before = next(algorithm.get_module().parameters()).clone()
    algorithm.train()
    assert (next(algorithm.get_module().parameters()) != before).any()
    algorithm.stop()


def test_the_example_trains_with_a_remote_runner(example, tmp_path):
    result = example("rllib_ppo")(iterations=1, batch_size=2048, folder=tmp_path)
    assert (tmp_path / "learner_group").is_dir()
    assert result["env_runners"]["num_env_steps_sampled_lifetime"] >= 2048
    assert result["env_runners"]["episode_return_mean"] > 0
    assert math.isfinite(result["learners"]["default_policy"]["total_loss"])
