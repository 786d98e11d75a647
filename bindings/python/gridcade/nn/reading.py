"""What a network reads: the form of its observations, and the checks of a batch."""

import dataclasses
import enum
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gridcade._env.packing import unpack

_BYTES = (torch.uint8, torch.bool)


class Form(enum.IntEnum):
    """The first three are the native ``PlanesLayout``."""

    CHANNELS_FIRST = 0
    CHANNELS_LAST = 1
    PACKED = 2
    SPARSE = 3


@dataclasses.dataclass(frozen=True)
class Reading:
    form: Form
    #: The shape of one observation.
    shape: tuple[int, ...]
    #: The channels, height and width. It is empty for sparse observations.
    planes: tuple[int, ...] = ()
    num_features: int = 0

    @classmethod
    def of_planes(cls, shape: tuple[int, ...], channels_last: bool) -> "Reading":
        if channels_last:
            return cls(Form.CHANNELS_LAST, shape, (shape[2], *shape[:2]))
        return cls(Form.CHANNELS_FIRST, shape, (math.prod(shape[:-2]), *shape[-2:]))

    @classmethod
    def of(
        cls, options: dict[str, str], obs_shape: Sequence[int], width: int, num_features: int
    ) -> "Reading":
        shape = tuple(obs_shape)
        match options.get("obs", "planes"):
            case "planes":
                return cls.of_planes(shape, "channels_last" in options)
            case "packed":
                return cls(Form.PACKED, shape, (*shape[:2], width))
            case "sparse":
                return cls(Form.SPARSE, shape, (), num_features)
        raise ValueError(f"obs is {options['obs']!r}; a Network reads planes, packed or sparse")

    def checked(self, obs: Any) -> Tensor:
        """A tensor of a type that native code reads. Its values are checked as they are read."""
        if not isinstance(obs, Tensor):
            if not isinstance(obs, np.ndarray):
                raise TypeError(f"obs is a {type(obs).__name__}; it must be a tensor or an array")
            obs = torch.from_numpy(obs if obs.flags.carray else obs.copy())
        tensor: Tensor = obs
        if tensor.shape[-len(self.shape) :] != self.shape:
            raise ValueError(
                f"obs has shape {tuple(tensor.shape)}; it must end in {self.shape}, the shape of "
                "the observations that the network was made for"
            )
        dtype = tensor.dtype
        if self.form is Form.SPARSE:
            if dtype is torch.int64:  # A number that is too large must stay wrong.
                return tensor.clamp(-1, 2**31 - 1).int()
            if dtype is not torch.int32:
                raise TypeError(f"obs has dtype {dtype}; sparse observations are int32")
        elif self.form is Form.PACKED:
            if dtype is not torch.uint8:
                raise TypeError(f"obs has dtype {dtype}; packed observations are uint8")
        elif dtype not in _BYTES and dtype is not torch.float32:
            return tensor.float()
        return tensor

    def as_input(self, obs: Tensor, dtype: torch.dtype) -> Tensor:
        """One batch axis of what PyTorch's layers read: features, or channels-first planes."""
        obs = obs.reshape(-1, *self.shape)
        if self.form is Form.SPARSE:
            return obs
        if self.form is Form.CHANNELS_LAST:
            return obs.to(dtype).permute(0, 3, 1, 2)
        planes = unpack(obs, self.planes[2]) if self.form is Form.PACKED else obs
        planes = planes.reshape(-1, *self.planes).permute(0, 2, 3, 1)
        return planes.to(dtype, memory_format=torch.contiguous_format).permute(0, 3, 1, 2)

    def batch_shape(self, obs: Tensor) -> torch.Size:
        return obs.shape[: -len(self.shape)]
