"""PPO (Schulman et al., 2017) with MinAtar's network. Needs ``gridcade[torch]``.

    gridcade sweep minatar --learner python:ppo.train --steps 5e6 --seeds 3 -o runs/ppo
    gridcade report runs/ppo --reference

Run them in this file's folder. One network gives the actions' logits, and then the value. It reads
only the planes.
"""

import torch

from gridcade.experiments import Run
from gridcade.nn import Adam, Network, load


def train(
    run: Run,
    learning_rate: float = 2.5e-3,
    discount: float = 0.99,
    gae_lambda: float = 0.9,
    num_envs: int = 256,
    rollout_steps: int = 32,
    epochs: int = 2,
    minibatches: int = 16,
    clip_range: float = 0.2,
    value_weight: float = 0.5,
    entropy_weight: float = 0.01,
) -> Network:
    torch.set_num_threads(1)  # The minibatches are too small to gain from more.
    torch.manual_seed(run.seed)
    envs = run.make_vec(num_envs, channels_last=True, autoreset_mode="SameStep", reward="sign")
    net = Network(envs, len(envs.action_names) + 1)
    if run.init_from:
        net.load_state_dict(load(run.init_from).state_dict())
    optimiser = Adam(net.parameters(), eps=1e-5, max_norm=0.5)

    # A row for each step of the rollout, into which the batch writes.
    shape = rollout_steps, num_envs
    final_obs = torch.from_numpy(envs.reset(seed=run.seed)[0])
    obs = torch.stack([final_obs] * (rollout_steps + 1))
    actions = torch.zeros((*shape, 1), dtype=torch.int64)
    log_probs, rewards = torch.zeros((2, *shape))
    values, advantages = torch.zeros((2, rollout_steps + 1, num_envs))
    terminated, truncated = torch.zeros((2, *shape), dtype=torch.bool)

    for step in range(0, run.steps, rollout_steps * num_envs):
        run.evaluate(step, net)
        obs[0] = obs[-1]
        with torch.no_grad():
            for t in range(rollout_steps):
                outputs = net(obs[t])
                policy, values[t] = outputs[:, :-1].log_softmax(1), outputs[:, -1]
                actions[t] = policy.exp().multinomial(1)
                log_probs[t] = policy.gather(1, actions[t])[:, 0]
                results = obs[t + 1], rewards[t], terminated[t], truncated[t], final_obs
                envs.step_into(actions[t, :, 0], *results)
                if (cut_off := truncated[t] & ~terminated[t]).any():  # Its return would go on.
                    rewards[t, cut_off] += discount * net(final_obs[cut_off])[:, -1]
            values[-1] = net(obs[-1])[:, -1]

        discounts = discount * ~(terminated | truncated)
        errors = rewards + discounts * values[1:] - values[:-1]
        for t in reversed(range(rollout_steps)):
            advantages[t] = errors[t] + gae_lambda * discounts[t] * advantages[t + 1]
        scaled = (advantages - advantages[:-1].mean()) / (advantages[:-1].std() + 1e-8)

        optimiser.param_groups[0]["lr"] = learning_rate * (1 - step / run.steps)
        columns = obs, actions, log_probs, scaled, advantages + values
        samples = [column[:rollout_steps].flatten(0, 1) for column in columns]
        for _ in range(epochs):
            order = torch.randperm(rewards.numel())
            shuffled = (part.index_select(0, order).chunk(minibatches) for part in samples)
            for seen, taken, old, advantage, wanted in zip(*shuffled, strict=True):
                outputs = net(seen)
                policy = outputs[:, :-1].log_softmax(1)
                ratio = (policy.gather(1, taken)[:, 0] - old).exp()
                clipped = ratio.clamp(1 - clip_range, 1 + clip_range)
                gain = torch.min(ratio * advantage, clipped * advantage).mean()
                value_loss = torch.nn.functional.mse_loss(outputs[:, -1], wanted)
                entropy = -(policy.exp() * policy).sum(1).mean()
                optimiser.zero_grad()
                (value_weight * value_loss - gain - entropy_weight * entropy).backward()
                optimiser.step()
        run.log(step + rewards.numel(), value_loss=value_loss, entropy=entropy)

    return net
