"""A run's folder. Nothing in it is removed before what replaces it has been written."""

import csv
import io
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from gridcade import _native
from gridcade.files import DRAFTS, draft_beside, not_written, write_text
from gridcade.train.checkpoint import FILE_NAMES, LOSSES, Checkpoint, mean_score
from gridcade.train.curve import save_curve

LOG, _CURVE, RESULT = "log.csv", "curve.png", "result.json"
KEPT_PREFIX = "finished-"


@contextmanager
def sole_use_of(folder: Path) -> Iterator[None]:
    """Also clears away what a killed process was writing."""
    with closing(_native.FolderLock(os.fsencode(folder))) as lock:
        if not lock.held():
            raise RuntimeError(f"another process is training in {folder}")
        for draft in folder.glob(DRAFTS):
            shutil.rmtree(draft) if draft.is_dir() else draft.unlink()
        yield


def has_checkpoint(folder: Path) -> bool:
    return any((folder / name).exists() for name in FILE_NAMES)


def has_result(folder: Path) -> bool:
    return (folder / RESULT).exists()


def keep_finished_run(folder: Path, steps: int) -> None:
    """Copies the run into a folder within, which serves as an agent as any run's folder does."""
    kept = folder / f"{KEPT_PREFIX}{steps}"
    if kept.exists():  # An earlier try to go on got no further than this.
        return
    draft = draft_beside(kept)
    try:
        draft.mkdir()
        for name in (*FILE_NAMES, LOG, _CURVE, RESULT):
            if (folder / name).exists():
                shutil.copy2(folder / name, draft)
        draft.rename(kept)
    except OSError as error:
        raise not_written(kept, error) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def save_run(folder: Path, run: Checkpoint) -> None:
    """Writes the checkpoint and the log, and then removes what they have outdated."""
    run.save(folder / FILE_NAMES[0])
    for name in (*FILE_NAMES[1:], RESULT, _CURVE):
        (folder / name).unlink(missing_ok=True)
    ends = run.suffixes.values()
    scores = [name + end for end in ends for name in ("episodes", "mean_score")]
    columns = ["steps", "seconds", *scores, *LOSSES]
    columns += ["held_out_score"] if run.held_out else []
    held_out = dict(run.held_out_scores)
    text = io.StringIO()
    table = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
    table.writeheader()
    for row in run.log:
        means = {f"mean_score{end}": mean_score(row, end) for end in ends}
        table.writerow({**row, **means, "held_out_score": held_out.get(int(row["steps"]))})
    write_text(folder / LOG, text.getvalue())


def save_result(folder: Path, run: Checkpoint, result: dict[str, Any]) -> None:
    save_curve(folder / _CURVE, run, result)
    write_text(folder / RESULT, json.dumps(result, indent=2) + "\n")
