"""`Run`, as a script that owns its loop uses it."""

import argparse
import csv
import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import gridcade
from gridcade.experiments import Run, report


def open_run(folder, game="pacman", **given):
    return Run(folder, game, **{"label": "mine", "steps": 1000, "max_episode_steps": 30, **given})


def left(obs):
    return np.full(len(obs), 3)


def log_of(folder):
    with (folder / "log.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_result_is_the_protocols_and_the_curve_ends_at_it(tmp_path):
    seen = []

    def policy(obs):
        seen.append(obs.shape[1:])
        return obs.reshape(len(obs), -1).sum(1) % 5

    with open_run(tmp_path, settings={"rate": np.float32(0.5)}, lives=2) as run:
        envs = run.make_vec(4, obs="packed", reward="sign")
        for step in range(run.steps):
            run.evaluate(step, policy)
        result = run.finish(policy)
    assert set(seen) == {envs.single_observation_space.shape}
    theirs = gridcade.evaluate("pacman", policy, obs="packed", lives=2, max_episode_steps=30)
    assert (result["mean"], result["truncated_share"]) == (theirs.mean, theirs.truncated_share)
    assert result == json.loads((tmp_path / "result.json").read_text())
    assert (result["release"], result["settings"]) == (gridcade.__version__, {"rate": 0.5})
    steps, _, scores = zip(*result["curve"], strict=True)
    assert steps == (0, 7, 13, 25, *range(50, 1001, 50))
    assert scores == (theirs.scores[:20].mean(),) * 23 + (theirs.mean,)


def test_a_policy_with_memory_gets_the_starts_of_a_batch_of_one_size(tmp_path):
    ages = np.zeros(20, int)

    def policy(obs, episode_start):
        ages[:] = np.where(episode_start, 0, ages + 1)
        return 1 + ages // 7 % 4

    with open_run(tmp_path) as run:
        run.evaluate(0, policy)
        result = run.finish(policy)
    alone = gridcade.evaluate("pacman", policy, num_envs=20, max_episode_steps=30)
    assert result["mean"] == alone.mean > 0


def test_other_libraries_environments_get_the_observation_that_policies_get(tmp_path):
    from gridcade.sb3 import make_vec_env

    with open_run(tmp_path) as run, pytest.warns(UserWarning):
        theirs = make_vec_env(run.game, **run.env_options())
        assert theirs.observation_space == run.make().observation_space


def test_the_log_takes_any_numbers_and_stays_small(tmp_path):
    with open_run(tmp_path, steps=50_000) as run:
        for step in range(1, 50_001):
            run.log(step, step=step, loss=np.float32(2))
        run.log(50_000, **{"=late": torch.ones((), requires_grad=True)})
        with pytest.raises(TypeError, match=r"loss is a Tensor of shape \(2,\)"):
            run.log(50_000, loss=torch.ones(2))
        with pytest.raises(ValueError, match="step is 7, but the run has reached 50000"):
            run.log(7, loss=1)
        run.finish(left)
    rows = log_of(tmp_path)
    assert 1000 <= len(rows) <= 1002
    assert (rows[500]["steps"], rows[500]["step"], rows[500]["loss"]) == ("25000", "24975.5", "2.0")
    assert rows[-1]["'=late"] == "1.0"
    events = EventAccumulator(str(tmp_path)).Reload().Scalars("train/loss")
    assert [event.step for event in events] == [int(row["steps"]) for row in rows]


def test_a_run_that_raises_or_is_not_finished_has_no_result_and_starts_again(tmp_path):
    with pytest.raises(ZeroDivisionError), open_run(tmp_path) as run:
        run.log(500, first=1)
        run.finish(lambda obs: 1 / 0)
    with open_run(tmp_path) as run:
        run.log(900, second=1)
    with pytest.raises(FileNotFoundError, match="has finished"):
        report(tmp_path)
    with open_run(tmp_path) as run:
        run.log(400, third=1)
        run.finish(left)
    assert [row["steps"] for row in log_of(tmp_path)] == ["400", "1000"]
    with pytest.raises(RuntimeError, match="is closed"):
        run.log(1000, late=1)
    with pytest.raises(FileExistsError, match="holds a finished run"):
        open_run(tmp_path)


def test_a_learner_that_stops_early_is_not_credited_with_its_plan(tmp_path):
    for name, length in {"steps": {"steps": 10**8}, "timed": {"steps": None, "minutes": 5}}.items():
        with open_run(tmp_path / name, **length) as run:
            for step in range(100):
                run.log(step, loss=1)
            assert run.finish(left)["steps"] == 99
        assert "of its planned length" in str(report(tmp_path / name))


def test_a_nan_spoils_no_mean_and_a_curve_that_stops_says_so(tmp_path):
    for seed, last in enumerate((400, 4000)):
        with open_run(tmp_path / str(seed), steps=4000, seed=seed) as run:
            for step in range(1, 4001):
                run.log(step, ret=3 if step % 2 and step < last else np.nan)
            run.finish(left)
    assert {row["ret"] for row in log_of(tmp_path / "1")} == {"3.0"}
    (line,) = report(tmp_path).figures(curves="ret")["log-ret"].axes[0].lines
    assert line.get_label().endswith(" (until a run's numbers stop)")


def test_settings_tell_runs_apart_by_their_content_but_not_by_seed_or_game(tmp_path):
    class Schedule:
        def __init__(self, start):
            self.start, self.itself = start, self

    def recorded(number, game, start=1, rate=1):
        given = {"seed": number, "env_id": game, "eps": Schedule(start), "lr": lambda t: rate}
        settings = argparse.Namespace(**given)
        with open_run(tmp_path / str(number), game, seed=number, settings=settings) as run:
            return json.dumps(run.plan.settings)

    first = recorded(0, "pacman")
    assert recorded(1, "Gridcade/Breakout-v0") == first
    assert len({first, recorded(2, "pacman", start=2), recorded(3, "pacman", rate=2)}) == 3


def test_each_saved_file_ends_as_the_scored_policy_does(tmp_path):
    with open_run(tmp_path) as run:
        for step in range(1000):
            for name in ("a", "b"):
                run.save(name, lambda path, step=step: path.write_text(str(step)))
        assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text() != "999"
        for name, write, message in [
            ("log.csv", print, "a file name that the run doesn't use"),
            ("folder", os.mkdir, "must write one file"),
            ("weights", lambda path: np.save(path, 0), "if it adds a suffix"),
        ]:
            with pytest.raises(ValueError, match=message):
                run.save(name, write)
        run.finish(left)
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text() == "999"


def test_a_stop_does_not_wait_for_a_save_that_never_comes(tmp_path, monkeypatch):
    monkeypatch.setattr("gridcade.runs.saving._SECONDS_OF_PATIENCE", 0)
    with pytest.raises(KeyboardInterrupt), open_run(tmp_path) as run:
        run.save("best", lambda path: path.write_text("mine"))
        os.kill(os.getpid(), signal.SIGTERM)
        for step in range(1000):
            run.log(step, loss=1)
    assert len(log_of(tmp_path)) < 10


def test_a_folder_has_one_writer_and_keeps_other_work(tmp_path):
    with open_run(tmp_path / "run") as run:
        run.save("state", lambda path: path.write_text("mine"))
        with pytest.raises(RuntimeError, match="another process is training"):
            open_run(tmp_path / "run")
    with pytest.raises(ValueError, match="seed is 1, but the unfinished run .* has 0"):
        open_run(tmp_path / "run", seed=1)
    with pytest.raises(FileExistsError, match="is not empty"):
        open_run(tmp_path)
    assert (tmp_path / "run" / "state").read_text() == "mine"


def test_a_learner_cannot_change_the_task_or_see_held_out_levels(tmp_path):
    with open_run(tmp_path / "a", lives=1, held_out="100:200") as run:
        with pytest.raises(ValueError, match="the run has lives=1, but its learner asks for 2"):
            run.make_vec(lives=2)
        with pytest.raises(ValueError, match="held.out"):
            run.make_vec(levels=range(150))
        run.make_vec(levels=range(50))
        result = run.finish(left)
    unseen = gridcade.evaluate("pacman", left, lives=1, levels="100:200", max_episode_steps=30)
    assert result["held_out"]["mean"] == unseen.mean


def test_a_file_that_another_program_has_open_ends_no_run(tmp_path, monkeypatch):
    replace = os.replace

    def as_on_windows(draft, target):
        if target.name in ("log.csv", "state", "curve.png"):
            raise PermissionError(13, "Access is denied")
        replace(draft, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    with open_run(tmp_path) as run:
        run.log(1, loss=1)
        run.save("state", lambda path: path.write_text("mine"))
        run.finish(left)
    assert report(tmp_path).rows[0]["runs"] == 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_leaves_it_unfinished_even_if_the_script_catches_it(stop, tmp_path):
    source = f"""
import os, sys
from gridcade.experiments import Run
with Run(sys.argv[1], "pacman", steps=100) as run:
    try:
        for step in range(100):
            run.log(step, loss=1)
            if step == 42:
                os.kill(os.getpid(), {int(stop)})
            run.save("state", lambda path: path.write_text(str(step)))
    except KeyboardInterrupt:
        pass
    run.finish(lambda obs: [0] * len(obs))
"""
    assert subprocess.run([sys.executable, "-c", source, tmp_path], capture_output=True).returncode
    assert not (tmp_path / "result.json").exists()
    assert (tmp_path / "state").read_text() == ("0" if stop == signal.SIGKILL else "42")
