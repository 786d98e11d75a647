"""Checkpoints as files, and as agents."""

import csv
import io
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors
import safetensors.numpy
import safetensors.torch
import torch
from PIL import Image

import gridcade
from gridcade.experiments import report
from gridcade.train import Checkpoint, SparseNetwork, train

STORED = Path(__file__).parents[2] / "fixtures" / "stored"
FINISHED = {result.parent for result in STORED.rglob("result.json")}
IN_TURN = {*STORED.glob("*/in-turn")}
RELEASED = STORED / "0.1.0" / "run" / "checkpoint.pt"
SMALL_MAZE = "#######\n#P...G#\n#.###.#\n#.....#\n#######\n"


def test_a_checkpoint_plays_other_levels_and_can_be_recorded(run, cli, tmp_path):
    assert gridcade.evaluate("pacman", run, 2, levels=range(9, 12)).options["levels"] == "9:12"
    assert "levels" not in gridcade.evaluate("pacman", run, 2, levels=None).options
    assert gridcade.evaluate("pacman", run, 2, layout_text=SMALL_MAZE).lengths.min() > 0
    unlimited = gridcade.evaluate("pacman", run, 1, max_episode_steps=None)
    assert unlimited.options["max_episode_steps"] == "none"
    cli("record", "--agent", run / "checkpoint.safetensors", "-o", tmp_path / "a.replay")
    score = gridcade.Replay.load(tmp_path / "a.replay").score
    assert f"score {score} in" in cli("watch", "--agent", run)


def test_pytorch_reads_the_weights_and_picks_the_same_actions(run):
    envs = gridcade.make_vec("pacman", 64, obs="sparse", levels=range(64))
    obs, _ = envs.reset(seed=0)
    checkpoint = Checkpoint.load(run)
    widths = checkpoint.settings["width"], checkpoint.settings["hidden_width"]
    network = SparseNetwork(envs.num_features, 5, *widths)
    tensors = safetensors.torch.load_file(run / "checkpoint.safetensors")
    network.load_state_dict({name: tensors[f"network.{name}"] for name in network.state_dict()})
    assert np.array_equal(network(torch.from_numpy(obs))[0].argmax(1), checkpoint.policy()(obs))


def test_arrays_are_saved_as_they_read_however_they_lie_in_memory(run, tmp_path):
    checkpoint = Checkpoint.load(run)
    square = checkpoint.learner["network.hidden.weight"]
    checkpoint.learner |= {"network.hidden.weight": square.T, "part": square[::2, ::3]}
    checkpoint.save(tmp_path / "saved")
    np.testing.assert_equal(Checkpoint.load(tmp_path / "saved").learner, checkpoint.learner)


def test_a_checkpoint_does_not_grow_with_its_run(run, quick, tmp_path):
    quick("pacman", tmp_path, steps=64_000, levels=range(5))
    short, long = ((top / "checkpoint.safetensors").stat().st_size for top in (run, tmp_path))
    assert abs(long - short) < 500


def test_a_policy_file_is_not_called_damaged(cli):
    file = next((Path(__file__).parents[3] / "agents/learn/policies").glob("pacman*"))
    assert f"play it as trained:policy={file}" in cli("eval", "--agent", file, status=1)


def test_eval_takes_checkpoints_of_two_games(run, quick, cli, tmp_path):
    quick("breakout", tmp_path / "b", steps=64, lives=1)
    printed = cli("eval", "--agent", f"{run},{tmp_path / 'b'},noop", "--episodes", 2, "--json")
    rows = [
        (r["game"], r["agent"], r["options"].get("lives")) for r in json.loads(printed)["results"]
    ]
    assert rows == [
        ("pacman", str(run), None),
        ("pacman", "noop", None),
        ("breakout", str(tmp_path / "b"), 1),
        ("breakout", "noop", 1),
    ]


def test_show_obs_draws_a_checkpoints_view(packed_run, cli, tmp_path):
    cli("record", "--agent", packed_run, "--show-obs", "-o", tmp_path / "a.png")
    gridcade.film(gridcade.Replay.play(None, packed_run), tmp_path / "b.png", show_obs=True, view=7)
    assert np.array_equal(Image.open(tmp_path / "a.png"), Image.open(tmp_path / "b.png"))


@pytest.mark.parametrize("words", ["eval", "watch", "record -o a.gif"])
def test_a_field_of_another_size_gets_one_line(words, quick, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    quick("pacman", "run", steps=64, obs="packed", layout_text=SMALL_MAZE)
    (line,) = cli(*words.split(), "--agent", "run", "--set", "levels=0:5", status=2).splitlines()
    assert "is 21 x 24 cells" in line
    assert "trained on 7 x 5 cells" in line


def test_a_pytorch_policy_takes_one_thread_and_gives_the_others_back(packed_run, monkeypatch):
    policy, seen, before = Checkpoint.load(packed_run).policy(), [], torch.get_num_threads()

    def linear(x, weight, bias):
        seen.append(torch.get_num_threads())
        return torch.addmm(bias, x, weight.T)

    monkeypatch.setattr("torch.nn.functional.linear", linear)
    torch.set_num_threads(3)
    gridcade.evaluate("pacman", policy, 1, obs="packed", view=7, max_episode_steps=3)
    assert (seen, torch.get_num_threads()) == ([1, 1] * 3, 3)  # Each step has two dense layers.
    torch.set_num_threads(before)


def test_a_path_in_csv_stays_text(run, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(run, '=1+1,"x"')
    printed = cli("eval", "--agent", '=1+1,"x"', "--episodes", 1, "--csv")
    assert next(csv.DictReader(io.StringIO(printed)))["agent"] == '\'=1+1,"x"'


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_bad_checkpoint_is_refused_without_running_its_code(run, tmp_path):
    path, good = tmp_path / "bad", run / "checkpoint.safetensors"
    with safetensors.safe_open(good, "numpy") as opened:
        newer = opened.metadata() | {"format_version": "5"}
    cases = [
        (
            lambda: torch.save(
                torch.load(RELEASED) | {"log": MakesAFolder(tmp_path / "ran")}, path
            ),
            "damaged",
        ),
        (lambda: torch.save({"weight": torch.zeros(1)}, path), "not a Gridcade checkpoint"),
        (
            lambda: safetensors.numpy.save_file({"w": np.zeros(1)}, path),
            "not a Gridcade checkpoint",
        ),
        (lambda: safetensors.numpy.save_file({"w": np.zeros(1)}, path, newer), "upgrade Gridcade"),
    ]
    for whole in (good.read_bytes(), RELEASED.read_bytes()):
        middle = len(whole) // 2
        for content in (whole[:middle], whole[:middle] + b"\x01" * 999 + whole[middle + 999 :]):
            cases.append((lambda content=content: path.write_bytes(content), "damaged"))
    for write, message in cases:
        write()
        with pytest.raises(ValueError, match=message):
            Checkpoint.load(path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("stored", sorted(IN_TURN), ids=str)
def test_a_stored_run_in_turn_plays_each_game_as_it_did_and_reports_its_visits(stored):
    made = report(stored)
    assert len(made.rows) == 2 and len(made.visits) == 4
    for row in made.rows:
        assert gridcade.evaluate(row["game"], stored).mean == pytest.approx(row["score"])


@pytest.mark.parametrize("stored", sorted(FINISHED - IN_TURN), ids=str)
def test_a_stored_checkpoint_plays_as_it_did_and_resumes(stored, tmp_path):
    result = json.loads((stored / "result.json").read_text())
    assert gridcade.evaluate(result["id"], stored).mean == pytest.approx(result["mean"], rel=0.2)
    folder = shutil.copytree(stored, tmp_path / "run")
    again = train(result["id"], folder, steps=result["steps"] + 1, resume=True)
    assert again["steps"] > result["steps"]
    assert again["mean"] == pytest.approx(result["mean"], rel=0.3)
    assert [file.name for file in folder.glob("checkpoint.*")] == ["checkpoint.safetensors"]
    for file in stored.iterdir():
        assert (
            folder / f"finished-{result['steps']}" / file.name
        ).read_bytes() == file.read_bytes()


def test_a_released_checkpoint_keeps_its_optimiser_and_its_log():
    stored, migrated = torch.load(RELEASED), Checkpoint.load(RELEASED)
    adam = stored["learner"]["optimiser"]["state"]
    assert migrated.learner["optimiser.steps"] == adam[0]["step"] > 0
    assert np.array_equal(migrated.learner["optimiser.means.layers.0.weight"], adam[0]["exp_avg"])
    assert np.array_equal(
        migrated.learner["optimiser.squares.layers.4.bias"], adam[5]["exp_avg_sq"]
    )
    assert stored["settings"].items() <= migrated.settings.items()
    for old, new in zip(stored["log"], migrated.log, strict=True):
        assert old.pop("score_sum") == pytest.approx(new.get("mean_score", 0) * new["episodes"])
        assert old.items() <= new.items()


def test_a_released_checkpoint_with_numpy_numbers_in_it_opens(tmp_path):
    stored = torch.load(RELEASED)
    stored["seed"] = np.uint32(stored["seed"])
    stored["length"] = {"steps": np.int64(300_000)}
    stored["settings"] |= {"width": np.int16(64), "discount": np.float64(0.99)}
    stored["learner"]["optimiser"]["param_groups"][0]["lr"] = np.float32(1e-3)
    torch.save(stored, tmp_path / "checkpoint.pt")
    opened, plain = Checkpoint.load(tmp_path), Checkpoint.load(RELEASED)
    assert (opened.seed, opened.length, opened.settings) == (
        plain.seed,
        plain.length,
        plain.settings,
    )


def test_an_agent_plays_a_packed_checkpoint_in_an_environment_with_any_observation(packed_run):
    result = gridcade.evaluate("pacman", packed_run, 3)
    envs = gridcade.make_vec("pacman", 3, max_episode_steps=40)
    envs.reset(seed=result.seeds)
    agent = gridcade.Agent(packed_run, envs)
    assert sum(envs.step(agent.act())[1] for _ in range(40)).tolist() == result.scores.tolist()
