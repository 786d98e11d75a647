"""Trains RLlib's PPO on a native batch. Needs ``ray[rllib]`` and ``torch``."""

from pathlib import Path
from typing import Any

from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.default_model_config import DefaultModelConfig


def configure(env_id: str, num_env_runners: int, batch_size: int) -> PPOConfig:
    options = {"dtype": "float32", "channels_last": True, "view": 11, "reward": "sign"}
    # RLlib has default filters only for a few sizes of image. Each is (channels, kernel, stride).
    model = DefaultModelConfig(conv_filters=[(16, 3, 1), (32, 3, 2)], head_fcnet_hiddens=[128])
    config = PPOConfig()
    # The prefix makes each worker import gridcade, which registers the id.
    config.environment(f"gridcade:{env_id}", env_config=options)
    config.env_runners(
        num_env_runners=num_env_runners,
        num_envs_per_env_runner=8,
        gym_env_vectorize_mode="vector_entry_point",
    )
    config.rl_module(model_config=model)
    config.training(train_batch_size_per_learner=batch_size, num_epochs=3, lr=1e-3)
    return config


def main(
    env_id: str = "Gridcade/PacMan-v0",
    iterations: int = 20,
    num_env_runners: int = 1,
    batch_size: int = 4096,
    folder: str = "runs/rllib",
) -> dict[str, Any]:
    algorithm = configure(env_id, num_env_runners, batch_size).build_algo()
    result: dict[str, Any] = {}
    for iteration in range(iterations):
        result = algorithm.train()
        print(f"{iteration}: mean return {result['env_runners'].get('episode_return_mean')}")
    algorithm.save_to_path(Path(folder).absolute())
    algorithm.stop()
    return result


if __name__ == "__main__":
    main()
