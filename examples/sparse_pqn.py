"""Q-learning on sparse observations, after PQN (Gallici et al., 2024). Needs ``gridcade[torch]``.

Many environments at once and a layer norm take the place of a replay buffer and a target network.
The first layer is an EmbeddingBag, which adds up one row of weights for each feature.
"""

import sys

import torch
from torch import nn

import gridcade

NUM_ENVS, ROLLOUT_STEPS, MINIBATCHES = 256, 16, 4
WIDTH, LEARNING_RATE, DISCOUNT, LAMBDA = 128, 2e-3, 0.97, 0.8


def main(game: str = "breakout", steps: int = 5_000_000, seed: int = 0) -> float:
    torch.set_num_threads(1)  # The network is too small to gain from more.
    torch.manual_seed(seed)
    envs = gridcade.make_vec(game, NUM_ENVS, obs="sparse", reward="sign", autoreset_mode="SameStep")
    num_actions = len(envs.action_names)
    rows = nn.EmbeddingBag(envs.num_features, WIDTH, mode="sum", padding_idx=0)
    rows.weight.data *= 0.05
    hidden = nn.Linear(WIDTH, WIDTH), nn.LayerNorm(WIDTH), nn.ReLU()
    q = nn.Sequential(rows, nn.LayerNorm(WIDTH), nn.ReLU(), *hidden, nn.Linear(WIDTH, num_actions))
    optimiser = torch.optim.Adam(q.parameters(), fused=True)

    obs = torch.from_numpy(envs.reset(seed=seed)[0]).repeat(ROLLOUT_STEPS + 1, 1, 1)
    final_obs = torch.empty_like(obs[0])
    actions = torch.zeros((ROLLOUT_STEPS, NUM_ENVS), dtype=torch.int64)
    rewards, values, targets = torch.zeros((3, ROLLOUT_STEPS, NUM_ENVS))
    ended, truncated = torch.zeros((2, ROLLOUT_STEPS, NUM_ENVS), dtype=torch.bool)

    updates = steps // actions.numel()
    for update in range(updates):
        epsilon = max(1 - 5 * update / updates, 0.002)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        obs[0] = obs[-1]
        with torch.no_grad():
            for t in range(ROLLOUT_STEPS):
                values[t], best = q(obs[t]).max(1)
                explores = torch.rand(NUM_ENVS) < epsilon
                actions[t] = torch.where(explores, torch.randint_like(best, num_actions), best)
                envs.step_into(
                    actions[t], obs[t + 1], rewards[t], ended[t], truncated[t], final_obs
                )
            # Q(lambda) returns. There is no step limit here, so no episode is truncated.
            later = q(obs[-1]).max(1).values
            for t in reversed(range(ROLLOUT_STEPS)):
                targets[t] = rewards[t] + DISCOUNT * ~ended[t] * later
                later = LAMBDA * targets[t] + (1 - LAMBDA) * values[t]

        for picked in torch.randperm(actions.numel()).chunk(MINIBATCHES):
            taken = q(obs.flatten(0, 1)[picked]).gather(1, actions.flatten()[picked, None])
            optimiser.zero_grad()
            nn.functional.mse_loss(taken[:, 0], targets.flatten()[picked]).backward()
            optimiser.step()

    with torch.no_grad():
        result = gridcade.evaluate(
            game, lambda o, _: q(torch.from_numpy(o)).argmax(1), obs="sparse"
        )
    print(result)
    return result.mean


if __name__ == "__main__":
    main(*sys.argv[1:2])
