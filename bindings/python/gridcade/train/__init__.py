"""PPO that learns in minutes on a CPU. It needs the ``[train]`` extra.

`train` needs no PyTorch. The names that do are imported when they are first used.
"""

import importlib
from typing import TYPE_CHECKING, Any

from gridcade._support.extras import require

require("safetensors", "train")

from gridcade.train.checkpoint import Checkpoint  # noqa: E402
from gridcade.train.settings import Settings  # noqa: E402
from gridcade.train.training import train  # noqa: E402

if TYPE_CHECKING:
    from gridcade.train.network import BitLinear, Network, SparseNetwork
    from gridcade.train.ppo import PPO

__all__ = ["PPO", "BitLinear", "Checkpoint", "Network", "Settings", "SparseNetwork", "train"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("torch", "torch")
    return getattr(importlib.import_module(".ppo" if name == "PPO" else ".network", __name__), name)
