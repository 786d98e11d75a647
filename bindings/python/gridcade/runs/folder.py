"""A run's folder. Nothing in it is removed before what replaces it has been written."""

import dataclasses
import json
import os
import re
import shutil
import sys
import weakref
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from gridcade import _native
from gridcade._env.bots import checkpoint_in
from gridcade._env.options import BOT_OPTIONS, without_bots
from gridcade._support.extras import require
from gridcade._support.files import DRAFTS, draft_beside, not_written, refuse_newer, replacing
from gridcade.policies.files import CHECKPOINTS, FINAL_NETWORK, PLAN
from gridcade.policies.options import observation_in
from gridcade.policies.saved import SavedNetwork
from gridcade.runs.plan import Plan

LOG, CURVE, RESULT, OUTPUT = "log.csv", "curve.png", "result.json", "output.txt"
LOCK = ".lock"
#: A run keeps under these names its copy of each checkpoint that an option names.
BOTS = {name: f"{name}.safetensors" for name in BOT_OPTIONS}
OUR_FILES = (PLAN, LOG, CURVE, RESULT, OUTPUT, LOCK, FINAL_NETWORK)
EVENTS = re.compile(r"events\.out\.tfevents\.\d{10}")
_KEPT = re.compile(r"finished-(\d+)")
_RESCUED = "unplayable-network.pt"
_PLAN_VERSION = 2
_locks: weakref.WeakSet[_native.FolderLock] = weakref.WeakSet()


@contextmanager
def sole_use_of(folder: Path) -> Iterator[None]:
    """Makes the folder if need be, and clears away what a killed process was writing."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file, and a run needs a folder")
    folder.mkdir(parents=True, exist_ok=True)
    with closing(_native.FolderLock(os.fsencode(folder))) as lock:
        if not lock.held():
            raise RuntimeError(f"another process is training in {folder}")
        _locks.add(lock)
        for draft in folder.glob(DRAFTS):
            shutil.rmtree(draft) if draft.is_dir() else draft.unlink()
        yield


def _leave_locks_to_parent() -> None:
    """A child that outlived a killed run would keep its folder locked."""
    for lock in _locks:
        lock.close()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_leave_locks_to_parent)


def has_checkpoint(folder: Path) -> bool:
    return any((folder / name).exists() for name in CHECKPOINTS)


def has_result(folder: Path) -> bool:
    return (folder / RESULT).exists()


def has_run(folder: Path) -> bool:
    return (folder / PLAN).exists() or has_result(folder) or has_checkpoint(folder)


def has_work(folder: Path) -> bool:
    """Whether a new run here would lose anything but the log of one that must start again."""
    return bool(_work_in(folder))


def has_state(folder: Path) -> bool:
    """Whether its learner has kept anything to go on from."""
    ends = RESULT, FINAL_NETWORK
    return any(name not in ends and not _KEPT.fullmatch(name) for name in _work_in(folder))


def _work_in(folder: Path) -> list[str]:
    ours = {LOCK, OUTPUT, PLAN}
    if (folder / PLAN).exists():
        ours |= {LOG, CURVE}
        with suppress(_native.BadFile):  # Without an opponent, a learner may use those names.
            options = getattr(read_plan(folder), "options", {})
            ours |= {BOTS[k] for k in BOTS.keys() & options.keys() if checkpoint_in(options[k])}
    return [
        file.name
        for file in (folder.iterdir() if folder.is_dir() else ())
        if not (file.name in ours or file.match(DRAFTS))
        and not (LOG in ours and EVENTS.fullmatch(file.name))
    ]


def contents_of(folder: Path) -> list[Path]:
    """Its files at any depth, but for the lock and for copies of its earlier ends."""
    tops = [top for top in folder.iterdir() if top.name != LOCK and not _KEPT.fullmatch(top.name)]
    return [file for top in tops for file in (top, *top.rglob("*")) if file.is_file()]


@contextmanager
def reading(file: Path, what: str, newest: int) -> Iterator[dict[str, Any]]:
    """Gives a JSON file's content. If the block finds it wanting, the file is damaged."""
    try:
        stored = json.loads(file.read_bytes())
        refuse_newer(file, int(stored.pop("format_version")), newest)
        yield stored
    except _native.BadFile:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise _native.BadFile(f"{file} is damaged, or is not a Gridcade {what}") from error


def read_plan(folder: Path) -> Plan | None:
    if not (folder / PLAN).exists():
        return None
    with reading(folder / PLAN, "run", _PLAN_VERSION) as fields:
        return Plan(**fields)


def write_plan(folder: Path, plan: Plan) -> None:
    """The run is unfinished from then on."""
    text = json.dumps({"format_version": _PLAN_VERSION, **plan.fields()}, indent=2) + "\n"
    with replacing(folder / PLAN) as draft:
        draft.write_bytes(text.encode())
        for name in (CURVE, RESULT):
            (folder / name).unlink(missing_ok=True)


def keep_network(folder: Path, plan: Plan, policy: Any) -> None:
    """Keeps a `gridcade.nn.Network`, with the run's options and not those of its training."""
    try:
        network = SavedNetwork.of(policy)
    except ValueError as error:
        with replacing(folder / _RESCUED) as draft:
            require("torch", "torch").save(policy.state_dict(), draft)
        raise ValueError(f"{error}. Its state_dict() is in {folder / _RESCUED}") from None
    if network is None:  # It would be that of an earlier end.
        return (folder / FINAL_NETWORK).unlink(missing_ok=True)
    options = without_bots(_native.single_options(plan.options))
    options = options | observation_in(network.env_id, network.options)
    dataclasses.replace(network, env_id=plan.env_id, options=options).save(folder / FINAL_NETWORK)
    return None


def keep_finished_run(folder: Path, steps: int) -> None:
    """Copies the run into a folder within, which serves as an agent as any run's folder does."""
    kept = folder / f"finished-{steps}"
    if kept.exists():  # An earlier try to go on got no further than this.
        return
    files = [file for file in contents_of(folder) if not EVENTS.fullmatch(file.name)]
    draft = draft_beside(kept)
    try:
        for file in files:
            (copy := draft / file.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, copy)
        draft.rename(kept)
    except OSError as error:
        raise not_written(kept, error) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def earlier_ends(folder: Path, steps: int) -> list[Path]:
    """The copies that were kept of a run before it had taken so many steps, oldest first."""
    home = folder.parent if _KEPT.fullmatch(folder.name) else folder
    copies = {int(m[1]): copy for copy in home.iterdir() if (m := _KEPT.fullmatch(copy.name))}
    return [copy for at, copy in sorted(copies.items()) if at < steps and has_result(copy)]


def find_runs(tops: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """The folders of the finished and of the unfinished runs, each once, however it is linked to.

    A copy that a run keeps of its own earlier end counts only if it is named.
    """
    found: dict[Path, Path] = {}
    for top in tops:
        if not top.is_dir():
            raise _native.BadFile(f"there is no folder or file {top}")
        if not (homes := list(_runs_below(top, set()))):
            raise _native.BadFile(f"there is no run in {top}")
        for home in homes:
            found.setdefault(home.resolve(), home)
    finished = [home for home in found.values() if has_result(home)]
    return finished, [home for home in found.values() if not has_result(home)]


def _runs_below(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """A link that leads nowhere may have led to a run, so it counts as an unfinished one."""
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    if is_run := has_run(folder):
        yield folder
    for child in sorted(folder.iterdir()):
        if is_run and (_KEPT.fullmatch(child.name) or child.name.startswith(".")):
            continue
        if child.is_dir():
            yield from _runs_below(child, seen)
        elif not (is_run or child.exists()):
            yield child


def refuse_other_work(folder: Path, plan: Plan) -> Plan | None:
    """Returns the plan of the same run, if that has kept some work here."""
    if has_result(folder):
        raise FileExistsError(f"{folder} holds a finished run; choose another folder")
    if not has_work(folder):
        return None
    if (there := read_plan(folder)) is None:
        raise FileExistsError(f"{folder} is not empty; choose another folder")
    if difference := plan.difference_from(there):
        raise ValueError(
            "{} is {}, but the unfinished run in {folder} has {}; choose another folder".format(
                *difference, folder=folder
            )
        )
    return there
