"""`Run`, as a script that owns its loop uses it."""

import argparse
import csv
import dataclasses
import json
import os
import signal
import subprocess
import sys
from typing import NamedTuple

import matplotlib
import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.backend.event_processing.plugin_event_accumulator import (
    EventAccumulator as LiveAccumulator,
)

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
        run.log(run.steps)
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
    assert [row["steps"] for row in log_of(tmp_path)] == ["400"]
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
    @dataclasses.dataclass(slots=True)
    class Linear:
        start: float

    class Cosine(NamedTuple):
        start: float

    def recorded(number, game, schedule):
        settings = argparse.Namespace(seed=number, env_id=game, eps=schedule)
        with open_run(tmp_path / str(number), game, seed=number, settings=settings) as run:
            return json.dumps(run.plan.settings)

    assert recorded(0, "pacman", Linear(1)) == recorded(1, "Gridcade/Breakout-v0", Linear(1))
    schedules = [Linear(1), Linear(2), Cosine(1), [1]]
    assert len({recorded(2 + n, "pacman", one) for n, one in enumerate(schedules)}) == 4
    for whole in (Linear(3), Cosine(3)):
        with open_run(tmp_path / "whole", settings=whole) as run:
            assert run.plan.settings == {"start": 3}


def test_a_setting_that_is_not_a_plain_value_is_refused(tmp_path):
    class Config:
        rate = 0.1

        def method(self): ...

    for value in (Config, Config(), Config().method, [lambda: 0], {"in": len}):
        with pytest.raises(TypeError, match="the setting opt holds a .*give the numbers"):
            open_run(tmp_path / "run", settings={"opt": value})
    with pytest.raises(TypeError, match="settings is a Config; give a dict"):
        open_run(tmp_path / "run", settings=Config())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("taken", "logged", "steps"),
    [(800, 0, 800), (0, 340_000, 340_000), (800, 792, 800), (0, 0, None)],
)
def test_the_length_is_counted_or_logged_or_unknown(taken, logged, steps, tmp_path):
    with open_run(tmp_path, steps=1e6) as run:
        (envs := run.make_vec(8)).reset(seed=0)
        run.evaluate(0, left)
        for _ in range(taken // 8):
            envs.step([0] * 8)
        run.log(logged)
        result = run.finish(left)
    assert result["steps"] == steps
    assert [point[0] for point in result["curve"]] == ([0, steps] if steps else [])


def test_a_resumed_run_counts_on_from_its_first_report(tmp_path):
    for first in (0, 10):
        with open_run(tmp_path) as run:
            (env := run.make()).reset(seed=0)
            for step in range(first, first + 10):
                run.log(step, loss=1)
                env.step(0)
            run.save("state", lambda path: path.write_text("mine"))
            if first:
                assert run.finish(left)["steps"] == 20


@pytest.mark.parametrize("name", ["Steps", " steps", "seconds ", "", "a\rb"])
def test_a_name_that_the_log_could_not_read_back_is_refused(name, tmp_path):
    with open_run(tmp_path) as run, pytest.raises(ValueError, match="another name|printable"):
        run.log(1, **{name: 5})


def test_a_tensorboard_that_is_running_shows_a_run_that_starts_again(tmp_path):
    board = LiveAccumulator(str(tmp_path))
    for steps, numbers in ((range(1, 9), {"loss": 1, "old": 1}), (range(1, 4), {"loss": 2})):
        with open_run(tmp_path) as run:
            for step in steps:
                run.log(step, **numbers)
        board.Reload()
    shown = [(e.step, e.tensor_proto.float_val[0]) for e in board.Tensors("train/loss")]
    assert shown == [(1, 2), (2, 2), (3, 2)]
    assert not board.Tensors("train/old")


def test_no_picture_costs_a_run_its_result(tmp_path, monkeypatch, capsys):
    with matplotlib.rc_context({"text.usetex": True}), open_run(tmp_path / "a") as run:
        monkeypatch.setenv("PATH", "")
        run.finish(left)
    assert (tmp_path / "a/curve.png").exists()
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: 1 / 0)
    with open_run(tmp_path / "b") as run:
        assert run.finish(left) == json.loads((tmp_path / "b/result.json").read_text())
    assert "the run has no curve.png: division by zero" in capsys.readouterr().err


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


def test_forked_children_have_the_old_handlers_and_no_share_in_the_lock(python, tmp_path):
    source = """
import multiprocessing, os, signal, sys, time
from gridcade.experiments import Run
signal.signal(signal.SIGINT, signal.SIG_IGN)
fork = multiprocessing.get_context("fork")
with Run(sys.argv[1], "pacman", steps=100) as run:
    run.save("state", lambda path: path.touch())
    os.kill(os.getpid(), signal.SIGINT)
    run.save("state", lambda path: path.touch())
    for _ in range(20):
        (child := fork.Process(target=time.sleep, args=[60])).start()
        child.terminate()
        child.join()
        assert child.exitcode == -signal.SIGTERM
    with fork.Pool(2) as pool:
        assert pool.map(abs, [-1]) == [1]
    fork.Process(target=time.sleep, args=[60], daemon=True).start()
Run(sys.argv[1], "pacman", steps=100).close()
print("opened")
"""
    assert python(source, tmp_path) == "opened"


@pytest.mark.skipif(sys.platform != "linux", reason="it replaces a function of the C library")
def test_a_file_system_without_locks_is_named_once(tmp_path):
    (tmp_path / "no.cc").write_text(
        '#include <cerrno>\nextern "C" int flock(int, int) { errno = ENOSYS; return -1; }'
    )
    subprocess.run(["c++", "-shared", "-fPIC", "no.cc", "-o", "no.so"], cwd=tmp_path, check=True)
    source = """
from gridcade.experiments import Run
for name in "ab":
    Run(name, "pacman", steps=1, max_episode_steps=1).finish(lambda obs: [0] * len(obs))
"""
    variables = os.environ | {"LD_PRELOAD": str(tmp_path / "no.so")}
    how = {"cwd": tmp_path, "env": variables, "capture_output": True, "text": True}
    assert subprocess.run([sys.executable, "-c", source], **how).stderr.count("can't lock") == 1
    assert (tmp_path / "b/result.json").exists()


def test_a_label_that_the_locale_lacks_stops_no_command(command, tmp_path):
    with open_run(tmp_path, label="PPO(λ)") as run:
        run.log(1000)
        run.finish(left)
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([*command, "report", tmp_path], env=variables)
    assert rb"PPO(\u03bb)" in printed
