"""One network for several games, and training with options that go by episode."""

import json

import numpy as np
import pandas as pd
import pytest

import gridcade
from gridcade.experiments import report
from gridcade.train import Checkpoint, Settings

GAMES = ["breakout", "pacman", "shooter"]
SMALL = Settings(num_envs=8, rollout_steps=8, minibatch_size=32, width=64)
# More than one group of environments, whose size the games don't divide.
WIDE = Settings(**SMALL.given | {"num_envs": 70})


@pytest.fixture(scope="module")
def mixed(tmp_path_factory, quick):
    folder = tmp_path_factory.mktemp("runs") / "mixed"
    quick(GAMES, folder, steps=5600, settings=WIDE, start_stage=[1, 3])
    return folder


def test_each_game_has_its_own_scores_and_curve(mixed):
    result = json.loads((mixed / "result.json").read_text())
    for game in GAMES:
        assert result["games"][game]["mean"] == gridcade.evaluate(game, mixed).mean
    rows = [row for row in report(mixed).rows if row["game"] != "overall"]
    assert [row["score"] for row in rows] == [result["games"][game]["mean"] for game in GAMES]
    log = pd.read_csv(mixed / "log.csv")
    for game in GAMES[1:]:
        assert round((log[f"mean_score/{game}"] * log[f"episodes/{game}"]).sum()) % 10 == 0
    assert log["episodes/pacman"].sum() == 2 * 23


def test_there_is_no_mean_if_a_game_has_no_expert(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("gridcade._native.has_expert", lambda game: game != "pacman")
    said = cli("train", *GAMES, "--steps=1", "--set=max_episode_steps=40", "-o", tmp_path)
    assert "no mean score, since a game has no normalised score" in said
    assert "100% of episodes cut off" in said
    assert json.loads((tmp_path / "result.json").read_text())["mean"] is None


def test_it_plays_a_game_that_was_left_out(mixed, cli):
    as_function = gridcade.evaluate("twinbee", mixed, 5)
    options = {"max_episode_steps": 40, "start_stage": [1, 3]}
    native = gridcade.evaluate("twinbee", f"trained:policy={mixed}", 5, **options)
    assert np.array_equal(as_function.scores, native.scores)
    assert gridcade.evaluate("twinbee", f"search:policy={mixed}", 1, **options).lengths[0] > 0

    def games_in(*words):
        table = json.loads(cli("eval", *words, "--agent", mixed, "--episodes", 2, "--json"))
        return [row["game"] for row in table["results"]]

    assert games_in() == GAMES
    assert games_in("twinbee", "--set=start_options=1") == ["twinbee"]


def test_the_command_gives_the_same_weights_on_one_thread(mixed, cli, tmp_path):
    words = [f"--param={name}={value}" for name, value in WIDE.given.items()]
    words += ["--set=start_stage=1,3", "--set=max_episode_steps=40", "--steps=5600", "--threads=1"]
    assert "mean normalised score" in cli("train", *GAMES, *words, "-o", tmp_path)
    np.testing.assert_equal(Checkpoint.load(tmp_path).learner, Checkpoint.load(mixed).learner)


def test_either_learner_goes_on_from_the_other(quick, tmp_path):
    for steps, learner in ((560, "native"), (1120, "torch"), (1680, "native")):
        given = {"settings": WIDE, "learner": learner, "resume": steps > 560}
        assert quick(GAMES, tmp_path, steps=steps, **given)["steps"] == steps
    with pytest.raises(ValueError, match="trained on breakout"):
        quick("pacman", tmp_path, steps=9999, settings=WIDE, resume=True)


@pytest.mark.parametrize("learner", ["native", "torch"])
def test_with_episodic_life_the_log_and_the_result_are_of_whole_games(quick, tmp_path, learner):
    def outcome(episodic_life):
        folder, frozen = tmp_path / str(episodic_life), Settings(**SMALL.given, learning_rate=0)
        given = {"settings": frozen, "max_episode_steps": 100, "episodic_life": episodic_life}
        result = quick("breakout", folder, steps=1280, learner=learner, **given)
        return result["mean"], pd.read_csv(folder / "log.csv")["episodes"].dropna().tolist()

    assert outcome(True) == outcome(False)


def test_a_list_of_levels_must_not_meet_the_held_out_ones(quick, tmp_path):
    with pytest.raises(ValueError, match="share some"):
        quick("shooter", tmp_path, steps=64, levels=[1, 50], held_out=range(10, 10**12))
    result = quick("shooter", tmp_path, steps=64, levels=[1, 5], held_out=[2, 3])
    assert result["held_out"]["levels"] == "2,3"
