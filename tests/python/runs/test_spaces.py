"""A run scores its policy in the spaces that it learnt in."""

import numpy as np
import pytest

import gridcade
from gridcade.experiments import Run, sweep
from gridcade.sb3 import make_vec_env
from gridcade.train import train


def open_run(folder, game="minatar_freeway", **given):
    return Run(folder, game, **{"steps": 8, "max_episode_steps": 200, **given})


def second_action(obs):
    return np.ones(len(obs), int)


UP = gridcade.evaluate("minatar_freeway", "constant:up", max_episode_steps=200).mean


@pytest.mark.parametrize("asks", [True, False])
def test_the_learners_own_environment_gives_the_actions(asks, tmp_path):
    with open_run(tmp_path) as run:
        gridcade.make(run.game, minimal_actions=True, **run.env_options() if asks else {})
        result = run.finish(second_action)
    assert result["mean"] == UP > 0
    assert result["observation"] == {"minimal_actions": "true"}


@pytest.mark.parametrize(("make", "last"), [(make_vec_env, True), (gridcade.make_vec, False)])
def test_the_learners_own_environment_gives_the_layout(make, last, tmp_path):
    def policy(obs):
        submarine = obs[..., 0] if last else obs[:, 0]
        assert (submarine.sum((1, 2)) == 1).all()
        return [0] * len(obs)

    with open_run(tmp_path, "minatar_seaquest") as run:
        make(run.game, 4)
        assert ("channels_last" in run.finish(policy)["observation"]) == last


def test_an_environment_for_something_else_changes_nothing(tmp_path):
    with open_run(tmp_path / "asked") as run:
        gridcade.make(run.game, obs="rgb")
        run.make_vec(2)
        assert run.finish(second_action)["observation"] == {}
    with open_run(tmp_path / "named") as run:
        make_vec_env(run.game), run.env_options(channels_last=False)
        assert run.finish(second_action)["observation"] == {}
    with open_run(tmp_path / "stepped") as run:
        (envs := gridcade.make_vec(run.game, 8)).reset()
        envs.step([0] * 8)
        gridcade.make(run.game, obs="rgb"), gridcade.make("pacman", view=5)
        assert run.finish(second_action)["observation"] == {}


def test_spaces_that_are_unclear_or_not_the_runs_are_refused_at_the_first_report(tmp_path):
    with open_run(tmp_path) as run, pytest.raises(ValueError, match="has environments with"):
        gridcade.make(run.game), gridcade.make(run.game, minimal_actions=True)
        run.log(0)
    with open_run(tmp_path, "Freeway-MinAtar", max_episode_steps=2500) as run:
        gridcade.make("minatar_freeway")
        with pytest.raises(ValueError, match="the run has minimal_actions=true, but its learner"):
            run.log(0)


def test_an_environment_from_before_the_run_is_not_guessed_at(tmp_path):
    env = gridcade.make("minatar_freeway", minimal_actions=True)
    with open_run(tmp_path) as run:
        with pytest.raises(ValueError, match="minimal_actions=true was made before the run"):
            run.finish(second_action)
        run.env_options(**env.options)
        assert run.finish(second_action)["mean"] == UP


def test_an_earlier_runs_environment_counts_only_if_it_is_stepped(tmp_path):
    with open_run(tmp_path / "first") as run:
        (env := run.make(minimal_actions=True)).reset()
    with open_run(tmp_path / "idle") as run:
        assert run.finish(second_action)["observation"] == {}
    with open_run(tmp_path / "stepped") as run:
        env.step(0)
        assert run.finish(second_action)["mean"] == UP


def test_a_policys_options_give_its_spaces_but_not_the_runs_rules(tmp_path):
    def policy(obs):
        return second_action(obs)

    policy.options = {"minimal_actions": True, "sticky_actions": 1}
    with open_run(tmp_path / "a") as run:
        assert run.finish(policy)["mean"] == UP
    with open_run(tmp_path / "b") as run, pytest.raises(ValueError, match="the policy has minimal"):
        run.make()
        run.finish(policy)


@pytest.mark.parametrize(
    ("game", "name"),
    [
        ("Breakout-MinAtar", "minatar_breakout_gymnax"),
        ("MinAtar/Breakout-v1", "minatar_breakout_minimal"),
    ],
)
def test_a_published_id_means_its_protocol(game, name, tmp_path):
    with Run(tmp_path / "script", game, steps=1) as run:
        assert run.make().action_space.n == 3
        assert run.finish(second_action)["mean"] == gridcade.evaluate(game, "constant:left").mean
    result = train(game, tmp_path / "train", steps=1)
    assert (result["game"], result["expert"]) == (name, None)
    assert train(game, tmp_path / "train", steps=1e4, resume=True)["steps"] > result["steps"]


def test_a_sweep_takes_a_protocols_family(tmp_path, monkeypatch):
    def here(jobs, sources):
        yield {job.folder: job.advance() for job in jobs}

    monkeypatch.setattr("gridcade.experiments.sweeping.sweep.run_here", here)
    runs = sweep("minatar-gymnax", tmp_path, steps=1, seeds=1, settings={"num_envs": 2})
    assert [run["game"] for run in runs] == gridcade.games("minatar-gymnax")
