"""Training in a game of several players, and on the named tasks."""

import json
import shutil

import pytest

import gridcade
from gridcade.experiments import Run
from gridcade.train import Checkpoint, Settings, train

SMALL = Settings(num_envs=8, rollout_steps=4, width=16, hidden_width=16)
SHORT = {"max_episode_steps": 40, "settings": SMALL}


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("capture")
    return folder, train("capture", folder, steps=3e6, settings={"minibatch_size": 1024})


def test_self_play_learns_and_is_scored_against_the_scripted_teams(learned):
    folder, result = learned
    greedy = result["against_greedy"]
    assert (result["opponent"], greedy["opponent"]) == ("expert", "greedy")
    assert result["options"] == {"obs": "sparse", "reward": "shaped"}
    assert greedy["curve"][-1][-1] == greedy["mean"] > greedy["random"] + 5
    assert gridcade.evaluate("capture", folder).mean == result["mean"]


def test_threads_change_no_weight(tmp_path):
    for threads in (1, 2):
        train(
            "capture",
            tmp_path / str(threads),
            steps=70_000,
            num_threads=threads,
            max_episode_steps=40,
        )
    one, two = (gridcade.train.Checkpoint.load(tmp_path / name).weights for name in "12")
    assert all((one[name] == two[name]).all() for name in one)


def test_one_entrants_sight_does_not_limit_anothers(learned, tmp_path, cli):
    blind = tmp_path / "blind"
    train("capture", blind, steps=1, hide="dots+player", settings=SMALL)
    agents = f"{learned[0]},trained:policy={learned[0]},{blind}"
    _, first, second = json.loads(
        cli("eval", "capture", "--agent", agents, "--episodes", 9, "--json")
    )["pairings"]
    assert first["mean_margin"] == second["mean_margin"] > 0


def test_nothing_takes_a_changed_opponent_for_the_old_one(learned, tmp_path):
    rival = shutil.copytree(learned[0], tmp_path / "rival")
    result = gridcade.evaluate("capture", "greedy", 3, opponent=rival)
    train("capture", tmp_path / "run", steps=1, opponent=rival, **SHORT)
    shutil.rmtree(rival)
    assert [result.replay(i).score for i in range(3)] == result.scores.tolist()
    assert result.events["brought_home"].all()
    assert gridcade.evaluate("capture", tmp_path / "run", 1).options["opponent"] == "expert"
    train("capture", rival, steps=1, **SHORT)
    resumed = train("capture", tmp_path / "run", steps=1000, resume=True)
    assert resumed["opponent"] == resumed["options"]["opponent"] == str(rival)
    first = gridcade.evaluate("capture", tmp_path / "run", opponent=learned[0])
    assert resumed["mean"] == first.mean


def test_a_run_keeps_the_opponent_that_it_began_with(learned, tmp_path):
    rival = shutil.copytree(learned[0], tmp_path / "rival")
    with Run(tmp_path / "run", "capture", steps=1, opponent=rival, max_episode_steps=200) as run:
        shutil.rmtree(rival)
        train("capture", rival, steps=1, **SHORT)
        assert run.make_vec(2, **run.options).options["opponent"].startswith(str(run.folder))
        result = run.finish(lambda obs: [0] * len(obs))
    old, new = (
        gridcade.evaluate("capture", "noop", opponent=one, max_episode_steps=200).mean
        for one in (learned[0], rival)
    )
    assert result["mean"] == old < new


def test_a_task_and_its_game_take_each_others_checkpoints(tmp_path, cli):
    task, whole = tmp_path / "task", tmp_path / "whole"
    train("breakout", whole, steps=1, **SHORT)
    result = train("breakout_no_course", task, steps=1, init_from=whole, **SHORT)
    assert result["id"] == "Gridcade/BreakoutNoCourse-v0"
    for game, run in (("breakout_no_course", whole), ("breakout", task)):
        (row,) = json.loads(cli("eval", game, "--agent", run, "--json"))["results"]
        assert (row["game"], row["options"]["hide"]) == (game, "course")
    cli("record", "--agent", task, "--steps", 2, "--show-policy", "-o", tmp_path / "a.png")


@pytest.mark.parametrize("learner", ["native", "torch"])
def test_the_end_of_a_match_costs_no_life(tmp_path, learner):
    def weights(life_cost):
        settings = {**SMALL.given, "rollout_steps": 200, "life_cost": life_cost}
        train("capture", tmp_path / str(life_cost), steps=4800, settings=settings, learner=learner)
        return Checkpoint.load(tmp_path / str(life_cost)).weights["head.weight"]

    assert (weights(0) == weights(50)).all()
