"""Stepping loops in JAX, for Gridcade and for its peers."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
from timing import Loop, random_actions

SCAN_STEPS = 128


@dataclass
class Pure:
    """``start(key)`` and ``advance(key, state, action)`` give an observation and a state."""

    start: Callable[..., Any]
    advance: Callable[..., Any]
    num_actions: int


def pgx_game(game: str) -> Pure:
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make(f"minatar-{game}")

    def start(key: Any) -> tuple[Any, Any]:
        state = env.init(key)
        return state.observation, state

    def advance(key: Any, state: Any, action: Any) -> tuple[Any, Any]:
        state = auto_reset(env.step, env.init)(state, action, key)
        return state.observation, state

    return Pure(start, advance, env.num_actions)


def gymnax_game(env: Any, params: Any) -> Pure:
    return Pure(
        lambda key: env.reset(key, params),
        lambda key, state, action: env.step(key, state, action, params)[:2],
        env.num_actions,
    )


def call_loop(game: Pure, num_envs: int) -> Loop:
    """One call from Python for each step."""

    @jax.jit
    def advance_all(key: Any, state: Any, actions: Any) -> tuple[Any, ...]:
        key, step_key = jax.random.split(key)
        return key, *jax.vmap(game.advance)(jax.random.split(step_key, num_envs), state, actions)

    key = jax.random.PRNGKey(0)
    carried = [key, *jax.jit(jax.vmap(game.start))(jax.random.split(key, num_envs))]
    draw = random_actions(game.num_actions, num_envs)
    actions = itertools.cycle([jax.numpy.asarray(draw(), "int32") for _ in range(257)])

    def step() -> None:
        carried[:] = advance_all(carried[0], carried[2], next(actions))
        carried[1].block_until_ready()

    return Loop(step, num_envs, carried[1].nbytes // num_envs)


def scan_loop(game: Pure, num_envs: int) -> Loop:
    """Many steps in one `lax.scan`, with keys and actions drawn ahead."""

    @jax.jit
    def scan(carry: Any, inputs: Any) -> Any:
        def step(carry: Any, given: Any) -> tuple[Any, None]:
            # Without the barrier, XLA could leave out every observation but the last.
            stepped = jax.vmap(game.advance)(given[0], carry[1], given[1])
            return jax.lax.optimization_barrier(stepped), None

        return jax.lax.scan(step, carry, inputs)[0]

    def inputs_for(seed: int) -> tuple[Any, Any]:
        key, shape = jax.random.PRNGKey(seed), (SCAN_STEPS, num_envs)
        return jax.random.split(key, shape), jax.random.randint(key, shape, 0, game.num_actions)

    inputs = itertools.cycle([inputs_for(seed) for seed in range(5)])
    carried = [jax.jit(jax.vmap(game.start))(next(inputs)[0][0])]

    def step() -> None:
        carried[0] = jax.block_until_ready(scan(carried[0], next(inputs)))

    for _ in range(3):  # Lets episodes drift out of step.
        step()
    return Loop(step, SCAN_STEPS * num_envs, carried[0][0].nbytes // num_envs)
