"""PPO with a GRU, as a learner. Needs ``gridcade[torch]``.

    gridcade sweep breakout_no_course --learner python:recurrent_ppo.train --steps 1e7 -o runs/gru

Run it in this file's folder. To try a memory of your own, replace the GRU in `Network`.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from gridcade.experiments import Run


class Network(nn.Module):
    def __init__(self, features: int, width: int, actions: int) -> None:
        super().__init__()
        self.rows = nn.EmbeddingBag(features, width, mode="sum", padding_idx=0)
        self.rows.weight.data *= 0.05
        self.memory = nn.GRUCell(width, width)
        self.head = nn.Sequential(
            nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, actions + 1)
        )

    def forward(self, obs: Tensor, starts: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits, values and the last state. ``obs`` and ``starts`` are (steps, envs, ...)."""
        seen = self.rows(obs.flatten(0, 1)).relu().unflatten(0, starts.shape)
        states = []
        for now, start in zip(seen, starts, strict=True):
            state = self.memory(now, state * ~start[:, None])
            states.append(state)
        outputs = self.head(torch.cat([seen, torch.stack(states)], -1))
        return outputs[..., :-1], outputs[..., -1], state


def greedy(network: Network) -> Callable[[np.ndarray, np.ndarray], Tensor]:
    """A policy with a state of its own, apart from the one that training has."""
    state = torch.zeros(0)

    @torch.no_grad()
    def policy(obs: np.ndarray, episode_start: np.ndarray) -> Tensor:
        nonlocal state
        if episode_start.all():
            state = torch.zeros(len(obs), network.memory.hidden_size)
        logits, _, state = network(
            torch.tensor(obs)[None], torch.tensor(episode_start)[None], state
        )
        return logits[0].argmax(1)

    return policy


def train(
    run: Run,
    learning_rate: float = 3e-3,
    discount: float = 0.98,
    gae_lambda: float = 0.85,
    entropy_weight: float = 0.01,
    num_envs: int = 256,
    rollout_steps: int = 32,
    minibatches: int = 8,
    width: int = 64,
) -> Callable[[np.ndarray, np.ndarray], Tensor]:
    torch.set_num_threads(1)  # The network is too small to gain from more.
    torch.manual_seed(run.seed)
    envs = run.make_vec(num_envs, obs="sparse", reward="sign", autoreset_mode="SameStep")
    network = Network(envs.num_features, width, len(envs.action_names))
    optimiser = torch.optim.Adam(network.parameters(), eps=1e-5, fused=True)
    policy = greedy(network)

    # A row for each step of the rollout. The last observation starts the next one.
    obs = torch.from_numpy(np.stack([envs.reset(seed=run.seed)[0]] * (rollout_steps + 1)))
    final_obs = torch.zeros_like(obs[0])
    starts = torch.ones((rollout_steps + 1, num_envs), dtype=torch.bool)
    terminated, truncated = torch.zeros((2, num_envs), dtype=torch.bool)
    actions = torch.zeros((rollout_steps, num_envs), dtype=torch.int64)
    rewards, old_log_probs = torch.zeros((2, rollout_steps, num_envs))
    values, advantages = torch.zeros((2, rollout_steps + 1, num_envs))
    state = torch.zeros(num_envs, width)

    for step in range(0, run.steps, rollout_steps * num_envs):
        run.evaluate(step, policy)
        obs[0], starts[0], first_state = obs[-1], starts[-1], state
        with torch.no_grad():
            for t in range(rollout_steps):
                logits, values[t], state = network(obs[t, None], starts[t, None], state)
                choice = torch.distributions.Categorical(logits=logits[0], validate_args=False)
                actions[t] = choice.sample()
                old_log_probs[t] = choice.log_prob(actions[t])
                envs.step_into(actions[t], obs[t + 1], rewards[t], terminated, truncated, final_obs)
                starts[t + 1] = terminated | truncated
                rewards[t] += discount * truncated * values[t]  # It stands for the next value.
            values[-1] = network(obs[-1:], starts[-1:], state)[1]

        for t in reversed(range(rollout_steps)):
            later = values[t + 1] + gae_lambda * advantages[t + 1]
            advantages[t] = rewards[t] + discount * ~starts[t + 1] * later - values[t]
        returns = (advantages + values)[:-1]
        scaled = (advantages[:-1] - advantages[:-1].mean()) / (advantages[:-1].std() + 1e-8)

        optimiser.param_groups[0]["lr"] = learning_rate * (1 - step / run.steps)
        for some in torch.randperm(num_envs).chunk(minibatches):  # Each has whole sequences.
            logits, predicted, _ = network(obs[:-1, some], starts[:-1, some], first_state[some])
            choice = torch.distributions.Categorical(logits=logits, validate_args=False)
            ratio = (choice.log_prob(actions[:, some]) - old_log_probs[:, some]).exp()
            gain = torch.min(ratio * scaled[:, some], ratio.clamp(0.8, 1.2) * scaled[:, some])
            error = predicted - returns[:, some]
            loss = (0.5 * error.square() - gain - entropy_weight * choice.entropy()).mean()
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimiser.step()
        run.log(step + actions.numel(), loss=loss)

    run.save("network.pt", lambda path: torch.save(network.state_dict(), path), now=True)
    return policy
