"""Chooses and makes a run's learner."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from gridcade import _native
from gridcade.aliases import Array
from gridcade.extras import require
from gridcade.options import as_text
from gridcade.train.checkpoint import Checkpoint
from gridcade.train.settings import Settings


class Learner(Protocol):
    """What `ppo.PPO` and the native learner have in common."""

    def collect(self) -> list[int]: ...
    def scored_envs(self) -> list[int]: ...
    def learn(self, progress: float, /) -> dict[str, float]: ...
    def state(self) -> dict[str, Array]: ...
    def load_state(self, state: dict[str, Array], /) -> None: ...


@dataclasses.dataclass(frozen=True)
class Means:
    """What a run is trained with. Unlike its plan, these may change when it is resumed."""

    learner: str | None
    device: str
    threads: int | None

    def learner_for(self, run: Checkpoint) -> str:
        if self.learner not in (None, "native", "torch"):
            raise ValueError(f"learner is {self.learner!r}; it must be native or torch")
        fits_native = str(self.device) == "cpu" and run.options["obs"] == "sparse"
        if self.learner == "native" and not fits_native:
            raise ValueError(
                "the native learner reads obs=sparse, on the CPU; use the torch learner"
            )
        return self.learner or ("native" if fits_native else "torch")


@contextmanager
def new_learner(run: Checkpoint, means: Means) -> Iterator[Learner]:
    options = {**run.options, "num_threads": means.threads}
    if means.learner_for(run) == "native":
        yield _native.Learner(run.env_id, as_text(options), run.settings, run.seed)
        return
    require("torch", "torch")
    from gridcade.train.network import check_device, one_torch_thread
    from gridcade.train.ppo import PPO

    check_device(means.device)
    with one_torch_thread():
        yield PPO(run.env_id, Settings(**run.settings), run.seed, means.device, **options)
