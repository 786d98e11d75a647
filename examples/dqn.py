"""DQN (Mnih et al., 2015) with MinAtar's network and settings. Needs ``gridcade[torch]``.

    gridcade sweep minatar --learner python:dqn.train --steps 1e6 --seeds 3 -o runs/dqn
    gridcade report runs/dqn --reference

Run them in this file's folder. It plays one environment, and learns from a batch of 32 at every
step. Its replay buffer holds packed observations, which are a fifth of the size of planes. Adam
with no momentum is RMSProp, but for the centring that MinAtar's has.
"""

import copy
from pathlib import Path

import numpy as np
import torch
from torch import from_numpy

from gridcade.experiments import Run
from gridcade.nn import Adam, Network, load

STATE = "dqn.pt"


def train(
    run: Run,
    learning_rate: float = 2.5e-4,
    discount: float = 0.99,
    buffer_size: int = 100_000,
    batch_size: int = 32,
    first_update: int = 5000,
    target_interval: int = 1000,
    final_epsilon: float = 0.1,
    exploring_steps: int = 100_000,
) -> Network:
    torch.set_num_threads(1)  # The batches are too small to gain from more.
    torch.manual_seed(run.seed)
    env = run.make(obs="packed")
    num_actions = len(env.action_names)
    q = Network(env, num_actions)
    optimiser = Adam(q.parameters(), learning_rate, betas=(0.0, 0.95), eps=0.01)

    first = 0
    if (run.folder / STATE).exists():  # The run was stopped. Its buffer fills again.
        weights, moments, first = torch.load(run.folder / STATE)
        q.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    elif run.init_from:
        q.load_state_dict(load(run.init_from).state_dict())
    target = copy.deepcopy(q)
    steps = first

    def save(path: Path) -> None:
        torch.save((q.state_dict(), optimiser.state_dict(), steps), path)

    rng = np.random.default_rng([run.seed, first])
    obs, _ = env.reset(seed=int(rng.integers(2**63)))
    before, after = np.zeros((2, buffer_size, *obs.shape), obs.dtype)
    actions = np.zeros((buffer_size, 1), np.int64)
    rewards, discounts = np.zeros((2, buffer_size, 1), np.float32)

    while steps < run.steps:
        if steps % target_interval == 0:
            target.load_state_dict(q.state_dict())
            run.evaluate(steps, q)
            run.save(STATE, save)

        row = (steps - first) % buffer_size
        explored = min((steps - first_update) / exploring_steps, 1)
        epsilon = 1 - (1 - final_epsilon) * explored
        with torch.no_grad():
            action = int(rng.integers(num_actions) if rng.random() < epsilon else q(obs).argmax())
        before[row], actions[row] = obs, action
        obs, rewards[row], terminated, truncated, info = env.step(action)
        after[row], discounts[row] = obs, 0 if terminated else discount
        steps += 1
        if terminated or truncated:
            run.log_episodes(steps, [info["score"]])
            obs, _ = env.reset()
        if steps - first < first_update:
            continue

        drawn = (rng.random(batch_size) * min(steps - first, buffer_size)).astype(int)
        with torch.no_grad():
            later = target(after.take(drawn, 0)).numpy().max(1, keepdims=True)
        wanted = from_numpy(rewards.take(drawn, 0) + discounts.take(drawn, 0) * later)
        taken = q(before.take(drawn, 0)).gather(1, from_numpy(actions.take(drawn, 0)))
        loss = torch.nn.functional.smooth_l1_loss(taken, wanted)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if steps % 100 == 0:
            run.log(steps, loss=loss)

    run.save(STATE, save, now=True)
    return q
