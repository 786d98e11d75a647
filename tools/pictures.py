"""Draws the pictures of the games, and the reference curves, in docs/images."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image as Pillow

import gridcade
from gridcade.aliases import Image
from gridcade.drawing.encoding import picture_of, write_gif
from gridcade.drawing.frames import ReplayFrames
from gridcade.experiments import report

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SECONDS = 8
RATE = 15
# Far enough into an episode for the field to be busy.
FIRST_STEP = 330
STRIP_HEIGHT = 240


def clip(game: str) -> tuple[list[Image], Image]:
    drawn = ReplayFrames(gridcade.Replay.play(game, "expert", 0, 2 * FIRST_STEP))
    count = round(SECONDS * drawn.frames_per_second)
    frames = list(itertools.islice(drawn.frames(FIRST_STEP), count))
    return [frames[i * count // (SECONDS * RATE)] for i in range(SECONDS * RATE)], drawn.palette


def strip(clips: list[list[Image]], palette: Image) -> Iterator[Image]:
    """The clips side by side, smoothly scaled to one height and matched to the palette again."""
    colours = picture_of(clips[0][0], palette)
    for frames in zip(*clips, strict=True):
        parts = []
        for frame in frames:
            size = round(frame.shape[1] * STRIP_HEIGHT / frame.shape[0]), STRIP_HEIGHT
            small = picture_of(frame, palette).convert("RGB").resize(size, Pillow.Resampling.BOX)
            parts.append(np.pad(np.array(small), ((0, 0), (3, 3), (0, 0))))
        whole = Pillow.fromarray(np.hstack(parts))
        yield np.array(whole.quantize(palette=colours, dither=Pillow.Dither.NONE))


def write_levels() -> None:
    rows = []
    for game in ("pacman", "crush_roller", "breakout"):
        envs = gridcade.make_vec(game, 4, levels=range(4), render_mode="rgb_array")
        envs.reset(seed=0, options={"level_id": range(4)})
        row = np.hstack([np.pad(frame, ((8, 8), (8, 8), (0, 0))) for frame in envs.render() or ()])
        size = 1100, round(1100 * row.shape[0] / row.shape[1])
        rows.append(Pillow.fromarray(row).resize(size, Pillow.Resampling.BOX))
    Pillow.fromarray(np.vstack(rows)).quantize(128).save(IMAGES / "levels.png", optimize=True)


def write_training() -> None:
    report(reference=True).figures()["curves"].savefig(IMAGES / "training.png", dpi=85)


def write_minatar() -> None:
    clips = [clip(game) for game in gridcade.games("minatar")]
    palette = clips[0][1]
    write_gif(IMAGES / "minatar.gif", strip([one for one, _ in clips], palette), palette, RATE)


def write_capture() -> None:
    gridcade.record("capture", "trained", IMAGES / "capture.gif", seed=2, opponent="expert")


def write_failures() -> None:
    gridcade.evaluate("pacman", "trained").draw_lost_lives(IMAGES / "lost_lives.png")
    gridcade.record("pacman", "trained", IMAGES / "policy.png", show_policy=True)


def write_all() -> None:
    IMAGES.mkdir(exist_ok=True)
    clips = []
    for game in gridcade.games():
        frames, palette = clip(game)
        write_gif(IMAGES / f"{game}.gif", frames, palette, RATE)
        clips.append(frames)
    write_gif(IMAGES / "games.gif", strip(clips, palette), palette, RATE)
    write_minatar()
    write_capture()
    write_failures()
    write_levels()
    write_training()
