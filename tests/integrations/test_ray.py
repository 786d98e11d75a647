"""Runs on a cluster of two nodes: tools/loopback-only pytest tests/integrations/test_ray.py"""

import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import ray
from ray.cluster_utils import Cluster
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import gridcade
from gridcade.experiments import sweep
from gridcade.runs.log import read_log
from gridcade.train import Checkpoint, train

NODE = {"num_cpus": 1, "object_store_memory": 100 << 20}
QUICK_TO_MISS_A_NODE = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}


@pytest.fixture(scope="module")
def cluster(offline_ray):
    head = {**NODE, "include_dashboard": False, "_system_config": QUICK_TO_MISS_A_NODE}
    cluster = Cluster(initialize_head=True, head_node_args=head)
    try:
        cluster.add_node(**NODE)
        yield cluster
    finally:
        ray.shutdown()
        cluster.shutdown()


@pytest.fixture
def connected(cluster):
    with ray.init(cluster.address):
        yield


def assert_same(spread, alone):
    for column in ("seeds", "scores", "lengths", "stages_cleared", "truncated", "level_ids"):
        np.testing.assert_array_equal(getattr(spread, column), getattr(alone, column))
    assert (spread.ci95, spread.options) == (alone.ci95, alone.options)
    assert len(set(alone.scores)) > 1


def assert_same_on_cluster(*arguments, **options):
    spread = gridcade.evaluate(*arguments, ray_address="auto", **options)
    assert_same(spread, gridcade.evaluate(*arguments, **options))


def make_policy():
    """A closure, since workers can't import this file. It writes to an array of its own."""
    steps = np.zeros(256, np.int64)

    def policy(obs, episode_start):
        age = steps[: len(obs)]
        age[:] = np.where(episode_start, 0, age + 1)
        return (obs.reshape(len(obs), -1).sum(1, dtype=np.int64) + age // 4) % 5

    return policy


def test_scripted_agents_score_as_on_one_machine(connected):
    for game in gridcade.games():
        for agent in ("random", "expert:epsilon=0.2", "planner:budget=32", "trained"):
            assert_same_on_cluster(game, agent, 11, seed=3, max_episode_steps=400)
    assert_same_on_cluster("pacman", "random", 3, num_envs=1, num_threads=1, levels=range(9))
    assert ray.is_initialized()


def test_a_policy_scores_as_on_one_machine_and_uses_both_nodes(connected, tmp_path):
    policy = make_policy()

    def meet_then_play(obs, episode_start):
        (tmp_path / ray.get_runtime_context().get_node_id()).touch()
        deadline = time.monotonic() + 60
        while len(os.listdir(tmp_path)) < 2:
            assert time.monotonic() < deadline, "the other node got no task"
            time.sleep(0.05)
        return policy(obs, episode_start)

    spread = gridcade.evaluate("pacman", meet_then_play, 21, ray_address="auto", lives=1)
    assert_same(spread, gridcade.evaluate("pacman", policy, 21, lives=1))


def test_a_worker_that_dies_midway_changes_no_score(connected, tmp_path):
    policy, calls, died = make_policy(), [], tmp_path / "died"

    def die_once(obs, episode_start):
        calls.append(None)
        if len(calls) == 10 and not died.exists():
            died.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return policy(obs, episode_start)

    spread = gridcade.evaluate("pacman", die_once, 21, ray_address="auto")
    assert died.exists()
    assert_same(spread, gridcade.evaluate("pacman", policy, 21))


def test_a_node_that_dies_midway_changes_no_score(cluster, connected):
    arguments, options = ("pacman", "planner:budget=8192", 16), {"max_episode_steps": 500}
    (node,) = cluster.worker_nodes
    with ThreadPoolExecutor(1) as pool:
        spread = pool.submit(gridcade.evaluate, *arguments, ray_address="auto", **options)
        while ray.available_resources().get("CPU") and not spread.done():
            time.sleep(0.01)
        assert not spread.done(), "both nodes should be at work"
        cluster.remove_node(node, allow_graceful=False)
        assert_same(spread.result(), gridcade.evaluate(*arguments, **options))
    cluster.add_node(**NODE)


def test_mistakes_are_named(connected):
    with pytest.raises(ValueError, match="is 99"):
        gridcade.evaluate("pacman", lambda obs, _: [99] * len(obs), ray_address="auto")
    with pytest.raises(ValueError, match="Ray is connected to"):
        gridcade.evaluate("pacman", ray_address="local")


def test_it_waits_for_a_node_that_is_large_enough(cluster, connected, capfd):
    with ThreadPoolExecutor(1) as pool:
        spread, said = (
            pool.submit(gridcade.evaluate, "pacman", ray_address="auto", num_threads=2),
            "",
        )
        while "waiting for a Ray node with 2 CPUs" not in (said := said + capfd.readouterr().err):
            assert not spread.done(), spread.result()
            time.sleep(0.05)
        node = cluster.add_node(**NODE | {"num_cpus": 2})
        assert_same(spread.result(), gridcade.evaluate("pacman"))
    cluster.remove_node(node)


def test_the_evaluation_example_connects_and_disconnects(cluster, example):
    spread = example("ray_evaluate")(cluster.address, episodes=5, budget=32)
    assert not ray.is_initialized()
    assert_same(spread, gridcade.evaluate("pacman", "planner:budget=32", 5))


SMALL = {"num_envs": 64, "width": 16, "hidden_width": 16}


def weights(folder):
    return {name: array.tobytes() for name, array in Checkpoint.load(folder).weights.items()}


def test_a_sweep_goes_in_legs_outlives_a_node_and_ends_as_on_one_machine(
    cluster, connected, tmp_path, monkeypatch
):
    monkeypatch.setattr("gridcade.experiments.sweeping.on_ray.LEG_SECONDS", 0.5)
    # A relative path, which means another place to the workers, as on a node with its own disk.
    monkeypatch.chdir(tmp_path)
    how = {"settings": SMALL, "steps": 2e6, "max_episode_steps": 300}
    (node,) = cluster.worker_nodes
    with ThreadPoolExecutor(1) as pool:
        spread = pool.submit(sweep, "pacman", "runs", seeds=2, ray_address="auto", **how)
        while len(list(tmp_path.glob("runs/*/events*"))) < 2:
            assert not spread.done(), spread.result()
            time.sleep(0.01)
        cluster.remove_node(node, allow_graceful=False)
        runs = spread.result()
    cluster.add_node(**NODE)

    folder = runs[1]["folder"]
    assert runs[1]["mean"] == train("pacman", "alone", seed=1, **how)["mean"]
    assert weights(folder) == weights("alone")
    assert len(list(Path(folder).glob("events*"))) > 1
    events = EventAccumulator(folder).Reload().Scalars("train/entropy")
    rows = [row for row in read_log(Path(folder, "log.csv")) if "entropy" in row]
    assert [event.step for event in events] == [row["steps"] for row in rows]
    assert_same_on_cluster("pacman", folder)
    again = sweep("pacman", "runs", seeds=2, ray_address="auto", **how)
    assert {run["status"] for run in again} == {"skipped"}


def test_a_run_that_fails_on_the_cluster_stops_no_other(cluster, cli, tmp_path):
    words = "sweep breakout --seeds 1 --steps 5e4 --param learning_rate=1e30,1e-3"
    message = cli(*words.split(), "--ray-address", cluster.address, "-o", tmp_path, status=1)
    assert "1 of 2 runs failed" in message
    assert "diverged" in message
    assert len(list(tmp_path.glob("*/result.json"))) == 1
    assert not ray.is_initialized()


def test_a_users_learner_reaches_nodes_that_lack_its_files(cluster, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("neighbour.py").write_text("ACTIONS = [3]")
    Path("far.py").write_text("""
from neighbour import ACTIONS
def train(run, choice=0):
    action = ACTIONS[choice]
    run.save("state", lambda path: path.write_text("mine"))
    return lambda obs: [action] * len(obs)
""")
    words = "sweep pacman --learner python:far.train --seeds 1 --steps 9 --param choice=0,1 -o runs"
    message = cli(*words.split(), "--ray-address", cluster.address, status=1)
    assert 'far.py", line 4, in train' in message
    (result,) = tmp_path.glob("runs/*/result.json")
    assert json.loads(result.read_text())["mean"] == gridcade.evaluate("pacman", "constant:3").mean
    assert (result.parent / "state").read_text() == "mine"
