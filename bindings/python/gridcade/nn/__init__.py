"""A fast network for any algorithm in PyTorch. It needs ``[torch]``; see docs/network.md."""

from gridcade._support.extras import require

require("torch", "torch")

from gridcade.nn.adam import Adam  # noqa: E402
from gridcade.nn.network import Network, load  # noqa: E402

__all__ = ["Adam", "Network", "load"]
