"""Writes a run's log as TensorBoard events."""

import io
import time
from collections.abc import Sequence
from pathlib import Path

from gridcade._support.files import not_written
from gridcade.runs.folder import EVENTS
from gridcade.runs.log import EPISODES, EVALUATION, HELD_OUT, MEAN_SCORE, Entry

_SCORE_TAGS = {MEAN_SCORE: "training", EVALUATION: "evaluation", HELD_OUT: "held_out"}


class EventFile:
    """Holds the entries from the ``first`` on, so a run has one more file each time it is resumed.

    It grows in place, since TensorBoard follows a file that it has open. One that starts at the
    first entry empties all others.
    """

    def __init__(self, folder: Path, first: int) -> None:
        self._written, self._is_first = first, first == 0
        # TensorBoard reads the files in the order of their names, and no name a second time.
        used = [int(file.suffix[1:]) for file in folder.iterdir() if EVENTS.fullmatch(file.name)]
        self._path = folder / f"events.out.tfevents.{max(used, default=-1) + 1:010d}"

    def append(self, entries: Sequence[Entry]) -> None:
        # These come late, so that a report can be made without TensorBoard.
        from tensorboard.compat.proto.event_pb2 import Event, SessionLog
        from tensorboard.compat.proto.summary_pb2 import Summary
        from tensorboard.summary.writer.record_writer import RecordWriter

        content = io.BytesIO()
        records, now = RecordWriter(content), time.time()
        if self._is_first:
            # TensorBoard forgets what it has read at any start but the first that it sees.
            start = Event(wall_time=now, session_log=SessionLog(status=SessionLog.START))
            for event in (Event(wall_time=now, file_version="brain.Event:2"), start, start):
                records.write(event.SerializeToString())
        for entry in entries[self._written :]:
            values = [Summary.Value(tag=k, simple_value=v) for k, v in _scalars_in(entry).items()]
            then = now - (entries[-1]["seconds"] - entry["seconds"])
            event = Event(wall_time=then, step=int(entry["steps"]), summary=Summary(value=values))
            records.write(event.SerializeToString())
        try:
            for file in self._path.parent.iterdir() if self._is_first else ():
                if EVENTS.fullmatch(file.name):
                    file.write_bytes(b"")  # TensorBoard would wait for ever for one that is gone.
            if content.tell():
                with self._path.open("ab") as opened:
                    opened.write(content.getvalue())
        except (
            PermissionError
        ):  # Another program has a file open, on Windows. The entries can wait.
            return
        except OSError as error:
            raise not_written(self._path, error) from error
        self._written, self._is_first = len(entries), False


def _scalars_in(entry: Entry) -> dict[str, float]:
    scalars = (
        {"train/samples_per_second": entry["steps"] / entry["seconds"]} if entry["seconds"] else {}
    )
    for name, value in entry.items():
        stem, slash, game = name.partition("/")
        if stem in _SCORE_TAGS:
            scalars[f"score/{_SCORE_TAGS[stem]}{slash}{game}"] = value
        elif stem not in ("steps", "seconds", EPISODES):
            scalars[name if slash else f"train/{name}"] = value
    return scalars
