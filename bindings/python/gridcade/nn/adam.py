"""Adam with gradient clipping, in one native call."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.autograd.graph import increment_version
from torch.optim.adam import adam
from torch.optim.optimizer import _global_optimizer_post_hooks, _global_optimizer_pre_hooks

from gridcade import _native
from gridcade.nn.operation import IS_TABLE, is_native


class Adam(torch.optim.Adam):
    """`torch.optim.Adam`, after `torch.nn.utils.clip_grad_norm_` if ``max_norm`` is given.

    It takes any parameters, and those of float32 on the CPU take one native call together. In the
    first layer of a sparse `Network`, a row with no gradient stays as it is, with its moments.
    The gradients themselves are not changed.
    """

    def __init__(
        self,
        parameters: Any,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        max_norm: float | None = None,
    ) -> None:
        if max_norm is not None and not max_norm > 0:
            raise ValueError(f"max_norm is {max_norm}; it must be above 0, or None for no limit")
        super().__init__(parameters, lr, betas, eps, weight_decay)
        self.max_norm = max_norm
        self._checked: dict[int, tuple[torch.Size, tuple[int, ...], list[Tensor]]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"max_norm": self.max_norm, "_checked": {}}

    def zero_grad(self, set_to_none: bool = True) -> None:
        """PyTorch's own spends most of its time on telling the profiler."""
        if not set_to_none:
            return super().zero_grad(set_to_none)
        for group in self.param_groups:
            for parameter in group["params"]:
                parameter.grad = None
        return None

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """PyTorch's wrapper, which calls hooks and the profiler, takes as long as the step does."""
        if (
            self._optimizer_step_pre_hooks
            or self._optimizer_step_post_hooks
            or _global_optimizer_pre_hooks
            or _global_optimizer_post_hooks
        ):
            return self.profile_hook_step(Adam._step)(self, closure)
        return self._step(closure)

    step.hooked = True  # type: ignore[attr-defined]

    def _step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = torch.enable_grad()(closure)() if closure else None
        groups, tensors, changed = [], [], []
        for index, group in enumerate(self.param_groups):
            if group["amsgrad"] or group["maximize"] or group.get("decoupled_weight_decay"):
                raise ValueError("amsgrad, maximize and decoupled decay need torch.optim.Adam")
            groups.append((group["lr"], *group["betas"], group["eps"], group["weight_decay"]))
            for weights in group["params"]:
                if (gradient := weights.grad) is None:
                    continue
                addresses = self._addresses_of(weights)
                if addresses is None or not is_native(gradient, addresses[0]):
                    self._step_in_pytorch()
                    return loss
                changed.append(weights)
                row_width = addresses[0][-1] if hasattr(weights, IS_TABLE) else 0
                tensors.append((index, gradient.data_ptr(), row_width, *addresses[1]))
        _native.step_adam(groups, tensors, self.max_norm or math.inf, torch.get_num_threads())
        increment_version(changed)
        return loss

    def _addresses_of(self, weights: Tensor) -> tuple[torch.Size, tuple[int, ...]] | None:
        """The shape, and the addresses of the weights and their state, if all are native."""
        state = self.state_of(weights)
        own = weights, state["exp_avg"], state["exp_avg_sq"], state["step"]
        addresses = tuple(map(Tensor.data_ptr, own))
        if (known := self._checked.get(id(weights))) is None or known[1][:4] != addresses:
            shape = weights.shape
            if not all(map(is_native, own, (shape, shape, shape, ()))):
                return None
            # While these views live, no other tensor can get their addresses.
            views = [tensor.detach() for tensor in own]
            known = self._checked[id(weights)] = shape, (*addresses, shape.numel()), views
        return known[:2]

    def state_of(self, weights: Tensor) -> dict[str, Tensor]:
        """Makes it on first use as PyTorch does, so that either optimiser loads the other's."""
        state: dict[str, Tensor] = self.state[weights]
        if not state:
            state["step"] = torch.zeros((), dtype=torch.float32, device="cpu")
            state |= {name: torch.zeros_like(weights) for name in ("exp_avg", "exp_avg_sq")}
        return state

    @torch.no_grad()
    def _step_in_pytorch(self) -> None:
        groups = [[one for one in g["params"] if one.grad is not None] for g in self.param_groups]
        norm = torch.nn.utils.get_total_norm([one.grad for group in groups for one in group])
        scale = (self.max_norm / (norm + 1e-6)).clamp(max=1) if self.max_norm else 1
        for group, weights in zip(self.param_groups, groups, strict=True):
            states = [self.state_of(one) for one in weights]
            means, squares = ([one[name] for one in states] for name in ("exp_avg", "exp_avg_sq"))
            tables = [
                (tensor, unused, tensor[unused])
                for one, *own in zip(weights, means, squares, strict=True)
                if IS_TABLE in vars(one)
                for unused in [~one.grad.any(-1)]
                for tensor in (one, *own)
            ]
            adam(
                weights,
                [one.grad * scale for one in weights],
                means,
                squares,
                [],
                [state["step"] for state in states],
                **dict(zip(("beta1", "beta2"), group["betas"], strict=True)),
                **{k: group[k] for k in ("lr", "eps", "weight_decay", "amsgrad", "maximize")},
            )
            for tensor, unused, before in tables:
                tensor[unused] = before
