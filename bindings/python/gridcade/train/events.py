"""Writes a run's log as TensorBoard events."""

import io
import time
from pathlib import Path

from gridcade.files import not_written
from gridcade.train.checkpoint import LOSSES, Checkpoint, mean_score


class EventFile:
    """Holds what is learned from now on, so a run has one more file each time it is resumed.

    It only gets what has been saved, so no step is written twice after a kill. It grows in place,
    since TensorBoard follows a file that it has open.
    """

    def __init__(self, folder: Path, run: Checkpoint) -> None:
        self._written = len(run.log)
        # TensorBoard reads the files in the order of their names.
        self._path = folder / f"events.out.tfevents.{self._written:010d}"

    def append(self, run: Checkpoint) -> None:
        # Here, so that a checkpoint can be played without them.
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.compat.proto.summary_pb2 import Summary
        from tensorboard.summary.writer.record_writer import RecordWriter

        if self._written == len(run.log):
            return
        content = io.BytesIO()
        records = RecordWriter(content)
        held_out, ends, now = dict(run.held_out_scores), run.suffixes.values(), time.time()
        for update in range(self._written, len(run.log)):
            row = run.log[update]
            scalars = {f"train/{name}": row[name] for name in LOSSES}
            scalars["train/samples_per_second"] = row["steps"] / row["seconds"]
            for end in ends:
                if (mean := mean_score(row, end)) is not None:
                    scalars[f"score/training{end}"] = mean
            if row["steps"] in held_out:
                scalars["score/held_out"] = held_out[int(row["steps"])]
            values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
            then = now - (run.log[-1]["seconds"] - row["seconds"])
            event = Event(wall_time=then, step=int(row["steps"]), summary=Summary(value=values))
            records.write(event.SerializeToString())
        try:
            with self._path.open("ab") as file:
                file.write(content.getvalue())
        except OSError as error:
            raise not_written(self._path, error) from error
        self._written = len(run.log)
