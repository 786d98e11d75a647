"""Convolutional extractors for Stable-Baselines3. `gridcade.sb3` exports them.

Saved models name this module, so it can't move.
"""

import warnings
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

from gridcade import _native
from gridcade.catalogue.registry import make
from gridcade.nn import Network
from gridcade.nn.reading import Reading

_SMALLEST_RGB_SIDE = 64


class FastCNN(BaseFeaturesExtractor):
    """A `gridcade.nn.Network` with no head, for planes of any size, stacked or not.

    Pass it in ``policy_kwargs``, as ``features_extractor_class``. Unless ``channels_last`` is
    given, the shape says which end holds the planes. The other keywords are the network's.
    """

    def __init__(
        self,
        observation_space: gym.spaces.Box,
        features_dim: int = 128,
        channels_last: bool | None = None,
        **sizes: Any,
    ) -> None:
        super().__init__(observation_space, features_dim)
        is_last = _is_channels_last(observation_space, channels_last)
        reading = Reading.of_planes(observation_space.shape, is_last)
        self.network = Network(reading, None, (features_dim,), **sizes)

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        features: torch.Tensor = self.network(observations)
        return features


class SmallCNN(BaseFeaturesExtractor):
    """Two 3 x 3 convolutions and a linear layer, in ordinary PyTorch. Use it as `FastCNN`."""

    def __init__(
        self,
        observation_space: gym.spaces.Box,
        features_dim: int = 128,
        channels_last: bool | None = None,
    ) -> None:
        super().__init__(observation_space, features_dim)
        shape = observation_space.shape
        self.channels_last = _is_channels_last(observation_space, channels_last)
        if self.channels_last:
            shape = shape[2], *shape[:2]
        convolutions = nn.Sequential(
            nn.Conv2d(shape[0], 16, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(16, 32, 3, stride=2, padding=1),
            nn.ReLU(),
            nn.Flatten(),
        )
        with torch.no_grad():
            width = convolutions(torch.zeros(1, *shape)).shape[1]
        self.layers = nn.Sequential(*convolutions, nn.Linear(width, features_dim), nn.ReLU())

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        planes = observations.movedim(-1, -3) if self.channels_last else observations
        features: torch.Tensor = self.layers(planes)
        return features


def _is_channels_last(space: gym.spaces.Box, given: bool | None) -> bool:
    """The library's wrappers make new spaces, so only a shape and a dtype reach an extractor."""
    if len(space.shape) != 3:
        raise ValueError(f"observations have shape {space.shape}; the extractor needs three axes")
    if given is not None:
        return given
    a, b, c = space.shape
    first, last = _fit(a, (b, c)), _fit(c, (a, b))
    if first != last:
        return last > first
    # By default, `gridcade.sb3` gives float32 planes last, and `gridcade.make` uint8 planes first.
    channels_last = bool(space.dtype == np.float32)
    warnings.warn(
        f"the shape {space.shape} doesn't say which end holds the planes, so the extractor takes "
        f"channels_last={channels_last}; give it in features_extractor_kwargs",
        stacklevel=3,
    )
    return channels_last


def _fit(planes: int, size: tuple[int, int]) -> int:
    """2 if stacked frames of a built-in field have this shape, 1 if others can, and else 0."""
    if min(size) >= _SMALLEST_RGB_SIDE:
        return 2 * (planes % 3 == 0)
    is_view = size[0] == size[1] and size[0] % 2 == 1
    fits = [0]
    for env in map(make, _native.games()):
        if planes % len(env.channels) == 0:
            is_maze = "exit_up" in env.channels  # A level file gives a maze any size.
            is_built_in = env.observation_space.shape == (len(env.channels), *size)
            fits.append(2 if is_built_in else int(is_view or is_maze))
    return max(fits)
