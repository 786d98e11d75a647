"""The state of a run of one of our learners in one file. docs/formats.md describes it."""

import dataclasses
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import safetensors.numpy

from gridcade import _native
from gridcade.aliases import Array, PathLike, Policy
from gridcade.extras import require
from gridcade.files import replacing
from gridcade.loading import source_of
from gridcade.options import without_bots
from gridcade.policy_options import options_for
from gridcade.runs.folder import CHECKPOINTS, read_plan
from gridcade.runs.log import EPISODES, HELD_OUT, MEAN_SCORE, Row
from gridcade.runs.old_settings import ADDED_SETTINGS
from gridcade.runs.plan import BUILT_IN_LEARNERS, Plan
from gridcade.train.settings import Settings

if TYPE_CHECKING:
    from gridcade.train.network import GreedyPolicy

_DTYPES = {"BOOL": "?", "C64": "<c8"} | {
    f"{kind.upper()}{8 * size}": f"<{kind}{size}" for kind in "fiu" for size in (1, 2, 4, 8)
}
_PROBE = "probe."
# Of the largest output. Sums that are taken in another order differ by far less.
_PROBE_TOLERANCE = 1e-3


class NativePolicy:
    """Takes the action that the network finds likeliest.

    One with memory keeps it for each row of the batch, and clears it where ``episode_start`` is
    true. So it plays one batch at a time, and each call is a step.
    """

    def __init__(self, network: _native.Policy) -> None:
        self.network = network
        self._memories: _native.Memories | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return NativePolicy, (self.network,), vars(self) | {"_memories": None}

    def __call__(self, obs: Array, episode_start: Array | None = None) -> Array:
        return np.asarray(self._evaluate(obs, episode_start)[0].argmax(1))

    def outputs(self, obs: Array, episode_start: Array | None = None) -> Array:
        """A row for each observation: the actions' logits, and then the value."""
        return np.column_stack(self._evaluate(obs, episode_start))

    def _evaluate(self, obs: Array, episode_start: Array | None) -> tuple[Array, Array]:
        if not self.network.remembers:
            return self.network.evaluate(obs)
        if episode_start is None or np.shape(episode_start) != (len(obs),):
            raise ValueError(
                "this policy has memory, so call it as policy(obs, episode_start), with a flag "
                "for each observation that is true at the first step of an episode"
            )
        if self._memories is None or np.all(episode_start):
            self._memories = _native.Memories(len(obs))
        self._memories.clear(np.flatnonzero(episode_start).tolist())
        return self.network.evaluate(obs, self._memories)


@dataclasses.dataclass(kw_only=True)
class Checkpoint(Plan):
    """Its `options` include the observation's."""

    #: Either learner's ``state()``.
    learner: dict[str, Array]
    #: How far it has come.
    steps: int = 0
    seconds: float = 0
    #: Some ``obs``, and the ``outputs`` that a PyTorch network gave for them. Its code may have
    #: been changed, and the weights alone don't show that.
    probe: dict[str, Array] = dataclasses.field(default_factory=dict)
    #: Formats 1 and 2 also held the run's log.
    log: list[Row] = dataclasses.field(default_factory=list)

    @property
    def progress(self) -> float:
        return self.progress_at(self.steps, self.seconds)

    @property
    def weights(self) -> dict[str, Array]:
        """The network's arrays, by the names that PyTorch gives them."""
        prefix = "network."
        return {k.removeprefix(prefix): v for k, v in self.learner.items() if k.startswith(prefix)}

    @classmethod
    def load(cls, path: PathLike) -> "Checkpoint":
        """Takes the file or its run's folder. Loading runs no code from the file."""
        files = [Path(path, name) for name in CHECKPOINTS] if Path(path).is_dir() else [Path(path)]
        file = next((file for file in files if file.is_file()), None)
        if file is None:
            if (plan := read_plan(Path(path))) and plan.learner_name not in BUILT_IN_LEARNERS:
                raise _native.BadFile(
                    f"{path} was trained by a learner of your own, so only your code can play it; "
                    "give its policy as python:MODULE.FUNCTION"
                )
            raise _native.BadFile(f"there is no checkpoint at {path}")
        try:
            return cls._read(file)
        except (_native.BadFile, ImportError, PermissionError):
            raise
        except Exception as error:  # The libraries raise many types for a bad file.
            raise _native.BadFile(f"{file} is damaged, or is not a Gridcade checkpoint") from error

    @classmethod
    def _read(cls, file: Path) -> "Checkpoint":
        with file.open("rb") as opened:
            is_format_1 = opened.read(4) == b"PK\x03\x04"  # How a zip archive starts.
        if is_format_1:
            require("torch", "torch")
            from gridcade.train.checkpoint_1 import read_format_1

            checkpoint = cls(**_with_plain_log(read_format_1(file)))
        else:
            checkpoint = cls(**_read_fields(file))
        if not set(checkpoint.env_id.split("+")) <= set(_native.games().values()):
            raise _native.BadFile(
                f"{file} needs {checkpoint.env_id}, which this Gridcade lacks. "
                + _native.HOW_TO_LOAD
            )
        if "layout" in checkpoint.options:
            raise ValueError("it names a file to read")
        canonical = _native.canonical_options(checkpoint.env_id, checkpoint.options)
        checkpoint.options = _native.single_options(canonical)
        stored = ADDED_SETTINGS | checkpoint.settings
        settings = Settings(**stored).for_game(checkpoint.env_id, canonical)
        checkpoint.settings = settings.given
        if not checkpoint.probe:
            checkpoint.policy()
        return checkpoint

    def save(self, path: PathLike) -> None:
        with replacing(path) as draft:
            draft.write_bytes(self.as_bytes())

    def as_bytes(self) -> bytes:
        arrays = self.learner | {_PROBE + name: array for name, array in self.probe.items()}
        run = self.fields() | {"steps": self.steps, "seconds": self.seconds}
        return safetensors_of(arrays, run, "gridcade checkpoint", _native.CHECKPOINT_VERSION)

    def policy(self) -> Policy:
        """The likeliest actions for a batch. Its ``options`` say which observations it takes."""
        policy = self.rebuilt_policy()
        if policy is None:
            raise _native.BadFile(
                "the checkpoint's network is not the built-in one, so only the code that trained "
                "it can play it; its weights are in Checkpoint.weights"
            )
        return policy

    def rebuilt_policy(self) -> Policy | None:
        """None if the built-in network, with these weights, is not the one that was trained."""
        try:
            policy = self._built_in_policy()
            vars(policy)["options"] = self._observation()
            return (
                policy if not self.probe or self.fits(policy.outputs(self.probe["obs"])) else None
            )
        except (ValueError, LookupError, RuntimeError):  # Its layers are others.
            if not self.probe:
                raise
            return None

    def fits(self, outputs: Array) -> bool:
        """Whether these are the outputs that its network gave for the probe."""
        own = self.probe["outputs"]
        tolerance = _PROBE_TOLERANCE * abs(own).max()
        return outputs.shape == own.shape and np.allclose(outputs, own, rtol=0, atol=tolerance)

    def _built_in_policy(self) -> "NativePolicy | GreedyPolicy":
        about = _native.Environment(self.env_id, 1, without_bots(self.options)).describe()
        if self.options["obs"] == "sparse":
            network = _native.Policy(self.weights)
            if network.num_features != about["num_features"]:
                raise ValueError("the network does not fit the game's features")
            return NativePolicy(network)
        require("torch", "torch")
        from gridcade.train.network import GreedyPolicy, Network

        return GreedyPolicy(Network.from_weights(about["shape"], self.weights))

    def options_with(self, game: str | None, given: Mapping[str, Any]) -> dict[str, str]:
        """Its own options, with those given in their place, as `options_for` checks them.

        One that was trained in the common spaces plays any game.
        """
        game = self.game if game is None else _native.game_name(game)
        for name in self.suffixes.keys() & game.split("+"):
            if self.game_source and (now := source_of(name, {})) and now not in self.game_source:
                raise ValueError(
                    f"the files of {name} have changed since the checkpoint was trained; to play "
                    "it in the game as it is now, use trained:policy=PATH or Checkpoint.policy()"
                )
        kept = dict(self.options)
        if game != self.game:  # The protocol belongs to the id that is played.
            for name in _native.play_options(_native.canonical_options(self.game, {})):
                del kept[name]
        if not _native.have_same_rules(game, self.game):
            if "common" not in kept:
                raise ValueError(f"the checkpoint was trained on {self.game}, not {game}")
            names = set(_native.option_table(game))
            names -= set() if game in self.suffixes else {"layout_text"}
            kept = {name: value for name, value in kept.items() if name in names}
            if "hide" in kept:
                kept["hide"] = _native.hidden_names_in(game, kept["hide"])
        options = options_for(game, kept, given, "the checkpoint")
        theirs, ours = self._field(game, options), self._field(self.game, self.options)
        if theirs != ours:
            raise ValueError(
                f"this level is {theirs}, but the checkpoint sees the whole field, and was trained "
                f"on {ours}"
            )
        return options

    def _observation(self) -> dict[str, str]:
        table = _native.option_table(self.game).items()
        names = [name for name, option in table if option["scope"] == "observation"]
        return {name: self.options[name] for name in names if name in self.options}

    @staticmethod
    def _field(game: str, options: Mapping[str, str]) -> str | None:
        """The size of the planes. Sparse and common ones mean the same on a field of any size."""
        if options["obs"] == "sparse" or "common" in options:
            return None
        about = _native.Environment(game, 1, without_bots(options)).describe()
        return f"{about['width']} x {about['shape'][1]} cells"


def safetensors_of(arrays: Mapping[str, Array], run: Any, form: str, version: int) -> bytes:
    # The library writes an array's memory as it lies.
    plain = {k: np.asarray(v, v.dtype.newbyteorder("="), order="C") for k, v in arrays.items()}
    text = json.dumps(run)
    metadata = {"format": form, "format_version": str(version), "run": text}
    checksum = _native.crc32([text.encode(), *(plain[name].tobytes() for name in sorted(plain))])
    return safetensors.numpy.save(plain, metadata | {"crc32": f"{checksum:08x}"})


def _read_fields(file: Path) -> dict[str, Any]:
    is_policy, version, text, tensors = _native.read_tensors(file.read_bytes(), os.fsencode(file))
    if is_policy:
        raise _native.BadFile(
            f"{file} is a policy, not a checkpoint; play it as trained:policy={file}"
        )
    arrays = {
        name: np.frombuffer(content, _DTYPES[dtype]).reshape(shape)
        for name, (dtype, shape, content) in tensors.items()
    }
    run: dict[str, Any] = json.loads(text)
    if version == 2:
        columns = run.pop("log_columns")
        log = [dict(zip(columns, row, strict=True)) for row in arrays.pop("log").tolist()]
        run = _with_plain_log(run | {"log": log})
    probe = {k.removeprefix(_PROBE): arrays.pop(k) for k in list(arrays) if k.startswith(_PROBE)}
    return {**run, "learner": arrays, "probe": probe}


def _with_plain_log(old: dict[str, Any]) -> dict[str, Any]:
    """Formats 1 and 2 hold a log with sums of scores, and the held-out scores apart from it."""
    held_out = dict(old.pop("held_out_scores", ()))
    for row in old["log"]:
        row["steps"] = int(row["steps"])
        for end in [name.removeprefix("score_sum") for name in row if name.startswith("score_sum")]:
            total, row[EPISODES + end] = row.pop("score_sum" + end), int(row[EPISODES + end])
            if row[EPISODES + end]:
                row[MEAN_SCORE + end] = total / row[EPISODES + end]
        if row["steps"] in held_out:
            row[HELD_OUT] = held_out[row["steps"]]
    return old | {name: row[name] for row in old["log"][-1:] for name in ("steps", "seconds")}
