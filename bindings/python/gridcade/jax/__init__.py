"""The games as pure functions for JAX, with gymnax's interface. docs/jax.md is the manual."""

from gridcade.extras import require

require("jax", "jax")
require("gymnax", "jax")

from gridcade.jax.env import Env, State, make  # noqa: E402
from gridcade.jax.params import Params  # noqa: E402

__all__ = ["Env", "Params", "State", "make"]
