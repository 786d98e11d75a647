"""One run of a sweep, as a process or a Ray worker takes it on."""

import dataclasses
import math
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from gridcade.catalogue.loading import source_of
from gridcade.runs.arguments import Resources
from gridcade.runs.folder import has_result, has_run, has_work, sole_use_of
from gridcade.runs.plan import Plan
from gridcade.runs.run import Run
from gridcade.runs.saving import Paused
from gridcade.train.learners import trainer_for
from gridcade.train.own_learner import OwnLearner, users_traceback

#: Yields often, with the folders of the jobs that have just ended, and for each the cause if it
#: failed. Closing it stops the rest.
Endings: TypeAlias = Generator[dict[Path, str | None], None, None]


@dataclasses.dataclass(frozen=True)
class Job:
    plan: Plan
    folder: Path
    resources: Resources

    def advance(self, seconds: float = math.inf) -> None:
        """Starts or resumes the run, up to its result or to its first save after ``seconds``."""
        own = OwnLearner.named(self.plan.learner_name)
        if not isinstance(own, OwnLearner):
            own = None
        elif own.code.source != self.plan.source:
            raise RuntimeError(f"the file of {own.name} has changed since the sweep began")
        if self.plan.game_source != source_of(self.plan.game, self.resources.bots):
            raise RuntimeError(f"this node has loaded other files for {self.plan.game}")
        resources = dataclasses.replace(self.resources, pause_after=seconds)
        self.require_own_folder()
        with sole_use_of(self.folder), suppress(Paused):
            if has_result(self.folder):
                return
            with (
                trainer_for(self.plan, resources, own) as trainer,
                Run.of(self.plan, self.folder, resources) as run,
            ):
                trainer(run)

    def require_own_folder(self) -> None:
        if has_work(self.folder) and not has_run(self.folder):
            raise FileExistsError(f"{self.folder} holds files, but no run")


def cause_of(error: BaseException) -> str:
    return users_traceback(error) or str(error) or type(error).__name__
