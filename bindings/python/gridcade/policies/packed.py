"""Plays the weights of `gridcade.train.Network`, which reads packed observations, in PyTorch."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch.nn import functional

from gridcade import _native
from gridcade.aliases import Array


class PackedPolicy:
    """Takes the action that the network finds likeliest."""

    def __init__(self, obs_shape: Sequence[int], weights: Mapping[str, Array]) -> None:
        self._obs_shape = tuple(obs_shape)
        hidden, width = weights["layers.2.weight"].shape
        outputs, slab = len(weights["layers.4.bias"]), _native.SLAB_WIDTH
        shapes = {
            "layers.0.weight": (width / slab, 8 * math.prod(obs_shape), slab),
            "layers.0.bias": (width,),
            "layers.2.weight": (hidden, width),
            "layers.2.bias": (hidden,),
            "layers.4.weight": (outputs, hidden),
            "layers.4.bias": (outputs,),
        }
        if {name: array.shape for name, array in weights.items()} != shapes:
            raise ValueError("the network does not fit the game's planes")
        self._weights = [torch.tensor(weights[name], dtype=torch.float32) for name in shapes]

    def __call__(self, obs: Array, episode_start: Array | None = None) -> Array:
        return np.asarray(self.outputs(obs)[:, :-1].argmax(1))

    def outputs(self, obs: Array) -> Array:
        """A row for each observation: the actions' logits, and then the value."""
        size = math.prod(self._obs_shape)
        if obs.dtype != np.uint8:
            raise TypeError(f"obs has dtype {obs.dtype}; it must be uint8, as obs='packed' gives")
        if obs.shape[1:] not in (self._obs_shape, (size,)):
            raise ValueError(
                f"obs has shape {obs.shape}; it must end in {self._obs_shape}, the shape of the "
                "packed observations that this policy was made for"
            )
        table, bias, *dense = self._weights
        out = torch.empty(len(obs), len(bias))
        threads = _native.layer_threads(None)
        _native.sum_rows(obs.reshape(-1, size), table.numpy(), out.numpy(), threads)
        with one_torch_thread():
            out = functional.linear((out + bias).relu(), *dense[:2])
            return np.asarray(functional.linear(out.relu(), *dense[2:]).numpy())


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """PyTorch's idle threads spin, taking the cores from the batch and the first layer.

    With one, its sums also come out the same on any number of cores.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
