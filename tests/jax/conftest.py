import dataclasses

import pytest

import gridcade.jax


@pytest.fixture(params=["handler", "callback"])
def make(request):
    """`gridcade.jax.make`, and the same as on a device that has no handler."""

    def make(game, **options):
        env, params = gridcade.jax.make(game, **options)
        if request.param == "callback":
            env._call = dataclasses.replace(env._call, platforms=())
        return env, params

    return make
