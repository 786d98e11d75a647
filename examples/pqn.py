"""PQN (Gallici et al., 2024) with the paper's network and settings. Needs ``gridcade[torch]``.

    gridcade sweep minatar --learner python:pqn.train --steps 1e7 -o runs/pqn
    gridcade sweep --learner python:pqn.train --param arcade=true --steps 2e6 --seeds 3 -o runs/cnn
    gridcade report runs/pqn --reference

Run them in this file's folder. PQN is Q(lambda) on many environments at once, with layer
normalisation in the place of a replay buffer and a target network. It reads only the planes. The
optimiser is Adam, where the paper has RAdam. For the larger scores of the arcade games, ``arcade``
learns from the rewards' signs with an end at each lost life, as is usual on Atari.
"""

import torch

from gridcade.experiments import Run
from gridcade.nn import Adam, Network, load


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
) -> Network:
    torch.set_num_threads(1)  # The minibatches are too small to gain from more.
    torch.manual_seed(run.seed)
    options = {"reward": "sign", "episodic_life": True} if arcade else {}
    envs = run.make_vec(num_envs, channels_last=True, autoreset_mode="SameStep", **options)
    num_actions = len(envs.action_names)
    q = Network(envs, num_actions, norm=True)
    if run.init_from:
        q.load_state_dict(load(run.init_from).state_dict())
    optimiser = Adam(q.parameters(), max_norm=max_gradient_norm)

    # A row for each step of the rollout, into which the batch writes.
    shape = rollout_steps, num_envs
    final_obs = torch.from_numpy(envs.reset(seed=run.seed)[0])
    obs = torch.stack([final_obs] * (rollout_steps + 1))
    actions = torch.zeros(shape, dtype=torch.int64)
    rewards, next_values, targets = torch.zeros((3, *shape))
    terminated, truncated = torch.zeros((2, *shape), dtype=torch.bool)

    for step in range(0, run.steps, rollout_steps * num_envs):
        run.evaluate(step, q)
        progress = step / run.steps
        epsilon = 1 - (1 - final_epsilon) * min(progress / exploring_share, 1)

        obs[0] = obs[-1]
        explores, drawn = torch.rand(shape) < epsilon, torch.randint(num_actions, shape)
        with torch.no_grad():
            best = q(obs[0]).argmax(1)
            for t in range(rollout_steps):
                actions[t] = taken = torch.where(explores[t], drawn[t], best)
                results = obs[t + 1], rewards[t], terminated[t], truncated[t], final_obs
                envs.step_into(taken, *results)
                next_values[t], best = q(obs[t + 1]).max(1)
                if truncated[t].any():
                    next_values[t, truncated[t]] = q(final_obs[truncated[t]]).amax(1)

        later, traces, discounts = next_values[-1], trace_decay * ~truncated, discount * ~terminated
        for t in reversed(range(rollout_steps)):
            later = targets[t] = rewards[t] + discounts[t] * next_values[t].lerp(later, traces[t])

        optimiser.param_groups[0]["lr"] = learning_rate * (1 - progress)
        samples = obs[:-1].flatten(0, 1), actions.view(-1, 1), targets.view(-1, 1)
        for _ in range(epochs):
            order = torch.randperm(actions.numel())
            shuffled = (part.index_select(0, order).chunk(minibatches) for part in samples)
            for seen, taken, wanted in zip(*shuffled, strict=True):
                loss = 0.5 * torch.nn.functional.mse_loss(q(seen).gather(1, taken), wanted)
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
        run.log(step + actions.numel(), loss=loss, epsilon=epsilon)

    return q
