"""The field's standard network as a PyTorch module, computed natively."""

import itertools
import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from gridcade import _native
from gridcade.aliases import PathLike, Policy
from gridcade.nn.environments import Task, reading_of
from gridcade.nn.operation import KNOWN_LAYERS, Convolution, Operation, Places
from gridcade.nn.plain import Plain, plain_layers
from gridcade.nn.reading import Form, Reading
from gridcade.policies.files import policy_file_in, read_safetensors
from gridcade.policies.saved import PREFIX, SavedNetwork

_ROW_DEVIATION = 0.05
_ADVICE = "so only your code can play this network; give a function as the policy"
_SIZES = ("widths", "outputs", "norm", "filters", "kernel_size", "stride")


class Network(nn.Module):
    """A first layer that suits the observations of ``envs``, dense layers, and ``outputs`` units.

    Planes and packed observations go through a convolution with no padding. Sparse ones go through
    a sum of rows, as wide as the first of ``widths``. Each layer but the last has a ReLU, after
    layer normalisation if ``norm``. With ``outputs=None`` there is no last layer.

    ``envs`` is an environment or a batch, in any wrappers. The defaults are MinAtar's standard
    network, and ``norm=True`` is PQN's. Each starts from the weights that its authors use.
    """

    def __init__(
        self,
        envs: Any,
        outputs: int | None,
        widths: Sequence[int] = (128,),
        norm: bool = False,
        filters: int = 16,
        kernel_size: int = 3,
        stride: int = 1,
    ) -> None:
        super().__init__()
        reading, self._task = (envs, None) if isinstance(envs, Reading) else reading_of(envs)
        if not isinstance(widths, Sequence) or not widths:
            raise ValueError(f"widths is {widths!r}; it must list one or more, as in (128,)")
        sizes = tuple(_count("a width", width) for width in widths)
        self._operation = Operation(
            reading,
            sizes[:1] * (reading.form is Form.SPARSE) + sizes,
            0 if outputs is None else _count("outputs", outputs),
            bool(norm),
            *map(_count, ("filters", "kernel_size", "stride"), (filters, kernel_size, stride)),
        )
        self._add_layers()

    def _add_layers(self) -> None:
        operation, shapes = self._operation, self._operation.shapes
        self.bias = nn.Parameter(torch.zeros(shapes["bias"]))
        for name in (name.removesuffix(".weight") for name in shapes if name.endswith(".weight")):
            shape = shapes[f"{name}.weight"]
            layer: Any
            if name == "rows":
                layer = nn.EmbeddingBag(shape[0], shape[1], mode="sum", padding_idx=0)
                layer.weight.data *= _ROW_DEVIATION
            elif name == "conv":
                layer = Convolution(shape, operation.stride)
                _initialise(layer.weight, layer.bias, operation.norm)
            elif name == "places":
                layer = Places(shape)
                _initialise(layer.weight, self.bias, operation.norm)
            elif name.endswith("norm"):
                layer = nn.LayerNorm(shape[0])
            else:
                layer = nn.Linear(shape[1], shape[0])
                if name != "head":
                    _initialise(layer.weight, layer.bias, operation.norm)
            self.add_module(name, layer)

    def forward(self, obs: Tensor) -> Tensor:
        """Takes a tensor or an array of observations, with any axes in front, or none."""
        return self._operation(self, obs, self._in_pytorch)

    def plain(self) -> Plain:
        """An equal copy in ordinary PyTorch layers, which are in its ``layers``."""
        layers = (plain_layers(layer, self.bias) for layer in self._layers())
        return Plain(self._operation.reading, itertools.chain(*layers)).train(self.training)

    def policy(self) -> Policy:
        """A copy that takes the action with the highest output, as a function of a batch."""
        return self._as_saved().policy()

    def save(self, path: PathLike) -> None:
        """Writes one file, with the game and its options. Name it ``NAME.safetensors``.

        It is an agent if there is an output for each action, or those and then a value.
        """
        self._as_saved().save(path)

    def _as_saved(self) -> SavedNetwork:
        operation, reading, weights = self._operation, self._operation.reading, self.state_dict()
        if self._task is None:
            raise ValueError(f"a wrapper has changed the observation or the actions, {_ADVICE}")
        if (
            {name: tuple(tensor.shape) for name, tensor in weights.items()} != operation.shapes
            or not {type(child) for child in self.children()} <= KNOWN_LAYERS
            or type(self).forward is not Network.forward
            or any(one._forward_hooks or one._forward_pre_hooks for one in self.modules())
        ):
            raise ValueError(f"a layer has been replaced, added or given a hook, {_ADVICE}")
        for name, tensor in weights.items():
            if not (is_finite := tensor.isfinite()).all():
                raise ValueError(f"{name} holds {tensor[~is_finite][0]}: training has diverged")
        sizes = {name: getattr(operation, name) for name in _SIZES} | {
            "obs_shape": reading.shape,
            "planes": reading.planes,
            "num_features": reading.num_features,
            "actions": self._task.actions,
        }
        arrays = {PREFIX + k: v.to("cpu", torch.float32).numpy() for k, v in weights.items()}
        return SavedNetwork(self._task.env_id, self._task.options, sizes, arrays)

    def _layers(self) -> Iterator[nn.Module]:
        names = [name.partition(".")[0] for name in self._operation.shapes if "weight" in name]
        for name in names:
            yield self.get_submodule(name)
            if name != "head" and (name.endswith("norm") or not self._operation.norm):
                yield nn.ReLU()

    def _in_pytorch(self, obs: Tensor) -> Tensor:
        reading = self._operation.reading
        values = reading.as_input(obs, self.bias.dtype)
        for layer in self._layers():
            values = layer(values)
            if layer in (self._modules.get("rows"), self._modules.get("places")):
                values = values + self.bias
        return values.reshape(*reading.batch_shape(obs), *values.shape[1:])


def load(path: PathLike) -> Network:
    """Reads what `Network.save` wrote, or the network that a run's learner returned."""
    file = policy_file_in(path)
    try:
        _, _, run, arrays = read_safetensors(file)
        if "network" not in run:
            raise _native.BadFile(f"{file} holds no saved Network; read it as a train.Checkpoint")
        sizes = run["network"]
        width = sizes["planes"][2] if sizes["planes"] else 0
        reading = Reading.of(run["options"], sizes["obs_shape"], width, sizes["num_features"])
        given = {name: sizes[name] for name in _SIZES}
        given["outputs"] = given["outputs"] or None
        given["widths"] = given["widths"][reading.form is Form.SPARSE :]
        with torch.random.fork_rng(devices=()):  # Loading draws none of the user's numbers.
            network = Network(reading, **given)
        network._task = Task(run["env_id"], run["options"], sizes["actions"])
        for name in arrays.keys() - {PREFIX + name for name in network._operation.shapes}:
            raise _native.BadFile(f"{file}: {name.removeprefix(PREFIX)} is no part of a network")
        network.load_state_dict(
            {k.removeprefix(PREFIX): torch.tensor(v) for k, v in arrays.items()}
        )
    except _native.BadFile:
        raise
    except (LookupError, TypeError, ValueError, RuntimeError) as error:
        raise _native.BadFile(f"{file} is damaged, or is not a saved Network") from error
    return network


def _count(name: str, value: Any) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not 0 < value < 2**31:
        raise ValueError(f"{name} is {value!r}; it must be a whole number above 0")
    return operator.index(value)


def _initialise(weight: Tensor, bias: Tensor, norm: bool) -> None:
    """PQN uses He's initialisation, and MinAtar's network has PyTorch's default."""
    inputs = weight.numel() // bias.numel()
    if norm:
        nn.init.normal_(weight, std=math.sqrt(2 / inputs))
        nn.init.zeros_(bias)
        return
    for tensor in (weight, bias):
        nn.init.uniform_(tensor, -(inputs**-0.5), inputs**-0.5)
