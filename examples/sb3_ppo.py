"""Stable-Baselines3's PPO on a native batch, as a learner. Needs ``gridcade[sb3,train]``.

    gridcade sweep pacman --learner python:sb3_ppo.train --steps 2e5 -o runs/sb3
    gridcade report runs/sb3

Run them in this file's folder.
"""

from collections.abc import Callable

import numpy as np
from stable_baselines3 import PPO

from gridcade.experiments import Run
from gridcade.sb3 import FastCNN, make_vec_env


def train(
    run: Run, learning_rate: float = 1e-3, entropy_weight: float = 0.01, num_envs: int = 32
) -> Callable[[np.ndarray], np.ndarray]:
    view = run.options.get("view", 11)
    options = run.env_options(view=view, dtype="float32", channels_last=True, reward="sign")
    model = PPO(
        "CnnPolicy",
        make_vec_env(run.game, num_envs, num_threads=run.threads, **options),
        n_steps=64,
        batch_size=256,
        n_epochs=3,
        learning_rate=learning_rate,
        ent_coef=entropy_weight,
        policy_kwargs={"features_extractor_class": FastCNN},
        seed=run.seed,
        device=run.device,
    )
    if run.init_from:
        model.set_parameters(str(run.init_from / "model.zip"))

    def policy(obs: np.ndarray) -> np.ndarray:
        return model.predict(obs, deterministic=True)[0]

    while model.num_timesteps < run.steps:
        run.evaluate(model.num_timesteps, policy)
        model.learn(1, reset_num_timesteps=False)  # One rollout, and an update.
        losses = model.logger.name_to_value
        run.log(model.num_timesteps, value_loss=losses["train/value_loss"])
    run.save("model.zip", model.save, now=True)
    return policy
