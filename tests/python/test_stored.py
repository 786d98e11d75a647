"""Files that each release wrote still open, whole."""

import hashlib
import json
import pickle
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

import gridcade

STORED = Path(__file__).parents[1] / "fixtures" / "stored"


def each(pattern):
    paths = sorted(STORED.glob(f"*/{pattern}"))
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}/{p.name}")


@pytest.mark.parametrize("game", [*gridcade.games(), *gridcade.games("minatar"), "capture"])
def test_every_game_has_stored_files(game):
    assert {path.suffix for path in STORED.glob(f"*/{game}-v*")} >= {
        ".replay",
        ".snapshot",
        ".pickle",
    }


@each("*.replay")
def test_a_replay_verifies_and_its_snapshot_and_pickle_go_on_to_the_same_end(path):
    replay = gridcade.Replay.load(path)
    snapshot = path.with_suffix(".snapshot").read_bytes()
    if replay.game == "capture":
        restored = gridcade.make_vec(replay.game, 4, **replay.options)
        restored.set_state([snapshot] * 4)
    else:
        restored = gridcade.make(replay.game, **replay.options)
        restored.set_state(snapshot)
    pickled = path.with_suffix(".pickle").read_bytes()
    # NumPy 1 can't open a random generator that NumPy 2 has pickled.
    too_old = b"PCG64" in pickled and np.__version__.startswith("1.")
    for env in [restored] if too_old else [restored, pickle.loads(pickled)]:
        for action in replay.actions[len(replay.actions) // 2 :]:
            info = env.step(action)[4]
        assert np.ravel(info["score"])[0] == replay.score > 0


@each("typed/*.replay")
def test_a_replay_with_options_as_they_were_typed_verifies_and_saves_again(path, tmp_path):
    replay = gridcade.Replay.load(path)
    assert replay.score == json.loads(path.read_text())["score"] > 0
    replay.save(tmp_path / "again.replay")
    assert gridcade.Replay.load(tmp_path / "again.replay") == replay


@each("typed/*.pickle")
def test_a_pickle_keeps_a_level_whose_text_is_now_refused_or_read_otherwise(path):
    replay = gridcade.Replay.load(path.with_suffix(".replay"))
    env = pickle.loads(path.read_bytes())
    # It plays from the middle, where it was stored, and then from a new reset.
    for first in (len(replay.actions) // 2, 0):
        assert [env.step(action)[4] for action in replay.actions[first:]][-1][
            "score"
        ] == replay.score
        env.reset(seed=replay.seed)


@each("typed/*.pickle")
def test_a_stored_spec_makes_the_level_that_it_made(path):
    replay = gridcade.Replay.load(path.with_suffix(".replay"))
    env = gym.make(EnvSpec.from_json(pickle.loads(path.read_bytes()).spec.to_json()))
    env.reset(seed=replay.seed)
    assert sum(env.step(action)[1] for action in replay.actions) == replay.score


@each("batches/*.pickle")
def test_a_batch_that_varies_its_task_goes_on_as_it_did(path):
    envs = pickle.loads(path.read_bytes())
    steps = [envs.step([step // 2 % 10] * envs.num_envs) for step in range(200)]
    assert json.loads(path.with_suffix(".json").read_text()) == {
        "first_obs": hashlib.sha256(steps[0][0]).hexdigest(),
        "rewards": sum(step[1] for step in steps).tolist(),
        "start_stages": steps[-1][-1]["start_stage"].tolist(),
    }


@each("*-level-7.txt")
def test_a_level_file_is_the_same_level(path):
    game = path.name.split("-")[0]
    obs, _ = gridcade.make(game, layout=path).reset(seed=0)
    assert np.array_equal(obs, gridcade.make(game, levels=range(7, 8)).reset(seed=0)[0])


def test_a_pickle_from_a_newer_release_asks_for_an_upgrade():
    state = gridcade.make("pacman").__getstate__() | {"format_version": 3}
    with pytest.raises(ValueError, match="upgrade Gridcade"):
        object.__new__(gridcade.Env).__setstate__(state)


@each("transcript.jsonl")
def test_a_transcript_answers_without_asking(path, tmp_path):
    (copy := tmp_path / path.name).write_bytes(path.read_bytes())
    player = gridcade.text.Player(pytest.fail, transcript=copy, prompt="{actions}")
    assert (
        gridcade.evaluate("breakout", player, 2, max_episode_steps=3).replay(1).actions == (1,) * 3
    )
