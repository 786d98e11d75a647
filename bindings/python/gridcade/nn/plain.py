"""A network's copy in ordinary PyTorch layers."""

import copy
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from gridcade.nn.operation import IS_TABLE, Convolution, Places
from gridcade.nn.reading import Reading


class Plain(nn.Module):
    """Takes the observations that its `Network` takes. Change `layers` as you like."""

    def __init__(self, reading: Reading, layers: Iterable[nn.Module]) -> None:
        super().__init__()
        self._reading = reading
        #: The first one gets a batch of float planes with the channels first, or of features.
        self.layers = nn.Sequential(*layers)

    def forward(self, obs: Tensor) -> Tensor:
        obs = self._reading.checked(obs)
        outputs: Tensor = self.layers(self._reading.as_input(obs, next(self.parameters()).dtype))
        return outputs.reshape(*self._reading.batch_shape(obs), *outputs.shape[1:])


class ChannelsLast(nn.Module):
    def forward(self, planes: Tensor) -> Tensor:
        return planes.permute(0, 2, 3, 1)


class Bias(nn.Module):
    def __init__(self, bias: Tensor) -> None:
        super().__init__()
        self.bias = _copy_of(bias, bias)

    def forward(self, sums: Tensor) -> Tensor:
        return sums + self.bias


def plain_layers(layer: nn.Module, bias: Tensor) -> list[nn.Module]:
    """Copies one layer of a `Network`. ``bias`` is that of its first sums."""
    if isinstance(layer, Convolution):
        size, _, channels, filters = layer.weight.shape
        conv = nn.Conv2d(channels, filters, size, layer.stride, device="meta")
        conv.weight = _copy_of(layer.weight.permute(3, 2, 0, 1), layer.weight)
        conv.bias = _copy_of(layer.bias, layer.bias)
        return [conv, ChannelsLast()]
    if isinstance(layer, Places):
        weight = layer.weight.flatten(0, 2)
        linear = nn.Linear(weight.shape[0], weight.shape[1], device="meta")
        linear.weight, linear.bias = _copy_of(weight.T, layer.weight), _copy_of(bias, bias)
        return [nn.Flatten(), linear]
    copied = copy.deepcopy(layer)
    if isinstance(copied, nn.EmbeddingBag):
        setattr(copied.weight, IS_TABLE, True)
        return [copied, Bias(bias)]
    return [copied]


def _copy_of(values: Tensor, source: Tensor) -> nn.Parameter:
    copied = values.detach().clone(memory_format=torch.contiguous_format)
    return nn.Parameter(copied, source.requires_grad)
