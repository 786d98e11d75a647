import dataclasses

import jax
import pytest

# Importing gymnax starts the devices, so these come first.
jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_num_cpu_devices", 4)

import gridcade.jax  # noqa: E402


@pytest.fixture(autouse=True, scope="module")
def compile_quickly(request):
    """Only the programs that learn run long enough to gain from LLVM's optimiser."""
    jax.config.update("jax_disable_most_optimizations", request.path.stem != "test_learning")


@pytest.fixture(params=["handler", "callback"])
def make(request):
    """`gridcade.jax.make`, and the same as on a device that has no handler."""

    def make(game, **options):
        env, params = gridcade.jax.make(game, **options)
        if request.param == "callback":
            env._call = dataclasses.replace(env._call, platforms=())
        return env, params

    return make
