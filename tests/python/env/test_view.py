"""All that sees the observation sees only the view."""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import gridcade
from gridcade import _native
from gridcade.policies.native import NativePolicy

STORED_RUN = Path(__file__).parents[2] / "fixtures/stored/0.2.0/run"  # It plays Breakout.
SMALL_MAZE = "#############\n#P.........G#\n#.#########.#\n#...........#\n#############"


def test_a_view_keeps_the_numbers_of_sparse_features(game):
    whole, seen = (gridcade.make_vec(game, 4, obs="sparse", view=view) for view in (None, 5))
    assert seen.num_features == whole.num_features
    assert seen.single_observation_space == whole.single_observation_space
    whole.reset(seed=0)
    seen.reset(seed=0)
    agent, hidden = gridcade.Agent("random", whole, seed=0), 0
    for _ in range(50):
        actions = agent.act()
        for all_, some in zip(whole.step(actions)[0], seen.step(actions)[0], strict=True):
            assert set(some) <= set(all_)
            hidden += len(set(all_) - set(some))
    assert hidden > 200


@pytest.mark.parametrize("common", [False, True])
def test_what_is_beyond_the_view_changes_no_feature_text_or_action(common):
    def seen(level, view):
        options = {"layout_text": level, "view": view, "common": common}
        env = gridcade.make("pacman", obs="sparse", render_mode="text", **options)
        return env.reset(seed=0)[0].tolist(), env.render(), gridcade.Agent("trained", env).act()

    other = SMALL_MAZE.replace(".....G", "Go....")
    assert seen(SMALL_MAZE, 7) == seen(other, 7)
    for view in (None, 17):
        assert seen(SMALL_MAZE, view)[0] != seen(other, view)[0]
        assert seen(SMALL_MAZE, view)[1] != seen(other, view)[1]


@pytest.mark.parametrize("view", [3, 31])
def test_the_text_of_a_view_has_the_cells_of_its_planes(game, view):
    env = gridcade.make(game, view=view, render_mode="text")
    env.reset(seed=0)
    agent = gridcade.Agent("expert", env, seed=0)
    for _ in range(100):
        planes, text = env.step(agent.act())[0], env.render()
        assert f"only the {view} x {view} square" in text
        rows = text.partition("row 0 at the top:\n")[2].splitlines()[1 : 1 + view]
        grid = np.array([list(row[3:].split(" ")[0]) for row in rows])
        things = [i for i, name in enumerate(env.channels[:-1]) if not name.startswith("exit_")]
        assert grid.shape == (view, view)
        assert planes[things].any(0)[~np.isin(grid, ["_", "#"])].all()
        assert grid[view // 2, view // 2] not in "_#"


@pytest.mark.parametrize("game", ["pacman", "pacman+shooter"])
def test_the_native_learner_collects_what_an_environment_with_the_view_shows(game):
    learner = _native.Learner(game, {"view": "7"}, {"num_envs": 4, "rollout_steps": 8}, 3)
    learner.collect()
    rollout = learner.rollout()
    envs = gridcade.make_vec(game, 4, obs="sparse", view=7)
    assert np.array_equal(rollout["obs"][0], envs.reset(seed=3)[0])
    assert np.array_equal(rollout["obs"][1], envs.step(rollout["actions"][0])[0])


@pytest.fixture
def run_with_view(tmp_path):
    """The stored run, as if it had been trained with view=9, and its network."""
    with safetensors.safe_open(STORED_RUN / "checkpoint.safetensors", "numpy") as opened:
        metadata = opened.metadata()
        arrays = {name: opened.get_tensor(name) for name in sorted(opened.keys())}
    run = json.loads(metadata["run"])
    run["options"]["view"] = "9"
    metadata["run"] = json.dumps(run)
    content = b"".join([metadata["run"].encode(), *(array.tobytes() for array in arrays.values())])
    metadata["crc32"] = f"{zlib.crc32(content):08x}"
    safetensors.numpy.save_file(arrays, tmp_path / "checkpoint.safetensors", metadata)
    weights = {k.removeprefix("network."): v for k, v in arrays.items() if k.startswith("network.")}
    return tmp_path, NativePolicy(_native.Policy(weights))


@pytest.mark.parametrize(("given", "seen"), [(None, 9), (5, 5), (21, 21)])
def test_a_policy_has_the_environments_view_or_else_its_own(run_with_view, given, seen):
    run, network = run_with_view

    def scores(agent, **options):
        return gridcade.evaluate("breakout", agent, 20, **options).scores.tolist()

    expected = scores(network, obs="sparse", view=seen)
    assert expected != scores(network, obs="sparse")
    assert scores(f"trained:policy={run}", view=given) == expected

    options = {"obs": "sparse", "autoreset_mode": "SameStep"}
    played, shown = (gridcade.make_vec("breakout", 8, view=v, **options) for v in (given, seen))
    agent = gridcade.Agent(run, played)
    played.reset(seed=0)
    obs, _ = shown.reset(seed=0)
    for _ in range(100):
        actions = agent.act()
        assert np.array_equal(actions, network(obs))
        played.step(actions)
        obs = shown.step(actions)[0]


def test_a_small_view_costs_the_shipped_policy_most_of_its_score():
    whole, small = (gridcade.evaluate("pacman", "trained", 4, view=view) for view in (None, 3))
    assert small.mean < whole.mean / 2


def test_an_agent_refuses_a_packed_network_that_would_see_beyond_the_view():
    pytest.importorskip("torch")
    run = STORED_RUN.parents[1] / "0.1.0/run"
    game = json.loads((run / "result.json").read_text())["game"]
    with pytest.raises(ValueError, match="has view=3, but this checkpoint needs view=5"):
        gridcade.Agent(run, gridcade.make(game, view=3))
    for view in (5, 7, None):
        env = gridcade.make(game, view=view)
        env.reset(seed=0)
        assert gridcade.Agent(run, env).act() in env.action_space
