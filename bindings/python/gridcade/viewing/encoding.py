"""Encodes frames of palette indices."""

import contextlib
import itertools
import math
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image as Pillow

from gridcade.aliases import Image
from gridcade.extras import require

# Viewers slow down a GIF that is much faster.
_MAX_GIF_RATE = 34


def picture_of(frame: Image, palette: Image) -> Pillow.Image:
    picture = Pillow.fromarray(frame)
    picture.putpalette(palette.tobytes())
    return picture


def write_gif(out: Path | IO[bytes], frames: Iterable[Image], palette: Image, rate: float) -> None:
    """Pillow holds every frame in memory until the end."""
    stride = math.ceil(rate / _MAX_GIF_RATE)

    def pictures() -> Iterator[Pillow.Image]:
        for index, frame in enumerate(itertools.islice(frames, 0, None, stride)):
            # A GIF counts in hundredths of a second, so the rounding is carried forward.
            start, end = (round(100 * stride * at / rate) for at in (index, index + 1))
            picture = picture_of(frame, palette)
            picture.info["duration"] = 10 * (end - start)
            yield picture

    rest = pictures()
    next(rest).save(out, "GIF", save_all=True, append_images=rest, loop=0)


def write_mp4(out: Path, frames: Iterable[Image], palette: Image, rate: float) -> None:
    """Streams the frames to FFmpeg."""
    ffmpeg = require("imageio_ffmpeg", "video").get_ffmpeg_exe()
    frames = iter(frames)
    first = next(frames)
    height, width = first.shape
    # FFmpeg's pal8 is a frame's indices followed by its palette as BGRA.
    colours = np.column_stack([palette[:, ::-1], np.full(len(palette), 255, np.uint8)]).tobytes()
    command = [ffmpeg, "-v", "error", "-f", "rawvideo", "-pix_fmt", "pal8"]
    command += ["-s", f"{width}x{height}", "-r", str(rate), "-i", "-"]
    command += ["-c:v", "libx264", "-preset", "veryfast", "-crf", "20", "-pix_fmt", "yuv420p"]
    command += ["-movflags", "+faststart", "-f", "mp4", f"file:{out}"]
    with tempfile.TemporaryFile() as log:
        # If FFmpeg stops reading, its exit status and its log say why.
        with (
            contextlib.suppress(BrokenPipeError),
            subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log) as encoder,
        ):
            assert encoder.stdin is not None
            for frame in itertools.chain([first], frames):
                encoder.stdin.write(frame.tobytes() + colours)
        if encoder.wait() != 0:
            log.seek(0)
            raise OSError(f"FFmpeg failed: {log.read().decode(errors='replace').strip()}")
