"""The state of a run of one of our learners in one file. docs/formats.md describes it."""

import dataclasses
from typing import Any

from gridcade import _native
from gridcade._support.files import replacing
from gridcade.aliases import PathLike
from gridcade.policies.files import safetensors_of
from gridcade.policies.native import NativePolicy  # noqa: F401  Stored pickles name it here.
from gridcade.policies.stored import PROBE, StoredPolicy
from gridcade.runs.log import EPISODES, HELD_OUT, MEAN_SCORE, Entry
from gridcade.runs.old_settings import ADDED_SETTINGS
from gridcade.runs.plan import Plan
from gridcade.train.settings import Settings


@dataclasses.dataclass(kw_only=True)
class Checkpoint(Plan, StoredPolicy):
    """A run's plan, its learner's state and how far it has come."""

    steps: int = 0
    seconds: float = 0
    #: Formats 1 and 2 also held the run's log.
    log: list[Entry] = dataclasses.field(default_factory=list)

    @property
    def progress(self) -> float:
        return self.progress_at(self.steps, self.seconds)

    @classmethod
    def _of(cls, fields: dict[str, Any]) -> "Checkpoint":
        if "saved" in fields:
            raise _native.BadFile(
                f"{fields['saved'].name} is a saved network, not a checkpoint; only a learner of "
                "your own can go on from it, with gridcade.nn.load"
            )
        made = cls(**(_with_plain_log(fields) if "log" in fields else fields))
        settings = Settings(**ADDED_SETTINGS | made.settings)
        made.settings = settings.for_game(made.env_id, made.options).given
        return made

    def save(self, path: PathLike) -> None:
        with replacing(path) as draft:
            draft.write_bytes(self.as_bytes())

    def as_bytes(self) -> bytes:
        arrays = self.learner | {PROBE + name: array for name, array in self.probe.items()}
        run = self.fields() | {"steps": self.steps, "seconds": self.seconds}
        return safetensors_of(arrays, run, "gridcade checkpoint", _native.CHECKPOINT_VERSION)


def _with_plain_log(old: dict[str, Any]) -> dict[str, Any]:
    """Formats 1 and 2 hold a log with sums of scores, and the held-out scores apart from it."""
    held_out = dict(old.pop("held_out_scores", ()))
    for entry in old["log"]:
        entry["steps"] = int(entry["steps"])
        for end in [
            name.removeprefix("score_sum") for name in entry if name.startswith("score_sum")
        ]:
            total, entry[EPISODES + end] = entry.pop("score_sum" + end), int(entry[EPISODES + end])
            if entry[EPISODES + end]:
                entry[MEAN_SCORE + end] = total / entry[EPISODES + end]
        if entry["steps"] in held_out:
            entry[HELD_OUT] = held_out[entry["steps"]]
    return old | {name: entry[name] for entry in old["log"][-1:] for name in ("steps", "seconds")}
