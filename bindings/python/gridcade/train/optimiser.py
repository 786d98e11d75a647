"""The PyTorch learner's optimiser, which takes the same steps as the native one."""

import torch
from torch import Tensor, nn

from gridcade.nn import Adam

_ROWS = "rows.weight"
_ROW_DECAY = 0.999


class Optimiser:
    """Adam, but for a sparse network's rows.

    Most features are in few minibatches, so a row moves only when its feature is in one. It has
    one running mean square, and no momentum.
    """

    def __init__(self, network: nn.Module) -> None:
        self._dense = dict(network.named_parameters())
        self._rows = self._dense.pop(_ROWS, None)
        self._adam = Adam(self._dense.values(), eps=1e-5)
        if self._rows is not None:
            # The totals of the weights that the squares were given, by which they are divided.
            self._row_squares, self._row_totals = torch.zeros(2, len(self._rows)).to(self._rows)

    @torch.no_grad()
    def step(self, obs: Tensor, rate: float, row_rate: float) -> None:
        """``obs`` is the minibatch. The gradient alone shows which rows it has used."""
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        if self._rows is None or self._rows.grad is None:
            return
        lengths = torch.linalg.vector_norm(self._rows.grad, dim=1)
        share = lengths.sign() * (1 - _ROW_DECAY)
        self._row_squares.lerp_(lengths.square() / self._rows.shape[1], share)
        self._row_totals.lerp_(torch.ones_like(share), share)
        spread = (self._row_squares / self._row_totals.clamp(min=1 - _ROW_DECAY)).sqrt() + 1e-5
        self._rows.addcmul_(self._rows.grad, (-row_rate / spread)[:, None])

    def tensors(self) -> dict[str, Tensor]:
        """Its own tensors, not copies, by their names in a checkpoint."""
        tensors = {}
        for name, parameter in self._dense.items():
            tensors[f"means.{name}"] = self._adam.state_of(parameter)["exp_avg"]
            tensors[f"squares.{name}"] = self._adam.state_of(parameter)["exp_avg_sq"]
        if self._rows is not None:
            tensors |= {"row_squares": self._row_squares, "row_totals": self._row_totals}
        return tensors

    @property
    def steps(self) -> int:
        return int(self._adam.state_of(next(iter(self._dense.values())))["step"])

    @steps.setter
    def steps(self, steps: int) -> None:
        for parameter in self._dense.values():
            self._adam.state_of(parameter)["step"].fill_(steps)
