"""PPO that learns in minutes on a CPU. It needs the ``[train]`` extra."""

from gridcade.extras import require

require("torch", "train")

from gridcade.train.checkpoint import Checkpoint  # noqa: E402
from gridcade.train.network import BitLinear, Network  # noqa: E402
from gridcade.train.ppo import PPO, Settings  # noqa: E402
from gridcade.train.run import train  # noqa: E402

__all__ = ["PPO", "BitLinear", "Checkpoint", "Network", "Settings", "train"]
