"""Files that each release wrote still open, whole."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import gridcade

STORED = Path(__file__).parents[1] / "fixtures" / "stored"


def each(pattern):
    paths = sorted(STORED.glob(f"*/{pattern}"))
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}/{p.name}")


def test_every_game_has_stored_files(game):
    assert {path.suffix for path in STORED.glob(f"*/{game}-v*")} >= {
        ".replay",
        ".snapshot",
        ".pickle",
    }


@each("*.replay")
def test_a_replay_verifies_and_its_snapshot_and_pickle_go_on_to_the_same_end(path):
    replay = gridcade.Replay.load(path)
    restored = gridcade.make(replay.game, **replay.options)
    restored.set_state(path.with_suffix(".snapshot").read_bytes())
    for env in (restored, pickle.loads(path.with_suffix(".pickle").read_bytes())):
        for action in replay.actions[len(replay.actions) // 2 :]:
            info = env.step(action)[4]
        assert info["score"] == replay.score > 0


@each("*-level-7.txt")
def test_a_level_file_is_the_same_level(path):
    game = path.name.split("-")[0]
    obs, _ = gridcade.make(game, layout=path).reset(seed=0)
    assert np.array_equal(obs, gridcade.make(game, levels=range(7, 8)).reset(seed=0)[0])


def test_a_pickle_from_a_newer_release_asks_for_an_upgrade():
    state = gridcade.make("pacman").__getstate__() | {"format_version": 2}
    with pytest.raises(ValueError, match="upgrade Gridcade"):
        object.__new__(gridcade.Env).__setstate__(state)
