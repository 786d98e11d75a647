"""PPO in JAX, with a whole training run for each of four seeds in one vmap.

Needs ``gridcade[jax]`` and ``optax``. The first layer adds up one row of weights for each feature
of a sparse observation.
"""

import sys
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jax import Array, lax, random

import gridcade.jax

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
    """The log chance of each action, and the value."""
    rows = weights["rows"].at[0].set(0)  # Feature 0 is padding.
    hidden = jax.nn.relu(jax.nn.relu(rows[obs].sum(-2)) @ weights["hidden"])
    heads = hidden @ weights["heads"]
    return jax.nn.log_softmax(heads[..., 1:]), heads[..., 0]


def loss(weights: dict[str, Array], samples: tuple[Array, ...]) -> Array:
    obs, actions, old_log_chances, advantages, returns = samples
    log_chances, values = network(weights, obs)
    rows = jnp.arange(len(actions))
    ratio = jnp.exp(log_chances[rows, actions] - old_log_chances[rows, actions])
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    clipped = ratio.clip(1 - CLIP_RANGE, 1 + CLIP_RANGE)
    gain = jnp.minimum(ratio * advantages, clipped * advantages)
    entropy = -(jnp.exp(log_chances) * log_chances).sum(-1)
    return ((values - returns) ** 2 / 2 - gain - ENTROPY_WEIGHT * entropy).mean()


def train(env: gridcade.jax.Env, updates: int, key: Array) -> dict[str, Array]:
    optimiser = optax.chain(
        optax.clip_by_global_norm(0.5),
        optax.adam(optax.linear_schedule(LEARNING_RATE, 0, updates * MINIBATCHES)),
    )

    def act(weights: Any, carry: Any, key: Array) -> tuple[Any, Any]:
        obs, states = carry
        keys = random.split(key, NUM_ENVS + 1)
        log_chances, values = network(weights, obs)
        actions = random.categorical(keys[0], log_chances)
        *carry, rewards, ended, _, _ = jax.vmap(env.step)(keys[1:], states, actions)
        return tuple(carry), (obs, actions, log_chances, values, rewards, ended)

    def look_back(later: Any, step: Any) -> tuple[Any, Array]:
        (advantage, next_value), (value, reward, ended) = later, step
        advantage = reward - value + DISCOUNT * ~ended * (next_value + LAMBDA * advantage)
        return (advantage, value), advantage

    def descend(learner: Any, samples: Any) -> tuple[Any, None]:
        weights, moments = learner
        change, moments = optimiser.update(jax.grad(loss)(weights, samples), moments)
        return (optax.apply_updates(weights, change), moments), None

    def update(carry: Any, key: Array) -> tuple[Any, None]:
        learner, games = carry
        keys = random.split(key, ROLLOUT_STEPS + 1)
        games, rollout = lax.scan(partial(act, learner[0]), games, keys[1:])
        obs, actions, log_chances, values, rewards, ended = rollout
        last = jnp.zeros(NUM_ENVS), network(learner[0], games[0])[1]
        _, advantages = lax.scan(look_back, last, (values, rewards, ended), reverse=True)
        samples = obs, actions, log_chances, advantages, advantages + values
        order = random.permutation(keys[0], actions.size).reshape(MINIBATCHES, -1)
        minibatches = jax.tree.map(lambda column: lax.collapse(column, 0, 2)[order], samples)
        return (lax.scan(descend, learner, minibatches)[0], games), None

    weights_key, reset_key, run_key = random.split(key, 3)
    weights = new_weights(weights_key, env.num_features, env.num_actions)
    games = jax.vmap(env.reset)(random.split(reset_key, NUM_ENVS))
    start = (weights, optimiser.init(weights)), games
    ((weights, _), _), _ = lax.scan(update, start, random.split(run_key, updates))
    return weights


def main(game: str = "breakout", steps: int = 2_000_000, seeds: int = 4) -> list[float]:
    # A lost life ends a return. With no step limit, no episode is truncated.
    options = {"reward": "sign", "episodic_life": True, "max_episode_steps": None}
    env, _ = gridcade.jax.make(game, obs="sparse", **options)
    run = partial(train, env, steps // (NUM_ENVS * ROLLOUT_STEPS))
    trained = jax.jit(jax.vmap(run))(jax.vmap(random.key)(jnp.arange(seeds)))

    best_actions = jax.jit(lambda weights, obs: network(weights, obs)[0].argmax(-1))
    means = []
    for seed in range(seeds):
        weights = {name: stack[seed] for name, stack in trained.items()}
        result = gridcade.evaluate(
            game, lambda obs, _, w=weights: best_actions(w, obs), obs="sparse"
        )
        print(f"seed {seed}: {result}")
        means.append(result.mean)
    return means


if __name__ == "__main__":
    main(*sys.argv[1:2])
