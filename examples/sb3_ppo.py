"""Trains Stable-Baselines3's PPO on a native batch. Needs ``gridcade[sb3]``."""

import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy

import gridcade
from gridcade.sb3 import SmallCNN, make_vec_env


def main(game: str = "pacman", steps: int = 200_000, episodes: int = 32) -> float:
    envs = make_vec_env(game, 32, view=11, reward="sign")
    model = PPO(
        "CnnPolicy",
        envs,
        n_steps=64,
        batch_size=256,
        n_epochs=3,
        learning_rate=1e-3,
        ent_coef=0.01,
        policy_kwargs={"features_extractor_class": SmallCNN},
        seed=0,
        verbose=1,
    )
    model.learn(steps)

    test_envs = make_vec_env(game, 8, view=11, max_episode_steps=10_000)
    test_envs.seed(1000)
    scores, _ = evaluate_policy(model, test_envs, episodes, return_episode_rewards=True)
    mean = float(np.mean(scores))
    print(f"PPO scores {mean:.0f}, and random {gridcade.evaluate(game, 'random').mean:.0f}")
    return mean


if __name__ == "__main__":
    main()
