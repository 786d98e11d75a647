"""What a film shows beside a game. Like its frames, all of it is indices into one palette."""

import collections
import math

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw

from gridcade.agent import PolicyOutputs
from gridcade.aliases import Array, Image


def _nearest(palette: Image, colour: int | tuple[int, int, int]) -> int:
    return int(np.abs(palette.astype(int) - colour).sum(axis=1).argmin())


def _blank(size: tuple[int, int], palette: Image) -> tuple[Pillow.Image, ImageDraw.ImageDraw]:
    picture = Pillow.new("L", size, _nearest(palette, 0))
    pen = ImageDraw.Draw(picture)
    pen.fontmode = "1"  # Blended edges would be other colours of the palette.
    return picture, pen


class PlanesPanel:
    """Draws each plane of an observation below its name."""

    _CELL_PIXELS = 4
    _LABEL_PIXELS = 14
    _GAP_PIXELS = 8

    def __init__(self, names: tuple[str, ...], palette: Image) -> None:
        self._names, self._palette = names, palette
        self._off, self._on = _nearest(palette, 48), _nearest(palette, 255)
        self._labelled: Image | None = None
        self._corners: list[tuple[int, int]] = []

    def draw(self, planes: Array, height: int) -> Image:
        cells = np.where(planes, self._on, self._off).astype(np.uint8)
        pictures = cells.repeat(self._CELL_PIXELS, axis=1).repeat(self._CELL_PIXELS, axis=2)
        _, rows, columns = pictures.shape
        if self._labelled is None:
            self._labelled = self._lay_out(rows, columns, height)
        panel = self._labelled.copy()
        for (x, y), picture in zip(self._corners, pictures, strict=True):
            panel[y : y + rows, x : x + columns] = picture
        return panel

    def _lay_out(self, rows: int, columns: int, height: int) -> Image:
        measure = ImageDraw.Draw(Pillow.new("1", (1, 1)))
        widest = max(columns, *(int(measure.textlength(name)) for name in self._names))
        across = widest + widest % 2 + self._GAP_PIXELS
        down = rows + self._LABEL_PIXELS + self._GAP_PIXELS
        per_row = math.ceil(len(self._names) / max(1, height // down))
        size = (per_row * across + self._GAP_PIXELS, math.ceil(len(self._names) / per_row) * down)
        panel, pen = _blank(size, self._palette)
        for index, name in enumerate(self._names):
            x, y = self._GAP_PIXELS + index % per_row * across, index // per_row * down
            pen.text((x, y + 1), name, fill=self._on)
            self._corners.append((x, y + self._LABEL_PIXELS))
        return np.array(panel)


class PolicyPanel:
    """Draws a bar for each action, and the value over the last steps."""

    _WIDTH, _MARGIN, _LINE, _CHART_HEIGHT = 220, 8, 16, 60  # These are pixels.
    _BAR_START, _BAR_LENGTH = 100, 76
    _CHART_STEPS = 100

    def __init__(self, names: tuple[str, ...], palette: Image) -> None:
        self._names, self._palette = names, palette
        self._values: collections.deque[float] = collections.deque(maxlen=self._CHART_STEPS)
        self._white, self._grey = _nearest(palette, 255), _nearest(palette, 130)
        self._chosen = _nearest(palette, (255, 220, 46))

    def add(self, outputs: PolicyOutputs) -> None:
        """Takes those of a batch, at every step."""
        self._outputs = outputs
        self._values.append(float(outputs.value[0]))

    def draw(self) -> Image:
        logits, probabilities = self._outputs.logits[0], self._outputs.probabilities
        shown = logits if probabilities is None else probabilities[0]
        lengths = _scaled(logits) if probabilities is None else shown
        top = (len(self._names) + 3) * self._LINE
        panel, pen = _blank((self._WIDTH, top + self._CHART_HEIGHT + self._MARGIN), self._palette)
        title = "action values" if probabilities is None else "probabilities"
        pen.text((self._MARGIN, 2), title, self._white)
        for action, name in enumerate(self._names):
            y = (action + 1) * self._LINE + 2
            ink = self._chosen if action == logits.argmax() else self._grey
            end = self._BAR_START + round(self._BAR_LENGTH * float(lengths[action]))
            pen.text((self._MARGIN, y), name, self._white)
            pen.rectangle((self._BAR_START, y + 2, end, y + 10), ink)
            pen.text((end + 4, y), f"{shown[action]:.2f}", ink)
        pen.text((self._MARGIN, top - self._LINE), f"value {self._values[-1]:.2f}", self._white)
        heights = top + self._CHART_HEIGHT * (1 - _scaled(np.array(self._values)))
        pen.line(
            [(self._MARGIN + 2 * step, y) for step, y in enumerate(heights.tolist())], self._chosen
        )
        return np.array(panel)


def _scaled(numbers: Array) -> Array:
    """Maps the least number to 0 and the greatest to 1."""
    return np.asarray((numbers - numbers.min()) / (np.ptp(numbers) or 1))


def with_caption(frame: Image, text: str, palette: Image) -> Image:
    strip, pen = _blank((frame.shape[1], 20), palette)
    pen.text((8, 4), text, _nearest(palette, 255))
    return np.vstack([frame, np.array(strip)])


def side_by_side(left: Image, right: Image, palette: Image) -> Image:
    width, height = left.shape[1], max(len(left), len(right))
    both = np.full((height, width + right.shape[1]), _nearest(palette, 0), np.uint8)
    both[: len(left), :width], both[: len(right), width:] = left, right
    return both
