"""Arcade games for reinforcement learning, stepped in batched C++."""

from gridcade import _native
from gridcade.agent import Agent
from gridcade.env import Env
from gridcade.evaluation import Evaluation, evaluate
from gridcade.packing import unpack
from gridcade.registry import games, make, make_vec, register_all
from gridcade.replay import Replay
from gridcade.vector_env import VectorEnv
from gridcade.viewing.recording import film, record, show

__version__ = _native.VERSION
__all__ = [
    "Agent",
    "Env",
    "Evaluation",
    "Replay",
    "VectorEnv",
    "evaluate",
    "film",
    "games",
    "make",
    "make_vec",
    "record",
    "show",
    "unpack",
]

register_all()
