"""PQN (Gallici et al., 2024) in JAX, with three seeds in one vmap, and a run for each.

    python jax_pqn.py minatar_breakout runs/jax
    gridcade report runs/jax --reference

Needs ``gridcade[jax,train]`` and ``optax``. The network and the settings are the paper's. It reads
only the planes, through ``gridcade.jax.conv_dense``.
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
from gridcade.jax import conv_dense

NUM_ENVS, ROLLOUT_STEPS, EPOCHS, MINIBATCHES = 128, 32, 2, 32
LEARNING_RATE, DISCOUNT, TRACE_DECAY, FINAL_EPSILON, EXPLORING_SHARE = 5e-4, 0.99, 0.65, 0.05, 0.1
FILTERS, WIDTH = 16, 128

Weights = dict[str, Array]


def new_weights(key: Array, obs_shape: tuple[int, ...], actions: int) -> Weights:
    height, width, channels = obs_shape
    keys, he, norm = random.split(key, 3), jax.nn.initializers.he_normal(), jnp.array([0.0, 1, 0])
    return {
        "conv": he(keys[0], (3, 3, channels, FILTERS)),
        "dense": he(keys[1], ((height - 2) * (width - 2) * FILTERS, WIDTH)),
        "head": jax.nn.initializers.lecun_normal()(keys[2], (WIDTH, actions)),
        "head_bias": jnp.zeros(actions),
        # These two have a layer's bias, and the scale and the shift of its normalisation.
        "by_filter": jnp.outer(norm, jnp.ones(FILTERS)),
        "by_unit": jnp.outer(norm, jnp.ones(WIDTH)),
    }


def action_values(weights: Weights, obs: Array) -> Array:
    bias, scale, shift = weights["by_filter"]
    sums = conv_dense(obs, weights["conv"], bias, weights["dense"], norm=(scale, shift))
    bias, scale, shift = weights["by_unit"]
    hidden = jax.nn.relu(jax.nn.standardize(sums + bias, epsilon=1e-6) * scale + shift)
    return hidden @ weights["head"] + weights["head_bias"]


def loss(weights: Weights, obs: Array, actions: Array, targets: Array) -> Array:
    values = action_values(weights, obs)
    taken = (values * jax.nn.one_hot(actions, values.shape[-1])).sum(-1)
    return 0.5 * jnp.mean((taken - targets) ** 2)


def make_pqn(env: gridcade.jax.Env, updates: int) -> tuple[Any, Any]:
    """Two functions of one seed's state: its start from a key, and an update."""
    rate = optax.linear_schedule(LEARNING_RATE, 0, updates * EPOCHS * MINIBATCHES)
    optimiser = optax.chain(optax.clip_by_global_norm(10), optax.adam(rate))
    epsilon = optax.linear_schedule(1, FINAL_EPSILON, max(1, int(EXPLORING_SHARE * updates)))

    def act(weights: Weights, games: Any, chance: Any) -> tuple[Any, Any]:
        (obs, states), (keys, explores, drawn) = games, chance
        values = action_values(weights, obs)
        actions = jnp.where(explores, drawn, values.argmax(1))
        *games, rewards, terminated, truncated, _ = jax.vmap(env.step)(keys, states, actions)
        return tuple(games), (obs, actions, values.max(1), rewards, terminated | truncated)

    def look_back(later: Any, step: Any) -> tuple[Any, Array]:
        (target, next_value), (value, reward, ended) = later, step
        target = reward + DISCOUNT * ~ended * (next_value + TRACE_DECAY * (target - next_value))
        return (target, value), target

    def descend(learner: Any, samples: Any) -> tuple[Any, Array]:
        weights, moments = learner
        value, gradient = jax.value_and_grad(loss)(weights, *samples)
        change, moments = optimiser.update(gradient, moments)
        return (optax.apply_updates(weights, change), moments), value

    def update(state: Any) -> tuple[Any, Array]:
        learner, games, key, count = state
        keys, shape = random.split(key, 5), (ROLLOUT_STEPS, NUM_ENVS)
        chance = (
            random.split(keys[0], shape),
            random.uniform(keys[1], shape) < epsilon(count),
            random.randint(keys[2], shape, 0, env.num_actions),
        )
        games, (obs, actions, *steps) = lax.scan(partial(act, learner[0]), games, chance)
        last = action_values(learner[0], games[0]).max(1)
        _, targets = lax.scan(look_back, (last, last), steps, reverse=True)
        orders = [random.permutation(key, actions.size) for key in random.split(keys[3], EPOCHS)]
        order = jnp.stack(orders).reshape(EPOCHS * MINIBATCHES, -1)
        minibatches = [lax.collapse(column, 0, 2)[order] for column in (obs, actions, targets)]
        learner, losses = lax.scan(descend, learner, minibatches)
        return (learner, games, keys[4], count + 1), losses.mean()

    def start(key: Array) -> Any:
        weights_key, reset_key, key = random.split(key, 3)
        weights = new_weights(weights_key, env.obs_shape, env.num_actions)
        games = jax.vmap(env.reset)(random.split(reset_key, NUM_ENVS))
        return (weights, optimiser.init(weights)), games, key, jnp.zeros((), int)

    return start, update


@jax.jit
def best_actions(weights: Weights, seed: int, obs: Array) -> Array:
    return action_values(jax.tree.map(lambda stack: stack[seed], weights), obs).argmax(-1)


def main(
    game: str = "minatar_breakout", folder: str = "runs/jax", steps: int = 5_000_000, seeds: int = 3
) -> None:
    about = {"label": "JAX PQN", "steps": steps, "settings": {"learning_rate": LEARNING_RATE}}
    with ExitStack() as stack:
        runs = [
            stack.enter_context(Run(f"{folder}/{game}-{seed}", game, seed=seed, **about))
            for seed in range(seeds)
        ]
        options, *_ = [run.env_options(channels_last=True) for run in runs]
        env, _ = gridcade.jax.make(game, **options)

        starts = range(0, steps, NUM_ENVS * ROLLOUT_STEPS)
        start, update = (jax.jit(jax.vmap(part)) for part in make_pqn(env, len(starts)))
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
