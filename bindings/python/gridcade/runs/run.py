"""`Run`, through which every learner trains: ours, and the user's own."""

import dataclasses
import math
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from types import TracebackType
from typing import Any, SupportsIndex

from gridcade import _native
from gridcade._env.bots import KeptBots
from gridcade._env.options import as_text, joined
from gridcade._env.usage import Usage, environments_made
from gridcade._support.extras import require
from gridcade.aliases import Games, Levels, PathLike
from gridcade.catalogue.loading import source_of
from gridcade.catalogue.registry import make, make_vec
from gridcade.env import Env
from gridcade.players.functions import options_of
from gridcade.policies.files import PLAN
from gridcade.runs import folder as files
from gridcade.runs.arguments import length_of, new_plan, threads_in
from gridcade.runs.code import Code, LateImports
from gridcade.runs.curve import save_curve
from gridcade.runs.evaluator import CURVE_SHARES, Scorer
from gridcade.runs.init_from import Starts
from gridcade.runs.log import EVALUATION, read_log
from gridcade.runs.opponents import keep_copies, read_bots, with_copies
from gridcade.runs.plan import Plan
from gridcade.runs.progress import CLOCK, Journal
from gridcade.runs.results import by_game, head_of, write_result
from gridcade.runs.saving import Saver
from gridcade.runs.settings import as_recorded, fields_of
from gridcade.runs.spaces import Spaces
from gridcade.runs.stopping import STOP
from gridcade.vector_env import VectorEnv


@dataclasses.dataclass(frozen=True)
class Resources:
    """What a run is trained with. Unlike its plan, these may change when it is resumed."""

    device: str = "cpu"
    threads: int | None = None
    #: The folder of the run that it starts from.
    start: Path | None = None
    #: It raises `Paused` at its first save after so many seconds.
    pause_after: float = math.inf
    bots: KeptBots = dataclasses.field(default_factory=dict)


class Run:
    """One training of one game from one seed, by any algorithm, which reports can compare.

    It is planned for ``steps``, or for ``minutes``. ``label`` is what reports call it, and
    ``settings`` (a dict, a dataclass or a namespace, of plain values) is what they tell its
    variants apart by. The other keywords are the game's options.

    The folder is locked until the run is closed. It must be new, or hold this run, unfinished.
    If its code has changed since, it goes on only with ``allow_changed_code``. Without `finish`,
    the run stays unfinished. docs/own-algorithm.md shows how to use it.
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
        settings: object = None,
        held_out: Levels | None = None,
        init_from: PathLike | None = None,
        allow_changed_code: bool = False,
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
        plan.settings = _recorded({} if settings is None else settings, plan)
        plan.given = sorted(plan.settings)
        start = starts.folder_for(plan.game, plan.seed) if starts else None
        folder, code = Path(folder), Code.of_script(sys._getframe(1))
        bots = read_bots(plan.options, folder if files.has_work(folder) else None)
        plan.game_source = source_of(plan.game, bots)
        resources = Resources("cpu", threads_in(game, options), start, bots=bots)
        _refuse_other_work(folder, plan)
        with ExitStack() as stack:
            stack.enter_context(files.sole_use_of(folder))
            if there := _refuse_other_work(folder, plan):
                if (changed := there.change_in(code)) and not allow_changed_code:
                    raise ValueError(
                        f"{changed} has changed since the run in {folder} began; choose another "
                        "folder, or go on with allow_changed_code=True"
                    )
                there.take(code, has_work=True)
                plan.earlier_code = there.earlier_code
            plan.take(code)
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
        folder = folder.absolute()  # The learner may change the current folder.
        self.folder, self.game, self.seed = folder, plan.game, plan.seed
        #: The device and the number of threads that the user has asked for. None is every CPU.
        self.device, self.threads = resources.device, resources.threads
        has_log = (folder / PLAN).exists() and (folder / files.LOG).exists()
        earlier = _earlier_log(folder / files.LOG) if has_log else []
        # With state to go on from, a learner has already taken its start.
        self._has_state = files.has_state(folder)
        self._has_start_to_take = resources.start is not None and not self._has_state
        files.write_plan(folder, plan)
        keep_copies(resources.bots, folder)
        #: What `finish` has returned.
        self.result: dict[str, Any] | None = None
        self._journal = Journal(folder, plan, earlier)
        self._saver = Saver(folder, self._journal, resources.pause_after, resources.bots)
        self._stack = ExitStack()
        self._spaces = Spaces(plan, self._stack.enter_context(environments_made()))
        self._late_imports = LateImports(plan.source or "", plan.helpers, plan.settings)
        #: The environments that it has made, and the steps that were taken before or beside them.
        self._usages: list[Usage] = []
        self._other_steps = 0
        self._scorer: tuple[dict[str, str], Scorer] | None = None
        self._is_open = True
        self._next_point = 0.0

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
        return self._journal.progress

    @property
    def options(self) -> dict[str, str]:
        """The game's options, with the observation that policies get, as text."""
        return with_copies(self.recorded_options, self.plan.options, self.folder)

    @property
    def recorded_options(self) -> dict[str, str]:
        """They name an opponent as the user did, where `options` name the run's copy of it."""
        both = _native.canonical_options(self.game, self.plan.options | self._spaces.chosen)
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
        return self._ask(own, is_own=False)

    def _ask(self, own: Mapping[str, Any], is_own: bool) -> dict[str, Any]:
        table, kept = _native.option_table(self.game), self.options
        # The learner may hand back the run's own opponent, under either of its names.
        own = {k: v for k, v in own.items() if k not in self._resources.bots or v != kept[k]}
        asked = _native.canonical_options(self.game, as_text(own))
        for name in own.keys() & {*self.plan.options, *(self.plan.given_options or ())}:
            ours, theirs = (o.get(name, table[name]["default"]) for o in (self.plan.options, asked))
            if ours != theirs:
                raise ValueError(f"the run has {name}={ours}, but its learner asks for {theirs}")
        both = _native.canonical_options(self.game, as_text(self.plan.options | own))
        if self.plan.levels_to_score(both) != self.plan.levels_to_score(self.plan.options):
            raise ValueError("the learner asks for levels of which some are held out")
        self._spaces.ask(both, own, is_own)
        # Stable-Baselines3's and JAX's environments have other defaults for these.
        defaults = {name: table[name]["default"] for name in ("dtype", "channels_last")}
        bots = {name: kept[name] for name in self._resources.bots}
        return defaults | self.plan.options | own | bots

    def make_vec(self, num_envs: int = 1, **own: Any) -> VectorEnv:
        """A batch with `env_options`."""
        options = {"num_threads": self.threads} | self._ask(own, is_own=True)
        envs = make_vec(self.game, num_envs, **options)
        self._count(envs._usage)
        return envs

    def make(self, **own: Any) -> Env:
        """One environment with `env_options`."""
        env = make(self.game, **self._ask(own, is_own=True))
        self._count(env._usage)
        return env

    def log(self, step: SupportsIndex, /, **numbers: Any) -> None:
        """Records numbers. ``step`` is how many steps have been taken, in all environments."""
        if step is not self._journal.step or not self._is_open:
            self._reach(step)
        self._journal.open_row.add(numbers)

    def log_episodes(self, step: SupportsIndex, scores: Iterable[float], game: str = "") -> None:
        """Records the scores of training episodes that have ended. Several games need ``game``."""
        if (suffix := self.plan.suffixes.get(game or self.game)) is None:
            raise ValueError(
                f"game is {game!r}; it must be one of: {', '.join(self.plan.suffixes)}"
            )
        self._reach(step)
        self._journal.open_row.add_episodes(scores, suffix)

    def evaluation_is_due(self, step: SupportsIndex) -> bool:
        """For a learner whose policy takes time to make."""
        self._reach(step)
        return self.progress >= self._next_point

    def evaluate(self, step: SupportsIndex, policy: Callable[..., Any]) -> None:
        """Plays whole episodes with the policy, but only when a point on the curve is due."""
        if not self.evaluation_is_due(step):
            return
        with CLOCK.stopped():
            for column, score in self._scorer_of(policy).point(policy).items():
                self._journal.open_row.set(column, score)
        self._schedule_after(self.progress)

    def save(self, name: str, write: Callable[[Path], object], *, now: bool = False) -> None:
        """Keeps state to resume from, in the folder's file of that name, when a save is due.

        ``write`` gets a path to write, which then takes the file's place. From the first call on, a
        Ctrl-C waits for the next, so that it loses nothing. `finish` makes the last save, if that
        was not due.
        """
        self._require_open()
        self._require_start_taken()
        self._saver.save(name, write, now)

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
        self._require_open()
        self._saver.close()
        if STOP.asked:  # Also if the learner has caught that, and returned what it had.
            raise KeyboardInterrupt(f"stopped in {self.folder}")
        journal, steps = self._journal, self._steps_taken()
        if not journal.has_begun:
            self._has_start_to_take &= not self._saver.has_saved_state
            if self._has_state and not self._counted_steps():
                journal.go_on_from(journal.earlier_step, None)
            else:
                self._reach(0)
        self._reach(steps or max(journal.step, 0))
        self._saver.catch_up()
        with CLOCK.stopped():
            self._saver.write_log()  # It holds the length, if the policy should raise.
            scorer = self._scorer_of(policy)
            final = scorer.final(policy)
            for column, scores in final.items():
                journal.open_row.set(column, scores["mean"])
            journal.end_row()
            seconds = journal.rows[-1]["seconds"]
            late = self._late_imports.hashes() if self.plan.source else {}
            plan = dataclasses.replace(self.plan, late_helpers=late)
            result = {
                **head_of(plan, self._spaces.chosen, self.recorded_options),
                "threads": self.threads or _native.available_cpus(),
                "steps": steps,
                "seconds": seconds,
                "samples_per_second": steps and steps / seconds,
                **scorer.summary(final, journal.rows if steps else []),
            }
            self._saver.write_log()
            write_result(self.folder, result)
            self.result = result
            try:
                save_curve(self.folder / files.CURVE, by_game(result))
            except Exception as error:  # No picture is worth a run.
                print(f"gridcade: the run has no {files.CURVE}: {error}", file=sys.stderr)
            finally:
                self._release()
        return result

    def close(self) -> None:
        """Writes the log, and gives up the folder."""
        try:
            if self._is_open:
                self._journal.end_row()
                self._saver.write_log()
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
        self._saver.close()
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
        elif has_ended_row:
            self._saver.keep_log()
        if STOP.asked:
            self._saver.stop_if_kept_waiting()

    def _count(self, usage: Usage) -> None:
        usage.is_made_by_a_run = True
        self._usages.append(usage)

    def _counted_steps(self) -> int:
        return sum(usage.steps for usage in self._usages)

    def _steps_taken(self) -> int | None:
        """Its environments' count or the last report, whichever is more. None if neither tells."""
        journal, counted = self._journal, self._counted_steps()
        if journal.has_begun:
            return max(journal.step, self._other_steps + counted) or None
        if self._has_state:  # Only a report could show where the learner has gone on from.
            return None if counted else journal.earlier_step or None
        return counted or None

    def _require_start_taken(self) -> None:
        if self._has_start_to_take:
            raise ValueError(
                f"the run is to start from {self._resources.start}, but its learner has not read "
                "run.init_from to load the weights"
            )

    def _begin(self) -> None:
        """The learner has shown where it goes on from."""
        journal = self._journal
        self._require_start_taken()
        self._spaces.settle(self.plan.length.get("steps", 0))
        self._other_steps = max(0, journal.step - self._counted_steps())
        starts_again = not journal.rows and (journal.went_back or not self._has_state)
        if starts_again and self.plan.earlier_plans:
            self.plan = dataclasses.replace(self.plan, earlier_plans=[])
            files.write_plan(self.folder, self.plan)
        column = EVALUATION + next(iter(self.plan.suffixes.values()))
        for row in [row for row in journal.rows if column in row][-1:]:
            self._schedule_after(journal.progress_of(row))

    def _schedule_after(self, progress: float) -> None:
        self._next_point = next((share for share in CURVE_SHARES if share > progress), math.inf)

    def _scorer_of(self, policy: Callable[..., Any]) -> Scorer:
        if (own := options_of(policy)) is not None:
            self._spaces.take_from_policy(own)
        self._spaces.settle(self.plan.length.get("steps", self._journal.step))
        options = self.recorded_options
        if self._scorer is None or self._scorer[0] != options:
            self._scorer = options, Scorer(self.plan, options, self.threads, self.folder)
        return self._scorer[1]


def _recorded(settings: object, plan: Plan) -> dict[str, Any]:
    """Without those that only name the seed or the game, and would keep like runs apart."""

    def is_the_runs_own(name: str, value: Any) -> bool:
        with suppress(ValueError):
            if isinstance(value, str) and _native.game_name(value) == plan.game:
                return True
        return name == "seed" and value == plan.seed

    given = settings if isinstance(settings, Mapping) else fields_of(settings)
    if given is None:
        raise TypeError(
            f"settings is a {type(settings).__name__}; give a dict, a dataclass or a namespace"
        )
    recorded = {str(name): as_recorded(name, value) for name, value in given.items()}
    return {name: value for name, value in recorded.items() if not is_the_runs_own(name, value)}


def _earlier_log(file: Path) -> list[Any]:
    try:
        return read_log(file)
    except _native.BadFile as error:
        raise _native.BadFile(f"{error}; mend it, or delete it to go on without it") from None


def _refuse_other_work(folder: Path, plan: Plan) -> Plan | None:
    """Returns the plan of the same run, if that has kept some work here."""
    if files.has_result(folder):
        raise FileExistsError(f"{folder} holds a finished run; choose another folder")
    if not files.has_work(folder):
        return None
    if (there := files.read_plan(folder)) is None:
        raise FileExistsError(f"{folder} is not empty; choose another folder")
    if difference := plan.difference_from(there):
        raise ValueError(
            "{} is {}, but the unfinished run in {folder} has {}; choose another folder".format(
                *difference, folder=folder
            )
        )
    return there
