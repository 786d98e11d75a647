"""Steps a batch on an NVIDIA GPU, on PyTorch's current stream. docs/gpu.md is the manual."""

import itertools
from typing import Any

import torch
from torch import Tensor

from gridcade import _native
from gridcade.aliases import Info, Seeds
from gridcade.tensors import TensorBatch

# As in bindings/native/cuda.cc.
_OUTPUTS = ("obs", "reward", "terminated", "truncated", "final_obs")
_INFO_ROWS = ("score", "lives", "stage", "level_id")


def open_batch(native: _native.Environment, device: Any) -> TensorBatch:
    try:
        device = torch.device(device)
    except (RuntimeError, TypeError):
        raise ValueError(f"device is {device!r}; it must be cpu, cuda or cuda:N") from None
    if device.type not in ("cpu", "cuda"):
        raise ValueError(f"device is '{device}'; it must be cpu, cuda or cuda:N")
    if device.type == "cpu":
        return TensorBatch(native, device)
    if not hasattr(native, "use_gpu"):
        raise RuntimeError(
            "this build of Gridcade can't step on a GPU; in a checkout, with nvcc installed: "
            "pip install . -Ccmake.define.GRIDCADE_CUDA=ON"
        )
    if (device.index or 0) >= (count := torch.cuda.device_count()):
        raise ValueError(f"device is '{device}', but PyTorch finds {count} GPUs")
    return CudaBatch(native, torch.empty(0, device=device).device)


class CudaBatch(TensorBatch):
    """A reset with seeds or options runs on the CPU, and its states then move to the GPU."""

    def __init__(self, native: _native.Environment, device: torch.device) -> None:
        super().__init__(native, device)
        native.use_gpu(device.index)
        about = native.describe()
        self._all = torch.ones(self._count, dtype=torch.bool, device=device)
        self._games = len(about["game"].split("+"))
        common = about["options"].get("common") == "true"
        self._game = torch.arange(self._count, device=device) % self._games if common else None

    def reset(
        self, seeds: Seeds, made_up: bool, mask: Any, picks: dict[str, Any], /
    ) -> tuple[Tensor, Info]:
        mask_is_here = isinstance(mask, Tensor) and mask.is_cuda
        if seeds is not None or picks or not (mask is None or mask_is_here):
            return super().reset(seeds, made_up, mask, picks)
        if mask is not None:
            mask = mask.contiguous()
            self._require("reset_mask", mask, torch.bool, (self._count,))
        obs, info = self._new_obs(), _InfoTensors(self, zeroed=True)
        self._native.reset_on_gpu(_address(mask), _addresses([obs], info), self._stream())
        return obs, info.as_dict(None if mask is None else mask.clone(), with_events=True)

    def step_into(self, actions: Any, /, *outputs: Any) -> Info:
        obs, row = (self._obs_dtype, self._obs_shape), (self._count,)
        kinds = obs, (torch.float32, row), (torch.bool, row), (torch.bool, row), obs
        if self._same_step == (outputs[-1] is None):
            raise ValueError("same-step mode, and no other, needs final_obs, a tensor like obs")
        given = dict(zip(_OUTPUTS, outputs[: 4 + self._same_step], strict=False))
        for (name, tensor), kind in zip(given.items(), kinds, strict=False):
            self._require(name, tensor, *kind)
        in_memory = sorted(given, key=lambda name: given[name].data_ptr())
        for low, high in itertools.pairwise(in_memory):
            if given[low].data_ptr() + given[low].nbytes > given[high].data_ptr():
                raise ValueError(f"{low} and {high} share memory")
        info = self._step(actions, *outputs)
        torch.autograd.graph.increment_version(list(given.values()))
        return info

    def observe(self) -> Tensor:
        obs = self._new_obs()
        self._native.report_on_gpu(_addresses([obs]), self._stream())
        return obs

    def current_info(self) -> Info:
        info = _InfoTensors(self)
        self._native.report_on_gpu(_addresses([], info), self._stream())
        return info.as_dict()

    def _step(self, actions: Any, /, *outputs: Any) -> Info:
        actions = torch.as_tensor(actions, device=self.device).contiguous()
        if actions.is_floating_point() or actions.is_complex() or actions.dtype == torch.bool:
            raise TypeError(f"actions are {actions.dtype}; they must be integers")
        if actions.shape != (self._count,):
            raise ValueError(f"actions has shape {tuple(actions.shape)}, not ({self._count},)")
        info = _InfoTensors(self)
        final = _InfoTensors(self) if self._same_step else None
        self._native.step_on_gpu(
            actions,
            actions.data_ptr(),
            actions.element_size(),
            _addresses(outputs, info, final),
            self._stream(),
        )
        result = info.as_dict(with_events=True)
        if final is not None:
            ended = outputs[2] | outputs[3]
            result |= {"final_info": final.as_dict(ended), "_final_info": ended}
        return result

    def _stream(self) -> int:
        stream: int = torch.cuda.current_stream(self.device).cuda_stream
        return stream

    def _require(self, name: str, given: Any, dtype: torch.dtype, shape: tuple[int, ...]) -> None:
        if not (isinstance(given, Tensor) and given.device == self.device):
            raise TypeError(f"{name} must be a tensor on {self.device}")
        if given.dtype != dtype:
            raise TypeError(f"{name} is {given.dtype}; it must be {dtype}")
        if given.shape != shape:
            raise ValueError(f"{name} has shape {tuple(given.shape)}; it must be {shape}")
        if not given.is_contiguous() or given.requires_grad:
            raise ValueError(f"{name} must be contiguous, and need no gradient")


class _InfoTensors:
    """What the kernels write for ``info``."""

    def __init__(self, batch: CudaBatch, zeroed: bool = False) -> None:
        self._batch = batch
        has_level_id, self._options, self._events, options, events = batch._native.info_layout()
        self._rows = _INFO_ROWS if has_level_id else _INFO_ROWS[:-1]
        count = batch._count
        self.plain = batch._empty(torch.int64, len(_INFO_ROWS), count)
        self.started_with = batch._empty(torch.int32, count, options) if self._options else None
        self.events = batch._empty(torch.uint8, count, events) if self._events else None
        if zeroed and self.events is not None:
            self.events.zero_()

    def as_dict(self, present: Tensor | None = None, with_events: bool = False) -> Info:
        """As the CPU's: each key has a mask, and values are 0 where that is false."""
        mask = self._batch._all if present is None else present

        def masked(values: dict[str, Tensor]) -> Info:
            if present is not None:
                values = {key: value * present for key, value in values.items()}
            return values | {f"_{key}": mask for key in values}

        values = dict(zip(self._rows, self.plain.unbind(), strict=False))
        if self._batch._game is not None:
            values["game"] = self._batch._game.clone()
        if self.started_with is not None:
            values |= self._columns(self.started_with, self._options)
        info = masked(values)
        if with_events and self.events is not None:
            info |= {"events": masked(self._columns(self.events, self._events)), "_events": mask}
        return info

    def _columns(self, table: Tensor, by_game: dict[str, list[int]]) -> dict[str, Tensor]:
        games = self._batch._games
        if games == 1:
            columns = table.T.to(torch.int64, memory_format=torch.contiguous_format)
            return {key: columns[column] for key, (column,) in by_game.items()}
        rows = table.new_zeros((len(by_game), len(table)), dtype=torch.int64)
        for row, own in zip(rows, by_game.values(), strict=True):
            for game, column in enumerate(own):
                if column >= 0:
                    row[game::games] = table[game::games, column]
        return dict(zip(by_game, rows, strict=True))


def _address(tensor: Tensor | None) -> int:
    return 0 if tensor is None else tensor.data_ptr()


def _addresses(
    outputs: Any, info: _InfoTensors | None = None, final: _InfoTensors | None = None
) -> list[int]:
    tensors = [*outputs, *[None] * (len(_OUTPUTS) - len(outputs)), info.events if info else None]
    for each in (info, final):
        tensors += (each.plain, each.started_with) if each else (None, None)
    return [_address(tensor) for tensor in tensors]
