"""DQN (Mnih et al., 2015) with double Q-learning, as a learner. Needs ``gridcade[torch]``.

    gridcade sweep breakout --learner python:dqn.train --steps 1e6 -o runs/dqn
    gridcade report runs/dqn --reference

Run them in this file's folder. The first layer is an EmbeddingBag, which adds up one row of weights
for each feature of a sparse observation.
"""

import copy
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from gridcade.experiments import Run

STATE = "dqn.pt"


def new_network(features: int, width: int, actions: int) -> nn.Module:
    rows = nn.EmbeddingBag(features, width, mode="sum", padding_idx=0)
    rows.weight.data *= 0.05
    hidden = nn.Linear(width, width), nn.LayerNorm(width), nn.ReLU()
    return nn.Sequential(rows, nn.LayerNorm(width), nn.ReLU(), *hidden, nn.Linear(width, actions))


def train(
    run: Run,
    learning_rate: float = 2e-3,
    discount: float = 0.97,
    num_envs: int = 128,
    width: int = 64,
    buffer_size: int = 100_000,
    batch_size: int = 256,
    target_interval: int = 2048,
    final_epsilon: float = 0.01,
) -> Callable[[np.ndarray], Tensor]:
    torch.set_num_threads(1)  # The network is too small to gain from more.
    torch.manual_seed(run.seed)
    envs = run.make_vec(num_envs, obs="sparse", reward="sign", autoreset_mode="SameStep")
    num_actions = len(envs.action_names)
    q = new_network(envs.num_features, width, num_actions)
    optimiser = torch.optim.Adam(q.parameters(), fused=True)

    first = 0
    if (run.folder / STATE).exists():  # The run was stopped. Its buffer fills again.
        state = torch.load(run.folder / STATE)
        q.load_state_dict(state["q"])
        optimiser.load_state_dict(state["optimiser"])
        first = state["step"]
    elif run.init_from:
        q.load_state_dict(torch.load(run.init_from / STATE)["q"])
    target = copy.deepcopy(q)

    @torch.no_grad()
    def policy(obs: np.ndarray) -> Tensor:
        return q(torch.from_numpy(obs)).argmax(1)

    def save(step: int, now: bool = False) -> None:
        def state() -> dict[str, object]:
            return {"q": q.state_dict(), "optimiser": optimiser.state_dict(), "step": step}

        run.save(STATE, lambda path: torch.save(state(), path), now=now)

    # The replay buffer has a row for each step of the batch, which writes straight into it.
    obs = torch.from_numpy(envs.reset(seed=run.seed + first)[0])
    shape = max(1, buffer_size // num_envs), num_envs
    before, after = torch.zeros((2, *shape, obs.shape[1]), dtype=obs.dtype)
    actions, rewards = torch.zeros(shape, dtype=torch.int64), torch.zeros(shape)
    terminated, truncated = torch.zeros((2, *shape), dtype=torch.bool)

    for count, step in enumerate(range(first, run.steps, num_envs)):
        run.evaluate(step, policy)
        save(step)

        row, epsilon = count % shape[0], max(1 - 5 * step / run.steps, final_epsilon)
        explores = torch.rand(num_envs) < epsilon
        actions[row] = torch.where(
            explores, torch.randint(num_actions, shape[1:]), policy(obs.numpy())
        )
        before[row] = obs
        envs.step_into(actions[row], obs, rewards[row], terminated[row], truncated[row], after[row])
        goes_on = ~(terminated[row] | truncated[row])  # The others have their final observation.
        after[row, goes_on] = obs[goes_on]

        drawn = tuple(torch.randint(n, [batch_size]) for n in (min(count + 1, shape[0]), num_envs))
        with torch.no_grad():
            later = target(after[drawn]).gather(1, q(after[drawn]).argmax(1, keepdim=True))[:, 0]
            wanted = rewards[drawn] + discount * ~terminated[drawn] * later
        taken = q(before[drawn]).gather(1, actions[drawn][:, None])[:, 0]
        loss = nn.functional.smooth_l1_loss(taken, wanted)
        optimiser.param_groups[0]["lr"] = learning_rate * (1 - step / run.steps)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if step % target_interval < num_envs:
            target.load_state_dict(q.state_dict())
        run.log(step + num_envs, loss=loss, epsilon=epsilon)

    save(run.steps, now=True)
    return policy
