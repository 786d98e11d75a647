"""A training run's state in one file. docs/formats.md describes it."""

import dataclasses
import io
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch

from gridcade import _native
from gridcade.aliases import Array, PathLike
from gridcade.files import replacing
from gridcade.options import as_text
from gridcade.train.network import Network
from gridcade.vector_env import VectorEnv

FILE_NAME = "checkpoint.pt"
_FORMAT_NAME = "gridcade checkpoint"
_FORMAT_VERSION = 1
_LEVEL_OPTIONS = {"layout", "layout_text", "levels"}


class GreedyPolicy:
    """Takes the action that the network finds likeliest."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def __call__(self, obs: Array, episode_start: Array | None = None) -> Array:
        with torch.no_grad():
            logits, _ = self.network(torch.from_numpy(obs))
        return np.asarray(logits.argmax(1))


@dataclasses.dataclass
class Checkpoint:
    #: With the rules version, as in ``Gridcade/PacMan-v0``.
    env_id: str
    #: The observation's options, and the game's options in training.
    options: dict[str, str]
    #: `ppo.Settings`, as a dict.
    settings: dict[str, Any]
    seed: int
    #: Either ``{"steps": n}`` or ``{"seconds": s}``.
    length: dict[str, float]
    #: One row for each update so far.
    log: list[dict[str, float]]
    #: `PPO.state_dict`.
    learner: dict[str, Any]

    @property
    def game(self) -> str:
        return _native.game_name(self.env_id)

    @classmethod
    def load(cls, path: PathLike) -> "Checkpoint":
        """Takes the file or its run's folder. Loading runs no code from the file."""
        file = Path(path, FILE_NAME) if Path(path).is_dir() else Path(path)
        if not file.is_file():
            raise _native.BadFile(f"there is no checkpoint at {file}")
        try:
            return cls._read(file)
        except _native.BadFile:
            raise
        except Exception as error:  # PyTorch raises many types for a bad file.
            raise _native.BadFile(f"{file} is damaged, or is not a Gridcade checkpoint") from error

    @classmethod
    def _read(cls, file: Path) -> "Checkpoint":
        with zipfile.ZipFile(file) as archive:  # PyTorch writes checksums, but doesn't check them.
            if archive.testzip() is not None:
                raise ValueError("a checksum does not match")
        stored = torch.load(file, map_location="cpu", weights_only=True)
        if stored.pop("format") != _FORMAT_NAME:
            raise ValueError("it has another format")
        if (version := stored.pop("format_version")) > _FORMAT_VERSION:
            raise _native.BadFile(
                f"{file} has format version {version}, newer than the {_FORMAT_VERSION} read "
                "here; upgrade Gridcade"
            )
        checkpoint = cls(**stored)
        if checkpoint.env_id not in _native.games().values():
            raise _native.BadFile(f"{file} needs {checkpoint.env_id}, which this Gridcade lacks")
        if "layout" in checkpoint.options:
            raise ValueError("it names a file to read")
        checkpoint.policy()
        return checkpoint

    def save(self, path: PathLike) -> None:
        # Through memory, since PyTorch reports a full disk as an obscure error of its own.
        content = io.BytesIO()
        torch.save(
            {"format": _FORMAT_NAME, "format_version": _FORMAT_VERSION, **vars(self)}, content
        )
        with replacing(path) as draft:
            draft.write_bytes(content.getbuffer())

    def policy(self) -> GreedyPolicy:
        """A policy for batches of observations made with `options`."""
        envs = VectorEnv(self.env_id, 1, **self.options)
        shape = envs.single_observation_space.shape or ()
        with torch.device("meta"):  # Draws nothing from the caller's random generator.
            network = Network(shape, len(envs.action_names), self.settings["width"])
        # A copy, since PyTorch notes `assign` in the dict, and a later load would obey that too.
        network.load_state_dict(dict(self.learner["network"]), assign=True)
        return GreedyPolicy(network)

    def options_with(self, game: str | None, given: Mapping[str, Any]) -> dict[str, str | bytes]:
        """Its own options, with those given in their place. The observation's can't change."""
        if game is not None and _native.game_name(game) != self.game:
            raise ValueError(f"the checkpoint was trained on {self.game}, not {game}")
        own = {"view": "none", "channels_last": "false", "dtype": "uint8", **self.options}
        for name in ("obs", "view", "channels_last", "dtype"):
            if name in given:
                value = os.fsdecode(as_text({name: given[name]})[name])
                if value.lower() != own[name].lower():
                    raise ValueError(f"{name} is {value}, but the checkpoint needs {own[name]}")
        options: dict[str, Any] = dict(self.options)
        if _LEVEL_OPTIONS & given.keys():
            options = {k: v for k, v in options.items() if k not in _LEVEL_OPTIONS}
        return as_text(options | dict(given))
