"""PPO in JAX, with five seeds in one vmap, and a run for each.

    python jax_ppo.py breakout runs/jax
    gridcade report runs/jax --reference

Needs ``gridcade[jax,train]`` and ``optax``. The first layer adds up one row of weights for each
feature of a sparse observation.
"""

import sys
from contextlib import ExitStack
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jax import Array, lax, random

import gridcade.jax
from gridcade.experiments import Run

NUM_ENVS, ROLLOUT_STEPS, MINIBATCHES, WIDTH = 128, 32, 8, 64
LEARNING_RATE, DISCOUNT, LAMBDA, CLIP_RANGE, ENTROPY_WEIGHT = 4e-3, 0.97, 0.9, 0.2, 0.01


def new_weights(key: Array, features: int, actions: int) -> dict[str, Array]:
    keys = random.split(key, 3)
    return {
        "rows": random.normal(keys[0], (features, WIDTH)) * 0.05,
        "hidden": random.normal(keys[1], (WIDTH, WIDTH)) * (2 / WIDTH) ** 0.5,
        "heads": random.normal(keys[2], (WIDTH, actions + 1)) * 0.01,
    }


def network(weights: dict[str, Array], obs: Array) -> tuple[Array, Array]:
    """The log probability of each action, and the value."""
    rows = weights["rows"].at[0].set(0)  # Feature 0 is padding.
    hidden = jax.nn.relu(jax.nn.relu(rows[obs].sum(-2)) @ weights["hidden"])
    heads = hidden @ weights["heads"]
    return jax.nn.log_softmax(heads[..., 1:]), heads[..., 0]


def loss(weights: dict[str, Array], samples: tuple[Array, ...]) -> Array:
    obs, actions, old_log_probs, advantages, returns = samples
    log_probs, values = network(weights, obs)
    rows = jnp.arange(len(actions))
    ratio = jnp.exp(log_probs[rows, actions] - old_log_probs[rows, actions])
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    clipped = ratio.clip(1 - CLIP_RANGE, 1 + CLIP_RANGE)
    gain = jnp.minimum(ratio * advantages, clipped * advantages)
    entropy = -(jnp.exp(log_probs) * log_probs).sum(-1)
    return ((values - returns) ** 2 / 2 - gain - ENTROPY_WEIGHT * entropy).mean()


def make_ppo(env: gridcade.jax.Env, updates: int) -> tuple[Any, Any]:
    """Two functions of one seed's state: its start from a key, and an update."""
    optimiser = optax.chain(
        optax.clip_by_global_norm(0.5),
        optax.adam(optax.linear_schedule(LEARNING_RATE, 0, updates * MINIBATCHES)),
    )

    def act(weights: Any, carry: Any, key: Array) -> tuple[Any, Any]:
        obs, states = carry
        keys = random.split(key, NUM_ENVS + 1)
        log_probs, values = network(weights, obs)
        actions = random.categorical(keys[0], log_probs)
        *carry, rewards, terminated, truncated, _ = jax.vmap(env.step)(keys[1:], states, actions)
        return tuple(carry), (obs, actions, log_probs, values, rewards, terminated | truncated)

    def look_back(later: Any, step: Any) -> tuple[Any, Array]:
        (advantage, next_value), (value, reward, ended) = later, step
        advantage = reward - value + DISCOUNT * ~ended * (next_value + LAMBDA * advantage)
        return (advantage, value), advantage

    def descend(learner: Any, samples: Any) -> tuple[Any, Array]:
        weights, moments = learner
        value, gradient = jax.value_and_grad(loss)(weights, samples)
        change, moments = optimiser.update(gradient, moments)
        return (optax.apply_updates(weights, change), moments), value

    def update(state: Any) -> tuple[Any, Array]:
        learner, games, key = state
        keys = random.split(key, ROLLOUT_STEPS + 2)
        games, rollout = lax.scan(partial(act, learner[0]), games, keys[2:])
        obs, actions, log_probs, values, rewards, ended = rollout
        last = jnp.zeros(NUM_ENVS), network(learner[0], games[0])[1]
        _, advantages = lax.scan(look_back, last, (values, rewards, ended), reverse=True)
        samples = obs, actions, log_probs, advantages, advantages + values
        order = random.permutation(keys[0], actions.size).reshape(MINIBATCHES, -1)
        minibatches = jax.tree.map(lambda column: lax.collapse(column, 0, 2)[order], samples)
        learner, losses = lax.scan(descend, learner, minibatches)
        return (learner, games, keys[1]), losses.mean()

    def start(key: Array) -> Any:
        weights_key, reset_key, key = random.split(key, 3)
        weights = new_weights(weights_key, env.num_features, env.num_actions)
        games = jax.vmap(env.reset)(random.split(reset_key, NUM_ENVS))
        return (weights, optimiser.init(weights)), games, key

    return start, update


@jax.jit
def best_actions(weights: dict[str, Array], seed: int, obs: Array) -> Array:
    return network(jax.tree.map(lambda stack: stack[seed], weights), obs)[0].argmax(-1)


def main(
    game: str = "breakout", folder: str = "runs/jax", steps: int = 2_000_000, seeds: int = 5
) -> None:
    about = {"label": "JAX PPO", "steps": steps, "settings": {"learning_rate": LEARNING_RATE}}
    with ExitStack() as stack:
        runs = [
            stack.enter_context(Run(f"{folder}/{game}-{seed}", game, seed=seed, **about))
            for seed in range(seeds)
        ]
        own = {"obs": "sparse", "reward": "sign", "episodic_life": True}  # A life ends a return.
        options, *_ = [run.env_options(**own) for run in runs]
        env, _ = gridcade.jax.make(game, **options)

        starts = range(0, steps, NUM_ENVS * ROLLOUT_STEPS)
        start, update = (jax.jit(jax.vmap(part)) for part in make_ppo(env, len(starts)))
        state = start(jax.vmap(random.key)(jnp.arange(seeds)))
        for step in starts:
            for run in runs:
                run.evaluate(step, partial(best_actions, state[0][0], run.seed))
            state, losses = update(state)
            for run, value in zip(runs, losses.tolist(), strict=True):
                run.log(step + starts.step, loss=value)
        for run in runs:
            weights = {name: stack[run.seed] for name, stack in state[0][0].items()}
            run.save("weights.npz", partial(jnp.savez, **weights), now=True)
            result = run.finish(partial(best_actions, state[0][0], run.seed))
            print(f"seed {run.seed}: {result['mean']:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:3])
