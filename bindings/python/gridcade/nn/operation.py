"""A whole native network as one operation of autograd, which costs less than one for each layer."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from gridcade import _native
from gridcade.nn.reading import Form, Reading

#: A parameter that has this attribute is a table with a row for each sparse feature.
IS_TABLE = "gridcade_table"
_FLOAT32, _STRIDED = torch.float32, torch.strided


def is_native(tensor: Tensor, shape: tuple[int, ...]) -> bool:
    """Whether native code may take the tensor's address for that of so many floats."""
    return (
        tensor.dtype is _FLOAT32
        and tensor.shape == shape
        and tensor.is_cpu
        and tensor.layout is _STRIDED
        and tensor.is_contiguous()
    )


@dataclasses.dataclass(frozen=True)
class Operation:
    """``widths`` has every layer before the head, and ``outputs`` is 0 if there is no head."""

    reading: Reading
    widths: tuple[int, ...]
    outputs: int
    norm: bool = False
    filters: int = 16
    kernel_size: int = 3
    stride: int = 1

    def __reduce__(self) -> tuple[Any, ...]:
        return Operation, tuple(getattr(self, field.name) for field in dataclasses.fields(self))

    @cached_property
    def layers(self) -> _native.Layers:
        reading = self.reading
        sizes = self.widths, self.outputs, self.norm, self.filters, self.kernel_size, self.stride
        return _native.Layers(reading.planes, reading.form, reading.num_features, *sizes)

    @cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The parameters' shapes, by their names in a module."""
        return self.layers.parameters()

    @cached_property
    def _places(self) -> list[tuple[str, str, tuple[int, ...]]]:
        return [(*name.rpartition(".")[::2], shape) for name, shape in self.shapes.items()]

    def __call__(
        self, module: nn.Module, obs: Tensor, in_pytorch: Callable[[Tensor], Tensor]
    ) -> Tensor:
        """The module has the parameters. ``in_pytorch`` does all that native code can't."""
        obs = self.reading.checked(obs)
        if self.reading.form is Form.SPARSE and not _is_traced():
            for table in module._modules["rows"]._parameters.values():  # type: ignore[union-attr]
                setattr(table, IS_TABLE, True)  # A copy of a parameter loses its attributes.
        if not obs.is_cpu or obs.requires_grad or _is_traced():
            return in_pytorch(obs)
        weights, children = [], module._modules
        for child, name, shape in self._places:
            owner: Any = children.get(child) if child else module
            if child and (
                type(owner) not in KNOWN_LAYERS or owner._forward_hooks or owner._forward_pre_hooks
            ):
                return in_pytorch(obs)
            tensor = owner._parameters.get(name)
            if tensor is None or not is_native(tensor, shape):
                return in_pytorch(obs)
            weights.append(tensor)
        if not torch.is_grad_enabled():
            return self.forward(obs, weights, False)[0]
        outputs: Tensor = _Function.apply((self, obs, in_pytorch), *weights)
        return outputs

    def forward(
        self, obs: Tensor, weights: Sequence[Tensor], is_taped: bool
    ) -> tuple[Tensor, _native.Tape | None]:
        obs, batch = obs.contiguous(), self.reading.batch_shape(obs)
        outputs = weights[0].new_empty((*batch, self.outputs or self.widths[-1]))
        return outputs, self.layers.forward(
            *(obs.data_ptr(), obs.dtype is _FLOAT32, batch.numel(), self._obs_length),
            *([one.data_ptr() for one in weights], outputs.data_ptr()),
            *(is_taped, torch.get_num_threads()),
        )

    def backward(
        self, tape: _native.Tape, weights: Sequence[Tensor], gradient: Tensor
    ) -> list[Tensor]:
        if not all(map(is_native, weights, self.shapes.values())):
            raise RuntimeError("a parameter has changed its form since the forward pass")
        gradient, gradients = gradient.contiguous(), list(map(torch.empty_like, weights))
        self.layers.backward(
            *(tape, [one.data_ptr() for one in weights], gradient.data_ptr()),
            *([one.data_ptr() for one in gradients], torch.get_num_threads()),
        )
        return gradients

    @cached_property
    def _obs_length(self) -> int:
        return torch.Size(self.reading.shape).numel()


class Convolution(nn.Module):
    """Its weight is (rows, columns, channels, filters), and its result has the channels last."""

    def __init__(self, shape: Sequence[int], stride: int) -> None:
        super().__init__()
        self.weight, self.bias = (nn.Parameter(torch.empty(s)) for s in (shape, shape[-1:]))
        self.stride = stride

    def forward(self, planes: Tensor) -> Tensor:
        weight = self.weight.permute(3, 2, 0, 1)
        return nn.functional.conv2d(planes, weight, self.bias, self.stride).permute(0, 2, 3, 1)


class Places(nn.Module):
    """The product after the convolution. Its weight is (rows, columns, filters, units)."""

    def __init__(self, shape: Sequence[int]) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(shape))

    def forward(self, values: Tensor) -> Tensor:
        return values.flatten(1) @ self.weight.flatten(0, 2)


#: Any other module in a layer's place may compute something else with the same parameters.
KNOWN_LAYERS = {Convolution, Places, nn.EmbeddingBag, nn.LayerNorm, nn.Linear}


def _is_traced() -> bool:
    """Under `torch.compile`, `torch.jit.trace` and `torch.func`, tensors are stand-ins."""
    return (
        torch.compiler.is_compiling()
        or torch._C._is_tracing()
        or torch._C._are_functorch_transforms_active()
    )


class _Function(torch.autograd.Function):
    @classmethod
    def apply(cls, *inputs: Any) -> Any:
        """PyTorch's own first prepares for `torch.func`, which never gets this far."""
        return super(torch.autograd.Function, cls).apply(*inputs)  # type: ignore[misc]

    @staticmethod
    def forward(ctx: Any, call: Any, *weights: Tensor) -> Tensor:
        operation, obs, in_pytorch = call
        outputs, tape = operation.forward(obs, weights, True)
        ctx.save_for_backward(*weights)
        version = None if obs.is_inference() else obs._version
        ctx.kept = operation, tape, obs, version, in_pytorch
        return outputs  # type: ignore[no-any-return]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
        weights = ctx.saved_tensors
        operation, tape, obs, version, in_pytorch = ctx.kept
        # A loss that is kept for a log keeps `ctx` too.
        if not torch._C._autograd._get_current_graph_task_keep_graph():
            ctx.kept = None
        if not torch.is_grad_enabled():
            return None, *operation.backward(tape, weights, gradient)
        if version is not None and obs._version != version:
            raise RuntimeError("create_graph needs the observations, and they have been changed")
        wanted = [one for one in weights if one.requires_grad]
        found = iter(torch.autograd.grad(in_pytorch(obs), wanted, gradient, create_graph=True))
        return None, *(next(found) if one.requires_grad else None for one in weights)
