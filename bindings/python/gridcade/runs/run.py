"""`Run`, through which every learner trains: ours, and the user's own."""

import dataclasses
import math
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from types import TracebackType
from typing import Any, SupportsIndex

from gridcade import _native
from gridcade.aliases import Games, Levels, PathLike
from gridcade.env import Env
from gridcade.extras import require
from gridcade.files import InUse, replacing
from gridcade.options import as_text, joined
from gridcade.registry import make, make_vec
from gridcade.runs import folder as files
from gridcade.runs.arguments import length_of, new_plan, threads_in
from gridcade.runs.curve import save_curve
from gridcade.runs.journal import CLOCK, Journal
from gridcade.runs.log import EVALUATION, read_log
from gridcade.runs.plan import Plan
from gridcade.runs.results import by_game, head_of, write_result
from gridcade.runs.scoring import CURVE_SHARES, Scorer
from gridcade.runs.settings import as_recorded
from gridcade.runs.starts import Starts
from gridcade.runs.stopping import STOP
from gridcade.vector_env import VectorEnv

SECONDS_BETWEEN_SAVES = 10.0
# A save that is slow comes less often, so that saving takes a hundredth of the time at most.
_SAVE_SPACING = 100


@dataclasses.dataclass(frozen=True)
class Resources:
    """What a run is trained with. Unlike its plan, these may change when it is resumed."""

    device: str = "cpu"
    threads: int | None = None
    #: The folder of the run that it starts from.
    start: Path | None = None
    #: It raises `Paused` at its first save after so many seconds.
    pause_after: float = math.inf


class Paused(BaseException):
    """The run is saved, and may go on elsewhere."""


class Run:
    """One training of one game from one seed, by any algorithm, which reports can compare.

    It is planned for ``steps``, or for ``minutes``. ``label`` is what reports call it, and
    ``settings`` is what they tell its variants apart by. The other keywords are the game's options.
    The folder is locked until the run is closed. It must be new, or hold this run, unfinished.
    Without `finish`, the run stays unfinished. docs/own-algorithm.md shows how to use it.
    """

    def __init__(
        self,
        folder: PathLike,
        game: Games,
        *,
        label: str | None = None,
        seed: SupportsIndex = 0,
        steps: float | None = None,
        minutes: float | None = None,
        settings: Mapping[str, Any] | None = None,
        held_out: Levels | None = None,
        init_from: PathLike | None = None,
        **options: Any,
    ) -> None:
        game, options = joined(game, options)
        if not (length := length_of(minutes, steps)):
            raise ValueError("give the run's length, as steps or as minutes")
        label = Path(sys.argv[0]).stem.strip("-") or "mine" if label is None else label
        starts = Starts.at(init_from)
        plan = new_plan(
            game, options, seed=seed, length=length, held_out=held_out, label=label, starts=starts
        )
        plan.settings = {str(name): as_recorded(value) for name, value in (settings or {}).items()}
        if plan.settings.get("seed") == plan.seed:  # As in vars(args). It would keep seeds apart.
            del plan.settings["seed"]
        plan.given = sorted(plan.settings)
        start = starts.folder_for(plan.game, plan.seed) if starts else None
        resources, folder = Resources("cpu", threads_in(game, options), start), Path(folder)
        _refuse_other_work(folder, plan)
        with ExitStack() as stack:
            stack.enter_context(files.sole_use_of(folder))
            _refuse_other_work(folder, plan)
            self._open(plan, folder, resources)
            self._stack.push(stack.pop_all())

    @classmethod
    def of(cls, plan: Plan, folder: Path, resources: Resources) -> "Run":
        """For a caller that holds the folder's lock, and has checked what is in it."""
        run = cls.__new__(cls)
        run._open(plan, folder, resources)
        return run

    def _open(self, plan: Plan, folder: Path, resources: Resources) -> None:
        require("matplotlib", "train")
        require("tensorboard.summary.writer.record_writer", "train")  # Or it slows the first save.
        self.plan, self._resources = plan, resources
        self.folder, self.game, self.seed = folder, plan.game, plan.seed
        #: The device and the number of threads that the user has asked for. None is every CPU.
        self.device, self.threads = resources.device, resources.threads
        has_log = (folder / files.PLAN).exists() and (folder / files.LOG).exists()
        earlier = _earlier_log(folder / files.LOG) if has_log else []
        files.write_plan(folder, plan)
        #: What `finish` has returned.
        self.result: dict[str, Any] | None = None
        self._journal = Journal(folder, plan, earlier)
        self._stack, self._saving = ExitStack(), ExitStack()
        self._observation: dict[str, str] | None = None
        self._scorer: Scorer | None = None
        self._has_start_to_take = resources.start is not None
        self._is_open, self._keeps_state = True, False
        self._next_point = 0.0
        self._next_write = time.perf_counter()
        self._pause = time.perf_counter() + resources.pause_after

    @property
    def steps(self) -> int:
        """How many steps to take, in all environments together."""
        if "steps" not in self.plan.length:
            raise ValueError(
                "the learner asks for run.steps, but the run is planned in minutes; give --steps, "
                "or train while run.progress < 1"
            )
        return int(self.plan.length["steps"])

    @property
    def seconds(self) -> float:
        """The time that it has trained for, without evaluations and saves."""
        return self._journal.seconds

    @property
    def progress(self) -> float:
        """From 0 to 1: the share of its steps that have been reported, or of its minutes."""
        return min(1, self.plan.progress_at(max(self._journal.step, 0), self.seconds))

    @property
    def options(self) -> dict[str, str]:
        """The game's options, with the observation that policies get, as text."""
        both = _native.canonical_options(self.game, self.plan.options | (self._observation or {}))
        return _native.single_options(both)

    @property
    def init_from(self) -> Path | None:
        """The folder of the run whose weights the learner is to start from, if there is one."""
        self._has_start_to_take = False
        return self._resources.start

    def env_options(self, **own: Any) -> dict[str, Any]:
        """The run's options and the learner's ``own``, for an environment to train in.

        Policies then get the observation that these describe. The learner's other options, such as
        ``reward="sign"``, hold for its training alone.
        """
        table = _native.option_table(self.game)
        asked = _native.canonical_options(self.game, as_text(own))
        for name in own.keys() & {*self.plan.options, *(self.plan.given_options or ())}:
            ours, theirs = (o.get(name, table[name]["default"]) for o in (self.plan.options, asked))
            if ours != theirs:
                raise ValueError(f"the run has {name}={ours}, but its learner asks for {theirs}")
        both = _native.canonical_options(self.game, as_text(self.plan.options | own))
        if self.plan.levels_to_score(both) != self.plan.levels_to_score(self.plan.options):
            raise ValueError("the learner asks for levels of which some are held out")
        chosen = {
            name: value
            for name, value in both.items()
            if name not in self.plan.options and table[name]["scope"] == "observation"
        }
        if self._observation not in (None, chosen):
            raise ValueError(
                f"the run's policies get the observation {self._observation}, not {chosen}; make "
                "an environment with another one through gridcade.make_vec"
            )
        self._observation, self._scorer = chosen, None
        # Stable-Baselines3's and JAX's environments have other defaults for these.
        return (
            {name: table[name]["default"] for name in ("dtype", "channels_last")}
            | self.plan.options
            | own
        )

    def make_vec(self, num_envs: int = 1, **own: Any) -> VectorEnv:
        """A batch with `env_options`."""
        return make_vec(
            self.game, num_envs, **{"num_threads": self.threads} | self.env_options(**own)
        )

    def make(self, **own: Any) -> Env:
        """One environment with `env_options`."""
        return make(self.game, **self.env_options(**own))

    def log(self, step: SupportsIndex, /, **numbers: Any) -> None:
        """Records numbers. ``step`` is how many steps have been taken, in all environments."""
        if step is not self._journal.step or not self._is_open:
            self._reach(step)
        self._journal.open_row.add(numbers)

    def log_episodes(self, step: SupportsIndex, scores: Iterable[float], game: str = "") -> None:
        """Records the scores of training episodes that have ended. Several games need ``game``."""
        self._reach(step)
        self._journal.open_row.add_episodes(scores, self.plan.suffixes[game or self.game])

    def evaluation_is_due(self, step: SupportsIndex) -> bool:
        """For a learner whose policy takes time to make."""
        self._reach(step)
        return self.progress >= self._next_point

    def evaluate(self, step: SupportsIndex, policy: Callable[..., Any]) -> None:
        """Plays whole episodes with the policy, but only when a point on the curve is due."""
        if not self.evaluation_is_due(step):
            return
        with CLOCK.stopped():
            for column, score in self._scoring().point(policy).items():
                self._journal.open_row.set(column, score)
        self._schedule_after(self.progress)

    def save(self, name: str, write: Callable[[Path], object], *, now: bool = False) -> None:
        """Keeps state to resume from, in the folder's file of that name, when a save is due.

        ``write`` gets a path to write, which then takes the file's place. From the first call on, a
        Ctrl-C waits for the next, so that it loses nothing.
        """
        if not self._keeps_state:
            self._require_open()
            self._keeps_state, self._next_write = True, 0
            self._saving.enter_context(STOP.deferred())
        stops = STOP.asked
        pauses = time.perf_counter() >= self._pause and not self._journal.went_back
        if now or stops or pauses or time.perf_counter() >= self._next_write:
            self._write(lambda: self._replace(name, write, is_needed=now or stops or pauses))
        if stops:
            raise KeyboardInterrupt(f"stopped and saved in {self.folder}")
        if pauses and self.progress < 1:
            raise Paused

    def go_on_from(self, step: int, seconds: float, log: list[Any] | None = None) -> None:
        """For a learner whose own state has the run's place, and perhaps its log."""
        self._has_start_to_take = False
        self._journal.go_on_from(step, seconds, log)
        self._begin()

    def finish(self, policy: Callable[..., Any]) -> dict[str, Any]:
        """Scores the final policy, closes the run, and returns what ``result.json`` then holds."""
        if not callable(policy):
            raise TypeError(
                f"the policy is {policy!r}; it must be a function from observations to actions"
            )
        self._saving.close()
        if STOP.asked:  # Also if the learner has caught that, and returned what it had.
            raise KeyboardInterrupt(f"stopped in {self.folder}")
        journal = self._journal
        self._reach(max(journal.step, int(self.plan.length.get("steps", 0))))
        with CLOCK.stopped():
            final = self._scoring().final(policy)
            for column, scores in final.items():
                journal.open_row.set(column, scores["mean"])
            journal.end_row()
            steps, seconds = journal.step, journal.rows[-1]["seconds"]
            result = {
                **head_of(self.plan, self._observation or {}, self.options),
                "threads": self.threads or _native.available_cpus(),
                "steps": steps,
                "seconds": seconds,
                "samples_per_second": steps / seconds,
                **self._scoring().summary(final, journal.rows),
            }
            _unless_in_use(journal.write)
            _unless_in_use(lambda: save_curve(self.folder / files.CURVE, by_game(result)))
            write_result(self.folder, result)
        self.result = result
        self._release()
        return result

    def close(self) -> None:
        """Writes the log, and gives up the folder."""
        try:
            if self._is_open:
                self._journal.end_row()
                _unless_in_use(self._journal.write)
        finally:
            self._release()

    def __enter__(self) -> "Run":
        self._stack.enter_context(STOP.watched())
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None
    ) -> None:
        self.close()

    def _release(self) -> None:
        self._is_open = False
        self._journal.close()
        self._saving.close()
        self._stack.close()

    def _require_open(self) -> None:
        if not self._is_open:
            raise RuntimeError(f"the run in {self.folder} is closed")

    def _reach(self, step: SupportsIndex) -> None:
        self._require_open()
        has_begun = self._journal.has_begun
        has_ended_row = self._journal.reach(step)
        if not has_begun:
            self._begin()
        elif has_ended_row and not self._keeps_state and time.perf_counter() >= self._next_write:
            self._write(lambda: None)

    def _begin(self) -> None:
        """The learner has shown where it goes on from."""
        journal = self._journal
        if self._has_start_to_take and not journal.rows:
            raise ValueError(
                f"the run is to start from {self._resources.start}, but its learner has not read "
                "run.init_from to load the weights"
            )
        if journal.went_back and not journal.rows and self.plan.earlier_plans:
            self.plan = dataclasses.replace(self.plan, earlier_plans=[])
            files.write_plan(self.folder, self.plan)
        column = EVALUATION + next(iter(self.plan.suffixes.values()))
        for row in [row for row in journal.rows if column in row][-1:]:
            self._schedule_after(journal.progress_of(row))

    def _schedule_after(self, progress: float) -> None:
        self._next_point = next((share for share in CURVE_SHARES if share > progress), math.inf)

    def _scoring(self) -> Scorer:
        self._scorer = self._scorer or Scorer(self.plan, self.options, self.threads)
        return self._scorer

    def _write(self, write_state: Callable[[], None]) -> None:
        """The log goes first, so that it always reaches as far as the learner's state."""
        start = time.perf_counter()
        with CLOCK.stopped():
            _unless_in_use(self._journal.write)
            write_state()
        end = time.perf_counter()
        self._next_write = end + max(SECONDS_BETWEEN_SAVES, _SAVE_SPACING * (end - start))

    def _replace(self, name: str, write: Callable[[Path], object], is_needed: bool) -> None:
        def replace() -> None:
            with replacing(self.folder / name) as draft:
                write(draft)

        while not _unless_in_use(replace) and is_needed:
            time.sleep(1)


def _unless_in_use(write: Callable[[], None]) -> bool:
    try:
        write()
    except InUse as error:
        print(f"gridcade: {error}", file=sys.stderr)
        return False
    return True


def _earlier_log(file: Path) -> list[Any]:
    try:
        return read_log(file)
    except _native.BadFile as error:
        raise _native.BadFile(f"{error}; mend it, or delete it to go on without it") from None


def _refuse_other_work(folder: Path, plan: Plan) -> None:
    if files.has_result(folder):
        raise FileExistsError(f"{folder} holds a finished run; choose another folder")
    if not files.has_work(folder):
        return
    if (there := files.read_plan(folder)) is None:
        raise FileExistsError(f"{folder} is not empty; choose another folder")
    if difference := plan.difference_from(there):
        raise ValueError(
            "{} is {}, but the unfinished run in {folder} has {}; choose another folder".format(
                *difference, folder=folder
            )
        )
