import shutil
import signal

import pytest

from gridcade.train import Settings, train

SMALL = Settings(num_envs=8, rollout_steps=8, minibatch_size=32, width=64)


@pytest.fixture(scope="session", autouse=True)
def children_heed_hangups():
    """Under nohup they would inherit that it is ignored. A handler is not inherited."""
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)


@pytest.fixture(scope="session")
def quick():
    """Trains a small network on short episodes, in updates of 64 steps."""

    def run(game, folder, **given):
        return train(game, folder, **{"settings": SMALL, "max_episode_steps": 40, **given})

    return run


@pytest.fixture(scope="session")
def run(tmp_path_factory, quick):
    folder = tmp_path_factory.mktemp("runs") / "pacman"
    quick("pacman", folder, steps=640, levels=range(5))
    return folder


@pytest.fixture(scope="session")
def packed_run(tmp_path_factory, quick):
    folder = tmp_path_factory.mktemp("runs") / "packed"
    quick("pacman", folder, steps=128, obs="packed", view=7)
    return folder


@pytest.fixture
def own_run(run, tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(run, tmp_path / "run")
