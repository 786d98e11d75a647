"""Times examples/jax_pqn.py with each way to write its convolution, for docs/network.md.

Run it on one core, as with ``taskset -c 0``, on an idle machine.
"""

import runpy
import statistics
import time
from pathlib import Path
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from timing import print_table

import gridcade.jax

EXAMPLE = Path(__file__).parents[1] / "examples/jax_pqn.py"


def after_convolution(sums: jax.Array, dense: jax.Array, norm: Any) -> jax.Array:
    values = nn.LayerNorm().apply({"params": {"scale": norm[0], "bias": norm[1]}}, sums)
    return nn.relu(values).reshape(len(sums), -1) @ dense


def with_flax(obs: Any, kernel: Any, bias: Any, dense: Any, norm: Any) -> jax.Array:
    conv = nn.Conv(len(bias), (3, 3), padding="VALID")
    sums = conv.apply({"params": {"kernel": kernel, "bias": bias}}, obs.astype(float))
    return after_convolution(sums, dense, norm)


def with_patches(obs: Any, kernel: Any, bias: Any, dense: Any, norm: Any) -> jax.Array:
    parts = [obs[:, y : y + 8, x : x + 8].astype(float) for y in range(3) for x in range(3)]
    sums = jnp.concatenate(parts, -1) @ kernel.reshape(-1, len(bias)) + bias
    return after_convolution(sums, dense, norm)


def speed_of(layer: Any, game: str, updates: int) -> float:
    """Samples a second with the environment, after compiling."""
    example = runpy.run_path(str(EXAMPLE))["make_pqn"].__globals__
    example["conv_dense"] = layer
    start, update = example["make_pqn"](gridcade.jax.make(game)[0], updates + 1)
    update = jax.jit(update)
    state = jax.block_until_ready(update(start(jax.random.key(0)))[0])
    began = time.perf_counter()
    for _ in range(updates):
        state = jax.block_until_ready(update(state)[0])
    return updates * example["NUM_ENVS"] * example["ROLLOUT_STEPS"] / (time.perf_counter() - began)


def main() -> None:
    games = gridcade.games("minatar")
    ways = {
        "nn.Conv": (with_flax, 1),
        "a product of patches": (with_patches, 6),
        "conv_dense": (gridcade.jax.conv_dense, 40),
    }
    by_game = [[speed_of(layer, game, count) for layer, count in ways.values()] for game in games]
    rows = []
    for at, name in enumerate(ways):
        gain = statistics.geometric_mean(speeds[-1] / speeds[at] for speeds in by_game)
        rows.append([name, *(f"{speeds[at]:,.0f}" for speeds in by_game), f"{gain:.1f}"])
    print_table("PQN in JAX", ["samples a second", *games, "our gain"], rows)


if __name__ == "__main__":
    main()
