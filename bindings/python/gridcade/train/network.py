"""The policy and value network, which reads packed observations."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from gridcade import _native
from gridcade.packing import unpack


class _SumRows(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, bits: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(bits)
        ctx.weight_shape = weight.shape
        sums = torch.empty(len(bits), weight.shape[0] * weight.shape[2])
        _native.sum_rows(bits.numpy(), weight.detach().numpy(), sums.numpy())
        return sums

    @staticmethod
    def backward(ctx: Any, sums: Tensor) -> tuple[None, Tensor]:
        (bits,) = ctx.saved_tensors
        weight = torch.zeros(ctx.weight_shape)
        _native.add_to_rows(bits.numpy(), sums.numpy(), weight.numpy())
        return None, weight


class BitLinear(nn.Module):
    """A linear layer over the bits of packed observations.

    On a CPU it adds up one row of weights for each set bit, so its cost follows what is on the
    field, not the field's size. It has threads of its own, so it is fastest after
    ``torch.set_num_threads(1)``. On other devices it unpacks and multiplies.
    """

    def __init__(self, obs_shape: Sequence[int], width: int, typical_bits: int = 128) -> None:
        super().__init__()
        slabs, rest = divmod(width, _native.SLAB_WIDTH)
        if rest or slabs < 1:
            raise ValueError(f"width is {width}; it must be a multiple of {_native.SLAB_WIDTH}")
        shape = slabs, 8 * math.prod(obs_shape), _native.SLAB_WIDTH
        self.weight = nn.Parameter(torch.randn(shape) / math.sqrt(typical_bits))
        self.bias = nn.Parameter(torch.zeros(width))

    def forward(self, obs: Tensor) -> Tensor:
        bits = obs.flatten(1)
        if bits.device.type != "cpu":
            return self.dense(bits)
        sums: Tensor = _SumRows.apply(bits, self.weight)  # type: ignore[no-untyped-call]
        return sums + self.bias

    def dense(self, obs: Tensor) -> Tensor:
        """The same result by a matrix product."""
        planes = unpack(obs.flatten(1), self.weight.shape[1]).float()
        return torch.einsum("nb,sbw->nsw", planes, self.weight).flatten(1) + self.bias


class Network(nn.Module):
    def __init__(self, obs_shape: Sequence[int], num_actions: int, width: int) -> None:
        super().__init__()
        hidden = nn.Linear(width, width)
        head = nn.Linear(width, num_actions + 1)
        nn.init.orthogonal_(hidden.weight, math.sqrt(2))
        nn.init.orthogonal_(head.weight, 0.01)  # The first policy is close to uniform.
        for layer in (hidden, head):
            nn.init.zeros_(layer.bias)
        self.layers = nn.Sequential(
            BitLinear(obs_shape, width), nn.ReLU(inplace=True), hidden, nn.ReLU(inplace=True), head
        )

    def forward(self, obs: Tensor) -> tuple[Tensor, Tensor]:
        """The actions' logits, and the value."""
        out = self.layers(obs)
        return out[:, :-1], out[:, -1]
