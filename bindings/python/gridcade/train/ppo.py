"""Proximal policy optimisation over a native batch. Copy this file to change the algorithm."""

import dataclasses
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gridcade.train.network import Network
from gridcade.vector_env import VectorEnv


@dataclasses.dataclass(frozen=True)
class Settings:
    num_envs: int = 512
    rollout_steps: int = 32
    epochs: int = 2
    minibatch_size: int = 2048
    width: int = 128
    #: It falls linearly to 0 over the run.
    learning_rate: float = 2.5e-3
    discount: float = 0.99
    gae_lambda: float = 0.9
    clip_range: float = 0.2
    value_weight: float = 0.5
    entropy_weight: float = 0.01
    max_gradient_norm: float = 0.5


class RewardScaler:
    """Divides rewards by the spread of the discounted return so far, whatever a game pays."""

    def __init__(self, num_envs: int, discount: float) -> None:
        self.discount = discount
        self.returns = torch.zeros(num_envs, dtype=torch.float64)
        self.moments = torch.zeros(3, dtype=torch.float64)  # The count, sum and sum of squares.

    def __call__(self, rewards: Tensor, ended: Tensor) -> Tensor:
        returns = torch.empty(rewards.shape, dtype=torch.float64)
        for step in range(len(rewards)):
            returns[step] = self.returns * self.discount + rewards[step]
            self.returns = returns[step] * ~ended[step]
        self.moments += torch.stack([(returns**power).sum() for power in range(3)])
        count, total, squares = self.moments.tolist()
        spread: float = max(squares / count - (total / count) ** 2, 0) ** 0.5
        return rewards / (spread or 1)


def advantages_of(
    rewards: Tensor, values: Tensor, ended: Tensor, end_values: Tensor, settings: Settings
) -> Tensor:
    """Generalised advantage estimation. ``values`` has one more row than the others.

    Where an episode ended, the next value is the next episode's, so ``end_values`` stands in for
    it: 0 after the game's own end, and the final observation's value after a truncation.
    """
    next_values = torch.where(ended, end_values, values[1:])
    advantages = rewards + settings.discount * next_values - values[:-1]
    carry = settings.discount * settings.gae_lambda * ~ended
    for step in reversed(range(len(rewards) - 1)):
        advantages[step] += carry[step] * advantages[step + 1]
    return advantages


class PPO:
    """Call `collect` and `learn` in turn.

    The batch is in same-step mode, so every stored transition is a real one: none is a reset.
    """

    def __init__(
        self, game: str, settings: Settings, seed: int, device: str = "cpu", **options: Any
    ) -> None:
        """``options`` must give ``obs="packed"``, which the network reads."""
        self.settings = settings
        self.device = torch.device(device)
        self.envs = VectorEnv(game, settings.num_envs, autoreset_mode="SameStep", **options)
        first_obs, _ = self.envs.reset(seed=seed)
        self.random = torch.Generator().manual_seed(int(self.envs.np_random.integers(2**63)))
        threads = self.envs.options.get("num_threads", "none")
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(self.envs.np_random.integers(2**63)))
            network = Network(
                first_obs.shape[1:],
                len(self.envs.action_names),
                settings.width,
                num_threads=int(threads) if threads.isdigit() else None,
            )
        self.network = network.to(self.device)
        self.optimiser = torch.optim.Adam(self.network.parameters(), eps=1e-5, fused=True)
        self.scale_rewards = RewardScaler(settings.num_envs, settings.discount)

        # The rollout. The batch writes straight into it; the last observation starts the next one.
        shape = settings.rollout_steps, settings.num_envs
        self.obs = torch.from_numpy(np.stack([first_obs] * (settings.rollout_steps + 1)))
        self.final_obs = torch.empty_like(self.obs[0])
        self.actions = torch.zeros(shape, dtype=torch.int64)
        self.log_chances = torch.zeros(shape)
        self.values = torch.zeros(settings.rollout_steps + 1, settings.num_envs)
        self.end_values = torch.zeros(shape)
        self.rewards = torch.zeros(shape)
        self.terminated = torch.zeros(shape, dtype=torch.bool)
        self.truncated = torch.zeros(shape, dtype=torch.bool)

    @torch.no_grad()
    def collect(self) -> list[int]:
        """Fills the rollout, and returns the scores of the episodes that ended in it."""
        scores: list[int] = []
        self.obs[0] = self.obs[-1]
        self.end_values.zero_()
        for step in range(self.settings.rollout_steps):
            logits, self.values[step] = self._ask(self.obs[step])
            log_chances = logits.log_softmax(1)
            # The largest of the log chances plus Gumbel noise is a draw from the policy.
            noise = -torch.rand(logits.shape, generator=self.random).log().neg().log()
            self.actions[step] = actions = (log_chances + noise).argmax(1)
            self.log_chances[step] = log_chances.gather(1, actions[:, None])[:, 0]
            info = self.envs.step_into(
                actions,
                self.obs[step + 1],
                self.rewards[step],
                self.terminated[step],
                self.truncated[step],
                self.final_obs,
            )
            if "final_info" in info:
                scores += info["final_info"]["score"][info["_final_info"]].tolist()
            if (cut_off := self.truncated[step] & ~self.terminated[step]).any():
                self.end_values[step, cut_off] = self._ask(self.final_obs[cut_off])[1]
        self.values[-1] = self._ask(self.obs[-1])[1]
        return scores

    def learn(self, progress: float) -> dict[str, float]:
        """Trains on the rollout. ``progress`` runs from 0 to 1. Returns the mean losses."""
        settings = self.settings
        self.optimiser.param_groups[0]["lr"] = settings.learning_rate * (1 - progress)
        ended = self.terminated | self.truncated
        rewards = self.scale_rewards(self.rewards, ended)
        advantages = advantages_of(rewards, self.values, ended, self.end_values, settings)
        returns = advantages + self.values[:-1]
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        columns = self.obs[:-1], self.actions, self.log_chances, advantages, returns
        samples = [column.flatten(0, 1).to(self.device) for column in columns]

        history = []
        for _ in range(settings.epochs):
            order = torch.randperm(len(samples[0]), generator=self.random).to(self.device)
            for rows in torch.split(order, settings.minibatch_size):
                history.append(self._descend(*(column.index_select(0, rows) for column in samples)))
        means = torch.stack(history).mean(0).tolist()
        return dict(zip(("policy_loss", "value_loss", "entropy"), means, strict=True))

    def _descend(
        self, obs: Tensor, actions: Tensor, old: Tensor, advantages: Tensor, returns: Tensor
    ) -> Tensor:
        settings = self.settings
        logits, values = self.network(obs)
        log_chances = logits.log_softmax(1)
        ratio = (log_chances.gather(1, actions[:, None])[:, 0] - old).exp()
        clipped = ratio.clamp(1 - settings.clip_range, 1 + settings.clip_range)
        policy_loss = -torch.min(ratio * advantages, clipped * advantages).mean()
        value_loss = (values - returns).square().mean()
        entropy = -(log_chances.exp() * log_chances).sum(1).mean()
        loss = policy_loss + settings.value_weight * value_loss - settings.entropy_weight * entropy

        self.optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), settings.max_gradient_norm)
        self.optimiser.step()
        return torch.stack([policy_loss, value_loss, entropy]).detach()

    def _ask(self, obs: Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self.network(obs.to(self.device))
        return logits.cpu(), values.cpu()

    def state_dict(self) -> dict[str, Any]:
        """All that an exact continuation needs, as tensors and plain values."""
        snapshots = self.envs.get_state()
        return {
            "network": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "random": self.random.get_state(),
            "returns": self.scale_rewards.returns,
            "moments": self.scale_rewards.moments,
            "snapshots": [torch.frombuffer(bytearray(s), dtype=torch.uint8) for s in snapshots],
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self.optimiser.load_state_dict(state["optimiser"])
        self.random.set_state(state["random"])
        self.scale_rewards.returns = state["returns"]
        self.scale_rewards.moments = state["moments"]
        snapshots = [snapshot.numpy().tobytes() for snapshot in state["snapshots"]]
        self.obs[-1] = torch.from_numpy(self.envs.set_state(snapshots))
