"""Feeds a TorchRL collector from a native batch. Needs ``torchrl``."""

import torch
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper
from torchrl.modules import ProbabilisticActor

import gridcade


def main(game: str = "pacman", num_envs: int = 64, frames: int = 64_000) -> float:
    # TorchRL resets the slots itself, through a reset mask.
    envs = gridcade.make_vec(game, num_envs, autoreset_mode="Disabled", dtype="float32", view=11)
    env = GymWrapper(envs, categorical_action_encoding=True)
    env.set_seed(0)

    inputs = env.observation_spec["observation"].shape[1:].numel()
    network = nn.Sequential(nn.Flatten(-3), nn.Linear(inputs, len(envs.action_names)))
    policy = ProbabilisticActor(
        TensorDictModule(network, ["observation"], ["logits"]),
        in_keys=["logits"],
        distribution_class=torch.distributions.Categorical,
    )

    collector = Collector(env, policy, frames_per_batch=50 * num_envs, total_frames=frames)
    points = sum(float(batch["next", "reward"].sum()) for batch in collector)
    collector.shutdown()
    print(f"An untrained policy scores {points:.0f} points in {frames} steps")
    return points


if __name__ == "__main__":
    main()
