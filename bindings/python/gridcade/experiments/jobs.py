"""One run of a sweep, as a process or a Ray task takes it on."""

import dataclasses
import math
from collections.abc import Generator
from pathlib import Path
from typing import TypeAlias

from gridcade.train.checkpoint import Checkpoint
from gridcade.train.folder import has_checkpoint, sole_use_of
from gridcade.train.learners import Means, new_learner
from gridcade.train.run import finish, learn

#: Yields often, with the folders of the jobs that have just ended, and for each the cause if it
#: failed. Closing it stops the rest.
Endings: TypeAlias = Generator[dict[Path, str | None], None, None]


@dataclasses.dataclass(frozen=True)
class Job:
    #: A run that has not begun.
    plan: Checkpoint
    folder: Path
    means: Means

    def advance(self, seconds: float = math.inf) -> None:
        """Starts the run or goes on with it, to its result or for so many seconds."""
        self.folder.mkdir(exist_ok=True)
        with sole_use_of(self.folder):
            run = self.begun() or self.plan
            with new_learner(run, self.means) as learner:
                if run.learner:
                    learner.load_state(run.learner)
                learn(learner, run, self.folder, self.means, seconds)
                if run.progress >= 1:
                    finish(run, self.folder, self.means)

    def begun(self) -> Checkpoint | None:
        if has_checkpoint(self.folder):
            return Checkpoint.load(self.folder)
        if any(self.folder.iterdir()):
            raise FileExistsError(f"{self.folder} holds files, but no checkpoint")
        return None


def cause_of(error: Exception) -> str:
    return str(error) or type(error).__name__
