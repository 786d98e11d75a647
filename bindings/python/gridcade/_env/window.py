"""A window that shows frames at a steady rate."""

import math
import os
import time
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from gridcade._env import display
from gridcade._support.extras import require
from gridcade.aliases import Image


class Window:
    """It opens with its first frame, and again if other code quits pygame.

    Once it is closed, frames are dropped.
    """

    def __init__(self, title: str) -> None:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        self._pygame: Any = require("pygame", "play")
        self._title = f"Gridcade: {title}"
        self._window: Any = None
        self._next_frame = 0.0
        self.closed = False

    def show(self, frame: Image, rate: float) -> None:
        if self.closed:
            return
        pygame = self._pygame
        size = frame.shape[1], frame.shape[0]
        if not display.is_open(pygame, self._window):
            self._window = display.open_window(pygame, self._title, size)
            self._release = weakref.finalize(self, display.close_window, pygame, self._window)
            self._release.atexit = False
        screen = self._window.get_surface()
        area = pygame.Rect((0, 0), size).fit(screen.get_rect())
        picture = pygame.image.frombuffer(frame.tobytes(), size, "RGB")
        screen.fill("black")
        screen.blit(pygame.transform.scale(picture, area.size), area)
        now = time.perf_counter()
        time.sleep(max(0.0, self._next_frame - now))
        self._next_frame = max(self._next_frame, now) + 1 / rate
        self._window.flip()

    def key_changes(self) -> list[tuple[str, bool]]:
        """Each key that went down (True) or up since the last call, by pygame's name for it."""
        pygame = self._pygame
        changes = []
        for event in display.take_events(pygame, self._window):
            if event.type == pygame.WINDOWCLOSE:
                self.close()
            else:
                changes.append((pygame.key.name(event.key), event.type == pygame.KEYDOWN))
        return changes

    def close(self) -> None:
        self.closed = True
        if self._window is not None:
            self._release()
            self._window = None


def padded(frames: Sequence[Image]) -> list[Image]:
    """Pads frames to one size, since games' frames differ."""
    size = np.max([frame.shape for frame in frames], axis=0)
    return [np.pad(frame, [(0, more) for more in size - frame.shape]) for frame in frames]


def tile(frames: Sequence[Image]) -> Image:
    """Lays frames out in a grid that is about square."""
    frames = padded(frames)
    height, width, _ = frames[0].shape
    across = math.ceil(math.sqrt(len(frames)))
    grid = np.zeros((math.ceil(len(frames) / across) * height, across * width, 3), np.uint8)
    for index, frame in enumerate(frames):
        y, x = index // across * height, index % across * width
        grid[y : y + height, x : x + width] = frame
    return grid
