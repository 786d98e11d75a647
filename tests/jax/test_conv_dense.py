"""`conv_dense` equals Flax's layers, with its gradient, under JAX's transformations."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from gridcade.jax import conv_dense, convolution


def problem(seed=0, norm=True, obs=(3, 20, 10, 10, 4), size=3, filters=16, units=128):
    rng = np.random.default_rng(seed)
    places = (obs[-3] - size + 1) * (obs[-2] - size + 1)
    shapes = [(size, size, obs[-1], filters), (filters,), (places * filters, units)]
    shapes += [(filters,)] * (2 * norm)
    weights = [jnp.array(0.2 * rng.normal(size=shape), np.float32) for shape in shapes]
    return jnp.array(rng.random(obs) < 0.1), weights


def ours(obs, weights):
    return conv_dense(obs, *weights[:3], tuple(weights[3:]) or None)


def in_flax(obs, weights):
    kernel, bias, dense, *norm = weights
    conv = nn.Conv(len(bias), kernel.shape[:2], padding="VALID")
    values = conv.apply({"params": {"kernel": kernel, "bias": bias}}, obs.astype(np.float32))
    if norm:
        values = nn.LayerNorm().apply({"params": {"scale": norm[0], "bias": norm[1]}}, values)
    return nn.relu(values).reshape(*obs.shape[:-3], -1) @ dense


def loss_of(layer):
    return lambda obs, weights: jnp.sin(layer(obs, weights)).sum()


def assert_agree(use, *arguments):
    results = [jax.tree.leaves(use(layer)(*arguments)) for layer in (ours, in_flax)]
    for one, other in zip(*results, strict=True):
        assert one.shape == other.shape and abs(one - other).max() <= 2e-4 * abs(other).max()


def gradient_of(layer):
    return jax.value_and_grad(loss_of(layer), 1)


@pytest.mark.parametrize(
    "sizes",
    [
        {},
        {"norm": False, "obs": (10, 10, 7)},
        {"obs": (600, 6, 9, 14), "size": 2, "filters": 5, "units": 20},
    ],
)
def test_outputs_and_gradients_equal_those_of_flax(sizes):
    obs, weights = problem(**sizes)
    assert_agree(lambda layer: layer, obs.astype(np.int32), weights)
    assert_agree(lambda layer: jax.jit(gradient_of(layer)), obs.astype(np.float32), weights)


@pytest.mark.parametrize("axes", [(0, 0), (None, 0), (1, None)])
def test_a_vmap_works_inside_and_outside_a_gradient(axes):
    obs, weights = problem()
    if axes[1] == 0:
        weights = [jnp.stack([one, -one, 2 * one]) for one in weights]
    assert_agree(lambda layer: jax.jit(jax.vmap(gradient_of(layer), axes)), obs, weights)
    assert_agree(lambda layer: gradient_of(jax.vmap(jax.jit(layer), axes)), obs, weights)


def test_a_vmap_over_samples_makes_one_gradient_and_not_one_for_each():
    obs, weights = problem(obs=(77, 10, 10, 4))
    program = str(jax.make_jaxpr(gradient_of(jax.vmap(ours, (0, None))))(obs, weights))
    assert "f32[1024,128]" in program and "f32[77,1024,128]" not in program


def test_a_long_scan_can_be_differentiated():
    obs, weights = problem(obs=(200, 2, 5, 5, 3), units=16)  # Its first passes must be done again.

    def scanned(layer):
        return gradient_of(lambda obs, weights: jax.lax.map(lambda one: layer(one, weights), obs))

    assert_agree(scanned, obs, weights)


def test_other_devices_meshes_and_number_types_take_ordinary_jax(monkeypatch):
    obs, weights = problem()
    assert ours(obs, [one.astype(jnp.bfloat16) for one in weights]).dtype == jnp.bfloat16
    mesh, spec = jax.make_mesh((1,), ("x",)), jax.P()
    with jax.set_mesh(mesh):
        sharded = jax.shard_map(gradient_of(ours), mesh=mesh, in_specs=spec, out_specs=spec)
        np.testing.assert_allclose(sharded(obs, weights)[0], loss_of(in_flax)(obs, weights), 1e-3)

    monkeypatch.setattr(convolution, "backends", lambda: {"cpu": None, "cuda": None})
    assert_agree(lambda layer: jax.jit(gradient_of(layer)), obs, weights)
    traced = jax.jit(gradient_of(ours)).trace(obs, weights)
    for platform, is_native in (("cpu", True), ("cuda", False)):
        text = traced.lower(lowering_platforms=(platform,)).as_text()
        assert ("gridcade_conv_dense" in text) == is_native


def test_wrong_input_is_refused_with_its_cause():
    obs, weights = problem()
    with pytest.raises(Exception, match="holds 0.00392.*don't scale"):
        jax.jit(ours)(obs / 255, weights).block_until_ready()
    with pytest.raises(ValueError, match=r"they must be \(..., height, width, channels\)"):
        ours(jnp.moveaxis(obs, -1, -3), weights)
    with pytest.raises(ValueError, match="it must have 1600 rows, for 10 x 10 places"):
        ours(jnp.pad(obs, [(0, 0), (0, 0), (1, 1), (1, 1), (0, 0)]), weights)
    with pytest.raises(ValueError, match="both arrays of norm"):
        ours(obs, weights[:4])
