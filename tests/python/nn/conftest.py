import numpy as np
import pytest
import torch

import gridcade


@pytest.fixture(autouse=True)
def one_seeded_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def played():
    """Gives a batch, and its observations after some random steps."""

    def play(game="minatar_seaquest", num_envs=24, steps=30, **options):
        envs = gridcade.make_vec(game, num_envs, **options)
        envs.reset(seed=0)
        actions = np.random.default_rng(0).integers(len(envs.action_names), size=(steps, num_envs))
        for row in actions:
            obs = envs.step(row)[0]
        return envs, torch.from_numpy(obs)

    return play
