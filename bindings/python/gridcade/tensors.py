"""A batch that returns PyTorch tensors: what ``make_vec(..., device=...)`` steps through."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gridcade import _native
from gridcade.aliases import Info, Seeds

Step = tuple[Tensor, Tensor, Tensor, Tensor, Info]


class TensorBatch:
    """The native batch's calls, made on the CPU. `gridcade.cuda` moves some of them to a GPU."""

    def __init__(self, native: _native.Environment, device: torch.device) -> None:
        self.device = device
        self._native = native
        about = native.describe()
        self._count = about["num_envs"]
        self._obs_shape = (self._count, *about["shape"])
        self._obs_dtype = torch.from_numpy(np.empty(0, about["dtype"])).dtype
        self._same_step = about["options"].get("autoreset_mode") == "SameStep"

    def reset(
        self, seeds: Seeds, made_up: bool, mask: Any, picks: dict[str, Any], /
    ) -> tuple[Tensor, Info]:
        picks = {name: _on_cpu(value) for name, value in picks.items()}
        obs, info = self._native.reset(seeds, made_up, _on_cpu(mask), picks)
        return self._tensor(obs), self._tensors(info)

    def step(self, actions: Any, /) -> Step:
        outputs = self._new_outputs()
        final_obs = torch.zeros_like(outputs[0]) if self._same_step else None
        info = self._step(actions, *outputs, final_obs)
        if final_obs is not None:
            info |= {"final_obs": final_obs, "_final_obs": info["_final_info"]}
        return *outputs, info

    def step_into(self, actions: Any, /, *outputs: Any) -> Info:
        return self._step(actions, *outputs)

    def observe(self) -> Tensor:
        return self._tensor(self._native.observe())

    def current_info(self) -> Info:
        return self._tensors(self._native.current_info())

    def _step(self, actions: Any, /, *outputs: Any) -> Info:
        info = self._native.step_into(actions, *outputs)
        if self._same_step and "final_info" not in info:
            # A GPU can't tell in time whether an episode has ended, so these are always there.
            info["_final_info"] = np.zeros(self._count, bool)
            info["final_info"] = {
                key: np.zeros_like(value)
                for key, value in info.items()
                if key.lstrip("_") not in ("events", "final_info")
            }
        return self._tensors(info)

    def _new_outputs(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        terminated, truncated = self._empty(torch.bool, 2, self._count).unbind()
        return self._new_obs(), self._empty(torch.float32, self._count), terminated, truncated

    def _new_obs(self) -> Tensor:
        return self._empty(self._obs_dtype, *self._obs_shape)

    def _empty(self, dtype: torch.dtype, *shape: int) -> Tensor:
        return torch.empty(shape, dtype=dtype, device=self.device)

    def _tensor(self, array: Any) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def _tensors(self, info: Mapping[str, Any]) -> Info:
        return {
            key: self._tensors(value) if isinstance(value, dict) else self._tensor(value)
            for key, value in info.items()
        }


def _on_cpu(value: Any) -> Any:
    return value.cpu() if isinstance(value, Tensor) else value
