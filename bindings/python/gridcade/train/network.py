"""The policy and value networks in PyTorch, for sparse observations and for packed ones."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from gridcade import _native
from gridcade._env.packing import unpack
from gridcade.aliases import Array
from gridcade.nn.operation import Operation
from gridcade.nn.reading import Form, Reading
from gridcade.policies.packed import one_torch_thread as one_torch_thread


class _SumRows(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, bits: Tensor, weight: Tensor, threads: int) -> Tensor:
        ctx.save_for_backward(bits)
        ctx.weight_shape, ctx.threads = weight.shape, threads
        sums = weight.new_empty(len(bits), weight.shape[0] * weight.shape[2])
        _native.sum_rows(bits.numpy(), weight.detach().numpy(), sums.numpy(), threads)
        return sums

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, sums: Tensor) -> tuple[None, Tensor, None]:
        (bits,) = ctx.saved_tensors
        weight = sums.new_zeros(ctx.weight_shape)
        _native.add_to_rows(bits.numpy(), sums.numpy(), weight.numpy(), ctx.threads)
        return None, weight, None


class BitLinear(nn.Module):
    """A linear layer from packed observations, ``(..., *obs_shape)``, to ``(..., width)``.

    On a CPU it adds up one row of weights for each set bit, so its cost follows what is on the
    field, not the field's size. It has up to ``num_threads`` threads of its own, by default one
    for each CPU that the process may use, so it is fastest after ``torch.set_num_threads(1)``.
    On other devices, and with weights that are not float32, it unpacks and multiplies.
    """

    def __init__(
        self,
        obs_shape: Sequence[int],
        width: int,
        typical_bits: int = 128,
        *,
        num_threads: int | None = None,
    ) -> None:
        super().__init__()
        slabs, rest = divmod(width, _native.SLAB_WIDTH)
        if rest or slabs < 1:
            raise ValueError(
                f"width is {width}; it must be a positive multiple of {_native.SLAB_WIDTH}"
            )
        if not len(obs_shape) or min(obs_shape) < 1:
            raise ValueError(f"obs_shape is {obs_shape}; it must be one packed observation's shape")
        if typical_bits <= 0:
            raise ValueError(f"typical_bits is {typical_bits}; it must be positive")
        self.obs_shape = tuple(map(int, obs_shape))
        self.num_threads = None if num_threads is None else _native.layer_threads(num_threads)
        shape = slabs, 8 * math.prod(obs_shape), _native.SLAB_WIDTH
        self.weight = nn.Parameter(torch.randn(shape) / math.sqrt(typical_bits))
        self.bias = nn.Parameter(torch.zeros(width))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Release 0.1's pickles of a whole layer hold only its weights."""
        flat = (state["_parameters"]["weight"].shape[1] // 8,)
        super().__setstate__({"obs_shape": flat, "num_threads": None, **state})  # type: ignore[no-untyped-call]

    def forward(self, obs: Tensor) -> Tensor:
        if self.weight.device.type != "cpu" or self.weight.dtype != torch.float32:
            return self.dense(obs)
        bits, shape = self._rows_of(obs)
        threads = _native.layer_threads(self.num_threads)
        sums: Tensor = _SumRows.apply(bits, self.weight, threads)  # type: ignore[no-untyped-call]
        return sums.view(shape) + self.bias

    def dense(self, obs: Tensor) -> Tensor:
        """Computes what `forward` does, by a matrix product."""
        bits, shape = self._rows_of(obs)
        planes = unpack(bits, self.weight.shape[1]).to(self.weight.dtype)
        return torch.einsum("nb,sbw->nsw", planes, self.weight).reshape(shape) + self.bias

    def _rows_of(self, obs: Tensor) -> tuple[Tensor, tuple[int, ...]]:
        """A row of bytes for each observation, and the shape of the result."""
        if not isinstance(obs, Tensor):
            raise TypeError(f"obs is of type {type(obs).__name__}; it must be a tensor")
        if obs.dtype != torch.uint8:
            raise TypeError(f"obs has dtype {obs.dtype}; it must be uint8, as obs='packed' gives")
        if obs.device != self.weight.device:
            raise ValueError(f"obs is on {obs.device}, but the layer is on {self.weight.device}")
        row = self.weight.shape[1] // 8
        if obs.shape[-len(self.obs_shape) :] == self.obs_shape:
            return obs.reshape(-1, row), (*obs.shape[: -len(self.obs_shape)], len(self.bias))
        # Either side may be flat. A layer that knows its shape refuses any other of that size.
        if 1 in (len(self.obs_shape), obs.ndim - 1) and math.prod(obs.shape[1:]) == row:
            return obs.reshape(-1, row), (len(obs), len(self.bias))
        raise ValueError(
            f"obs has shape {tuple(obs.shape)}; it must end in {self.obs_shape}, the shape of the "
            "packed observations that this layer was made for"
        )


class SparseNetwork(nn.Module):
    """The native learner's network: a row for each feature, summed, and two dense layers."""

    def __init__(self, num_features: int, num_actions: int, width: int, hidden_width: int) -> None:
        super().__init__()
        self.rows = nn.EmbeddingBag(num_features, width, mode="sum", padding_idx=0)
        self.bias = nn.Parameter(torch.zeros(width))
        self.hidden = nn.Linear(width, hidden_width)
        self.head = nn.Linear(hidden_width, num_actions + 1)
        # The first policy is close to uniform.
        deviations = 0.01, math.sqrt(2 / width), 0.01 / math.sqrt(hidden_width)
        weights = self.rows.weight, self.hidden.weight, self.head.weight
        for weight, deviation in zip(weights, deviations, strict=True):
            nn.init.uniform_(weight, -math.sqrt(3) * deviation, math.sqrt(3) * deviation)
        for zero in (self.rows.weight[0], self.hidden.bias, self.head.bias):
            nn.init.zeros_(zero)

    def forward(self, obs: Tensor) -> tuple[Tensor, Tensor]:
        """The actions' logits, and the value. To compute something else, call only PyTorch."""
        sizes = *self.rows.weight.shape, *self.head.weight.shape, obs.shape[-1]
        out = _sparse_operation(*sizes)(self, obs, self._in_pytorch)
        return out[:, :-1], out[:, -1]

    def _in_pytorch(self, obs: Tensor) -> Tensor:
        """Does what the native operation does, where that can't run."""
        out: Tensor = self.head(self.hidden((self.rows(obs) + self.bias).relu()).relu())
        return out


@functools.cache
def _sparse_operation(
    features: int, width: int, outputs: int, hidden: int, length: int
) -> Operation:
    return Operation(Reading(Form.SPARSE, (length,), (), features), (width, hidden), outputs)


class Network(nn.Module):
    """The network for packed observations: a `BitLinear` and two dense layers."""

    def __init__(
        self,
        obs_shape: Sequence[int],
        num_actions: int,
        width: int,
        hidden_width: int | None = None,
        *,
        num_threads: int | None = None,
    ) -> None:
        super().__init__()
        hidden = nn.Linear(width, hidden_width or width)
        head = nn.Linear(hidden.out_features, num_actions + 1)
        nn.init.orthogonal_(hidden.weight, math.sqrt(2))
        nn.init.orthogonal_(head.weight, 0.01)  # The first policy is close to uniform.
        for layer in (hidden, head):
            nn.init.zeros_(layer.bias)
        self.layers = nn.Sequential(
            BitLinear(obs_shape, width, num_threads=num_threads),
            nn.ReLU(inplace=True),
            hidden,
            nn.ReLU(inplace=True),
            head,
        )

    def forward(self, obs: Tensor) -> tuple[Tensor, Tensor]:
        """The actions' logits, and the value."""
        out = self.layers(obs)
        return out[..., :-1], out[..., -1]


class GreedyPolicy:
    """Takes the action that a network finds likeliest."""

    def __init__(self, network: nn.Module) -> None:
        self.network = network

    def __call__(self, obs: Array, episode_start: Array | None = None) -> Array:
        return np.asarray(self.outputs(obs)[:, :-1].argmax(1))

    def outputs(self, obs: Array) -> Array:
        """A row for each observation: the actions' logits, and then the value."""
        device, was_training = next(self.network.parameters()).device, self.network.training
        with torch.no_grad(), one_torch_thread():
            answers = self.network.eval()(torch.from_numpy(obs).to(device))
        self.network.train(was_training)
        return np.column_stack([answer.cpu().numpy() for answer in answers])


def check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0]
        raise ValueError(f"PyTorch can't use the device {device!r}: {cause}") from None
