"""A convolution over bits and the product after it, as one foreign call with its gradient."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.backend import backends
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from gridcade import _native

_TARGET = "gridcade_conv_dense"
jax.ffi.register_ffi_target(_TARGET, _native.XLA_CONV_DENSE, "cpu")
_VARIANCE_FLOOR = 1e-6  # Flax's LayerNorm adds this.


def conv_dense(
    obs: Any,
    conv_kernel: Any,
    conv_bias: Any,
    dense_kernel: Any,
    norm: tuple[Any, Any] | None = None,
) -> jax.Array:
    """Flax's ``Conv(padding="VALID")``, ``LayerNorm``, ``relu``, flattening and a product.

    ``obs`` is (..., height, width, channels), and holds only 0 and 1. ``conv_kernel`` is (size,
    size, channels, filters), and ``dense_kernel`` is (places * filters, units). ``norm`` is the
    normalisation's scale and shift, or None to leave it out. The result is (..., units), without a
    bias. It has first derivatives in reverse mode, for all but ``obs``.
    """
    obs, weights = jnp.asarray(obs), [conv_kernel, conv_bias, *(norm or ()), dense_kernel]
    weights = list(map(jnp.asarray, weights))
    _check_shapes(obs.shape, [one.shape for one in weights])
    planes = obs.reshape(-1, *obs.shape[-3:])
    has_mesh = any(not jax.typeof(one).sharding.mesh.empty for one in (obs, *weights))
    if has_mesh or any(one.dtype != np.float32 for one in weights):
        outputs = _plain(planes, *weights)
    elif backends().keys() <= {"cpu"}:
        outputs = _natively(planes, *weights)
    else:
        outputs = jax.lax.platform_dependent(planes, *weights, cpu=_natively, default=_plain)
    return outputs.reshape(*obs.shape[:-3], outputs.shape[-1])


def _check_shapes(obs: tuple[int, ...], weights: list[tuple[int, ...]]) -> None:
    kernel, *by_filter, dense = weights
    if len(obs) < 3 or len(kernel) != 4 or kernel[1:3] != (kernel[0], obs[-1]):
        raise ValueError(
            f"obs has shape {obs} and conv_kernel {kernel}; they must be (..., height, width, "
            "channels) and (size, size, channels, filters)"
        )
    if len(by_filter) not in (1, 3) or any(shape != kernel[3:] for shape in by_filter):
        raise ValueError(f"conv_bias, and both arrays of norm, must have shape {kernel[3:]}")
    down, across = (max(side - kernel[0] + 1, 0) for side in obs[-3:-1])
    if len(dense) != 2 or dense[0] != down * across * kernel[3]:
        raise ValueError(
            f"dense_kernel has shape {dense}; it must have {down * across * kernel[3]} rows, for "
            f"{down} x {across} places. For padding='SAME', pad obs with jnp.pad"
        )


def _plain(obs: jax.Array, kernel: jax.Array, bias: jax.Array, *rest: jax.Array) -> jax.Array:
    *norm, dense = rest
    planes, axes = jax.lax.stop_gradient(obs.astype(kernel.dtype)), ("NHWC", "HWIO", "NHWC")
    values = jax.lax.conv_general_dilated(planes, kernel, (1, 1), "VALID", None, None, axes) + bias
    if norm:
        values = jax.nn.standardize(values, epsilon=_VARIANCE_FLOOR) * norm[0] + norm[1]
    return jax.nn.relu(values).reshape(len(obs), len(dense)) @ dense


def _natively(obs: jax.Array, *weights: jax.Array) -> jax.Array:
    obs = obs if obs.dtype in (np.uint8, np.bool_) else obs.astype(np.float32)
    bias = jnp.zeros(weights[-1].shape[-1], np.float32)  # The native layer has one.
    outputs: jax.Array = _PRIMITIVE.bind(jax.lax.stop_gradient(obs), *weights, bias)
    return outputs


def _call(results: Any, *inputs: jax.Array) -> Any:
    call: Any = jax.ffi.ffi_call(_TARGET, results, vmap_method="broadcast_all")
    return call(*inputs)


def _outputs_of(obs: Any, *weights: Any) -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct((*obs.shape[:-3], weights[-1].shape[-1]), np.float32)


@jax.custom_vjp
def _differentiable(*inputs: jax.Array) -> Any:
    return _call(_outputs_of(*inputs), *inputs)


def _forward(*inputs: jax.Array) -> tuple[jax.Array, Any]:
    tickets = jax.ShapeDtypeStruct((*inputs[0].shape[:-4], 2), np.uint32)
    outputs, tickets = _call([_outputs_of(*inputs), tickets], *inputs)
    return outputs, (inputs, tickets)


def _backward(kept: Any, gradient: jax.Array) -> tuple[jax.Array | None, ...]:
    inputs, tickets = kept
    results = [jax.ShapeDtypeStruct(one.shape, one.dtype) for one in inputs[1:]]
    return None, *_call(results, *inputs, gradient, tickets)


_differentiable.defvjp(_forward, _backward)


def _with_axis(inputs: Any, axes: Any) -> tuple[jax.Array, int]:
    """An axis that only the observations have joins their batch."""
    size = next(one.shape[at] for one, at in zip(inputs, axes, strict=True) if at is not None)
    if any(at is not None for at in axes[1:]):
        pairs = zip(inputs, axes, strict=True)
        return _PRIMITIVE.bind(*(batching.bdim_at_front(one, at, size) for one, at in pairs)), 0
    obs = jnp.moveaxis(inputs[0], axes[0], -5)
    outputs = _PRIMITIVE.bind(jax.lax.collapse(obs, obs.ndim - 5, obs.ndim - 3), *inputs[1:])
    return outputs.reshape(*obs.shape[:-3], outputs.shape[-1]), obs.ndim - 5


# `custom_vjp` alone would give each sample under a `vmap` a gradient of its own, and then add them.
_PRIMITIVE = Primitive(_TARGET)
_PRIMITIVE.def_impl(jax.jit(_differentiable))
_PRIMITIVE.def_abstract_eval(
    lambda *inputs: jax.core.ShapedArray(_outputs_of(*inputs).shape, np.float32)
)
mlir.register_lowering(_PRIMITIVE, mlir.lower_fun(_differentiable, multiple_results=False))
batching.primitive_batchers[_PRIMITIVE] = _with_axis
ad.primitive_jvps[_PRIMITIVE] = lambda inputs, tangents: jax.jvp(
    lambda *weights: _differentiable(inputs[0], *weights),
    tuple(inputs[1:]),
    tuple(map(ad.instantiate_zeros, tangents[1:])),
)
