"""The games as pure functions for JAX, with gymnax's interface. docs/jax.md is the manual."""

from gridcade._support.extras import require

require("jax", "jax")
require("gymnax", "jax")

from gridcade.jax.convolution import conv_dense  # noqa: E402
from gridcade.jax.env import Env  # noqa: E402
from gridcade.jax.five_values import FiveValues  # noqa: E402
from gridcade.jax.params import Params  # noqa: E402
from gridcade.jax.registry import make, register_all  # noqa: E402
from gridcade.jax.results import State  # noqa: E402

__all__ = ["Env", "FiveValues", "Params", "State", "conv_dense", "make"]

register_all()
