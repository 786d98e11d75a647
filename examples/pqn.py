"""PQN (Gallici et al., 2024) with MinAtar's small CNN, as a learner. Needs ``gridcade[torch]``.

    gridcade sweep minatar --learner python:pqn.train --steps 5e6 --seeds 3 -o runs/pqn
    gridcade sweep --learner python:pqn.train --param arcade=true --steps 2e6 --seeds 3 -o runs/cnn
    gridcade report runs/pqn --reference

Run them in this file's folder. PQN is Q(lambda) on many environments at once, with layer
normalisation in the place of a replay buffer and a target network. It reads only the planes.
For the larger fields and scores of the arcade games, ``arcade`` gives the convolution a stride
of 2, and learns from the rewards' signs with an end at each lost life, as is usual on Atari.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from gridcade.experiments import Run


class Network(nn.Module):
    """A 3 x 3 convolution with 16 filters, and then 128 units. Its input is channels-last."""

    def __init__(self, height: int, width: int, channels: int, actions: int, stride: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(channels, 16, 3, stride, padding=stride - 1)
        cells = self.convolution(torch.zeros(channels, height, width))[0].numel()
        hidden = nn.Linear(cells * 16, 128)
        self.rest = nn.Sequential(
            *(nn.LayerNorm(16), nn.ReLU(), nn.Flatten()),
            *(hidden, nn.LayerNorm(128), nn.ReLU(), nn.Linear(128, actions)),
        )
        for layer in (self.convolution, hidden):
            nn.init.kaiming_normal_(layer.weight)
            nn.init.zeros_(layer.bias)
        self.to(memory_format=torch.channels_last)

    def forward(self, obs: Tensor) -> Tensor:
        return self.rest(self.convolution(obs.float().permute(0, 3, 1, 2)).permute(0, 2, 3, 1))


def train(
    run: Run,
    learning_rate: float = 5e-4,
    discount: float = 0.99,
    trace_decay: float = 0.65,
    num_envs: int = 128,
    rollout_steps: int = 32,
    epochs: int = 2,
    minibatches: int = 32,
    final_epsilon: float = 0.05,
    exploring_share: float = 0.1,
    max_gradient_norm: float = 10.0,
    arcade: bool = False,
) -> Callable[[np.ndarray], Tensor]:
    torch.set_num_threads(1)  # The network is too small to gain from more.
    torch.manual_seed(run.seed)
    options = {"reward": "sign", "episodic_life": True} if arcade else {}
    envs = run.make_vec(num_envs, channels_last=True, autoreset_mode="SameStep", **options)
    num_actions, obs_shape = len(envs.action_names), envs.single_observation_space.shape
    q = Network(*obs_shape, num_actions, stride=2 if arcade else 1)
    optimiser = torch.optim.RAdam(q.parameters(), foreach=True)

    @torch.no_grad()
    def policy(obs: np.ndarray) -> Tensor:
        return q(torch.from_numpy(obs)).argmax(1)

    # A row for each step of the rollout, into which the batch writes.
    shape = rollout_steps, num_envs
    obs = torch.zeros((rollout_steps + 1, num_envs, *obs_shape), dtype=torch.uint8)
    final_obs = torch.zeros_like(obs[0])
    actions = torch.zeros(shape, dtype=torch.int64)
    rewards, next_values, targets = torch.zeros((3, *shape))
    terminated, truncated = torch.zeros((2, *shape), dtype=torch.bool)
    obs[-1] = torch.from_numpy(envs.reset(seed=run.seed)[0])

    for step in range(0, run.steps, rollout_steps * num_envs):
        run.evaluate(step, policy)
        progress = step / run.steps
        epsilon = 1 - (1 - final_epsilon) * min(progress / exploring_share, 1)

        obs[0] = obs[-1]
        with torch.no_grad():
            values = q(obs[0])
            for t in range(rollout_steps):
                explores = torch.rand(num_envs) < epsilon
                drawn = torch.randint(num_actions, [num_envs])
                actions[t] = torch.where(explores, drawn, values.argmax(1))
                outputs = obs[t + 1], rewards[t], terminated[t], truncated[t], final_obs
                envs.step_into(actions[t], *outputs)
                values = q(obs[t + 1])
                next_values[t] = values.amax(1)
                if truncated[t].any():
                    next_values[t, truncated[t]] = q(final_obs[truncated[t]]).amax(1)

        later = next_values[-1]
        for t in reversed(range(rollout_steps)):
            blend = torch.lerp(next_values[t], later, trace_decay * ~truncated[t])
            later = targets[t] = rewards[t] + discount * ~terminated[t] * blend

        optimiser.param_groups[0]["lr"] = learning_rate * (1 - progress)
        samples = obs[:-1].flatten(0, 1), actions.flatten(), targets.flatten()
        for _ in range(epochs):
            for chosen in torch.randperm(actions.numel()).chunk(minibatches):
                seen, taken, wanted = (part[chosen] for part in samples)
                loss = 0.5 * nn.functional.mse_loss(q(seen).gather(1, taken[:, None])[:, 0], wanted)
                optimiser.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(q.parameters(), max_gradient_norm)
                optimiser.step()
        run.log(step + actions.numel(), loss=loss, epsilon=epsilon)

    run.save("pqn.pt", lambda path: torch.save(q.state_dict(), path), now=True)
    return policy
