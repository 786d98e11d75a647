import re
from pathlib import Path

import numpy as np
import supersuit

from gridcade.pettingzoo import parallel_env

MANUAL = Path(__file__).parents[2] / "docs/integrations.md"


def test_stacking_and_indicators_add_channels_and_keep_the_field():
    height, width, channels = parallel_env("capture").observation_space("team0_0").shape
    stacked = supersuit.frame_stack_v1(parallel_env("capture"), 3)
    marked = supersuit.agent_indicator_v0(parallel_env("capture"))
    assert (height, width, channels) == (13, 24, 15)
    assert stacked.reset(seed=0)[0]["team0_0"].shape == (height, width, 3 * channels)
    assert marked.reset(seed=0)[0]["team0_0"].shape == (height, width, channels + 4)


def test_a_seed_fixes_how_many_frames_are_skipped():
    def length(seed):
        env = supersuit.frame_skip_v0(parallel_env("capture"), (1, 9))
        env.reset(seed=seed)
        steps = 0
        while env.agents:
            env.step(dict.fromkeys(env.agents, 0))
            steps += 1
        return steps

    lengths = [length(seed) for seed in range(4)]
    assert lengths == [length(seed) for seed in range(4)] and len(set(lengths)) > 1


def test_seeded_copies_of_a_started_match_play_their_own_mazes_every_time():
    def levels():
        env = parallel_env("capture", levels=range(10**6))
        env.reset(seed=7)
        env = supersuit.pettingzoo_env_to_vec_env_v1(env)
        envs = supersuit.concat_vec_envs_v1(env, 3, base_class="stable_baselines3")
        envs.venv.reset(seed=0)
        envs.reset()
        return [info["level_id"] for info in envs.reset_infos]

    assert levels() == levels() and len(set(levels())) == 3


def test_the_manuals_ppo_trains():
    section = MANUAL.read_text("utf-8").partition("## PettingZoo and SuperSuit")[2]
    exec(re.search(r"```python\n(.*?)```", section, re.S)[1], names := {})
    model = names["model"]
    assert model.num_timesteps == 256 and model.n_envs == 16
    assert np.isfinite(model.logger.name_to_value["train/loss"])
