"""Pictures of where an agent loses its lives, and films of how."""

import collections
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from gridcade import _native
from gridcade._env.options import without_bots
from gridcade._support.files import replacing
from gridcade.aliases import Array, Image, PathLike
from gridcade.catalogue.registry import make
from gridcade.drawing.frames import ReplayFrames
from gridcade.drawing.panels import with_caption
from gridcade.review import Episodes, LostLife
from gridcade.viewing.recording import WRITERS, kind_of, steps_for

_CELL_PIXELS = 20
_LINE_PIXELS = 22
_MOST_MAZES, _MAZES_IN_A_ROW = 6, 3
_LIVES_IN_A_GIF = 10
_PAUSE_SECONDS = 0.6
_PAPER, _GROUND, _INK = "white", "#dfe3ea", "#222222"
# Colour-blind readers can tell Okabe and Ito's colours apart. The first four are in the order of
# Pac-Man's ghosts: red, pink, cyan and orange.
_COLOURS = ("#D55E00", "#CC79A7", "#56B4E9", "#E69F00", "#009E73", "#0072B2", "#000000")
_STEPS = {"exit_up": (0, -1), "exit_left": (-1, 0), "exit_down": (0, 1), "exit_right": (1, 0)}


def draw(episodes: Episodes, level_ids: Sequence[int]) -> Pillow.Image:
    """A pie in each cell where lives were lost, on a panel for each maze."""
    options: dict[str, Any] = without_bots(_native.play_options(episodes.schedule.options))
    env = make(_native.game_of_task(episodes.schedule.game), **options)
    is_maze = _STEPS.keys() <= set(env.channels)
    by_maze: dict[int, list[LostLife]] = collections.defaultdict(list)
    for lost in episodes.lost_lives:
        by_maze[level_ids[lost.episode] if is_maze else -1].append(lost)
    causes = collections.Counter(lost.cause for lost in episodes.lost_lives)
    colours = dict(zip(dict.fromkeys([*env.cause_names, *causes]), itertools.cycle(_COLOURS)))

    panels = []
    worst_first = sorted(by_maze.items(), key=lambda item: -len(item[1]))
    for level, lives in worst_first[:_MOST_MAZES] or [(-1, [])]:
        planes, _ = env.reset(seed=episodes.seeds[lives[0].episode if lives else 0])
        title = f"level {level}: {len(lives)}" if level >= 0 else ""
        panels.append(_panel(dict(zip(env.channels, planes, strict=True)), lives, colours, title))
    head = f"{env.game}: {causes.total():,} lives lost in {len(episodes.seeds):,} episodes"
    if len(by_maze) > _MOST_MAZES:
        head += f". These are the {_MOST_MAZES} of {len(by_maze)} mazes that cost most."
    key = [(f"{cause} {n:,}", colours[cause]) for cause, n in causes.most_common()]
    return _page(head, key, panels)


def _panel(
    planes: dict[str, Array], lives: Sequence[LostLife], colours: dict[str, str], title: str
) -> Pillow.Image:
    rows, columns = next(iter(planes.values())).shape
    top = _LINE_PIXELS if title else 0
    panel = Pillow.new(
        "RGB", ((columns + 2) * _CELL_PIXELS, (rows + 2) * _CELL_PIXELS + top), _PAPER
    )
    pen = ImageDraw.Draw(panel)
    pen.text((_CELL_PIXELS, top), title, _INK, ImageFont.load_default(14), anchor="lm")

    def around(x: float, y: float, radius: float) -> tuple[float, float, float, float]:
        across, down = (x + 1.5) * _CELL_PIXELS, (y + 1.5) * _CELL_PIXELS + top
        return across - radius, down - radius, across + radius, down + radius

    if _STEPS.keys() <= planes.keys():
        for name, (dx, dy) in _STEPS.items():
            for y, x in np.argwhere(planes[name]).tolist():
                for part in (0, 0.5):
                    pen.rectangle(
                        around(x + part * dx, y + part * dy, 0.35 * _CELL_PIXELS), _GROUND
                    )
    else:
        for y, x in np.ndindex(rows, columns):
            pen.rectangle(around(x, y, 0.45 * _CELL_PIXELS), _GROUND)

    cells: dict[tuple[int, int], collections.Counter[str]] = collections.defaultdict(
        collections.Counter
    )
    for lost in lives:
        cells[lost.x, lost.y][lost.cause] += 1
    most = max([4, *(causes.total() for causes in cells.values())])
    for (x, y), causes in sorted(cells.items(), key=lambda item: -item[1].total()):
        radius, angle = max(0.8 * _CELL_PIXELS * math.sqrt(causes.total() / most), 2), -90.0
        for cause, count in sorted(causes.items()):
            end = angle + 360 * count / causes.total()
            pen.pieslice(around(x, y, radius), angle, end, colours[cause])
            angle = end
    return panel


def _page(head: str, key: list[tuple[str, str]], panels: list[Pillow.Image]) -> Pillow.Image:
    font, (width, height) = ImageFont.load_default(15), panels[0].size
    across = min(len(panels), _MAZES_IN_A_ROW)
    top = (len(key) + 2) * _LINE_PIXELS
    size = max(across * width, int(font.getlength(head)) + 2 * _CELL_PIXELS)
    page = Pillow.new("RGB", (size, top + math.ceil(len(panels) / across) * height), _PAPER)
    pen = ImageDraw.Draw(page)
    pen.text((_CELL_PIXELS, _LINE_PIXELS), head, _INK, font, anchor="lm")
    for line, (text, colour) in enumerate(key, 2):
        y = line * _LINE_PIXELS
        pen.ellipse((_CELL_PIXELS, y - 6, _CELL_PIXELS + 12, y + 6), colour)
        pen.text((2 * _CELL_PIXELS, y), text, _INK, font, anchor="lm")
    for index, panel in enumerate(panels):
        page.paste(panel, (index % across * width, top + index // across * height))
    return page


def film(
    episodes: Episodes, path: PathLike, seconds: float, lives: Sequence[LostLife] | None
) -> None:
    kind = kind_of(path, WRITERS)
    if not 0 < seconds < math.inf:
        raise ValueError(f"seconds is {seconds}; it must be above 0")
    most = _LIVES_IN_A_GIF if kind == ".gif" else None
    chosen = episodes.lost_lives[:most] if lives is None else list(lives)
    if not chosen:
        where = "the evaluation" if lives is None else "the list given as lives"
        raise ValueError(f"there is no lost life to film in {where}")
    first = ReplayFrames(episodes.replay(chosen[0].episode))
    steps = math.ceil(seconds * first.steps_per_second)
    steps_for(kind, sum(min(steps, lost.step) for lost in chosen))

    def frames() -> Iterator[Image]:
        for lost in chosen:
            caption = f"episode {lost.episode}, step {lost.step}: {lost.cause}"
            clip = ReplayFrames(episodes.replay(lost.episode))
            # With a life left, the fatal step's own frames show the next life's start.
            for frame in clip.frames(max(lost.step - steps, 0), lost.step - 1):
                yield (shown := with_caption(frame, caption, first.palette))
            yield from [shown] * round(_PAUSE_SECONDS * first.frames_per_second)

    with replacing(path) as draft:
        WRITERS[kind](draft, frames(), first.palette, first.frames_per_second)
