"""A window that shows frames at a steady rate."""

import math
import os
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from gridcade.aliases import Image
from gridcade.extras import require


class NoDisplayError(RuntimeError):
    pass


class Window:
    """It opens with its first frame. Once it is closed, frames are dropped."""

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
        if self._window is None:
            self._open(size)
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
        if self._window is None:
            return []
        pygame = self._pygame
        changes = []
        for event in pygame.event.get():
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                self.close()
            elif event.type in (pygame.KEYDOWN, pygame.KEYUP):
                changes.append((pygame.key.name(event.key), event.type == pygame.KEYDOWN))
        return changes

    def close(self) -> None:
        self.closed = True
        if self._window is not None:
            self._window.destroy()
            self._window = None

    def _open(self, size: tuple[int, int]) -> None:
        display = self._pygame.display
        try:
            display.init()
            # With no display, SDL falls back to a driver that shows nothing.
            visible = display.get_driver() not in ("offscreen", "dummy")
        except self._pygame.error:
            visible = False
        if not visible and os.environ.get("SDL_VIDEODRIVER") not in ("offscreen", "dummy"):
            raise NoDisplayError(
                "there is no display for a window; `gridcade watch` plays in a terminal"
            )
        self._window = self._pygame.Window(self._title, size, resizable=True)


def tile(frames: Sequence[Image]) -> Image:
    """Lays equal frames out in a grid that is about square."""
    height, width, _ = frames[0].shape
    across = math.ceil(math.sqrt(len(frames)))
    grid = np.zeros((math.ceil(len(frames) / across) * height, across * width, 3), np.uint8)
    for index, frame in enumerate(frames):
        y, x = index // across * height, index % across * width
        grid[y : y + height, x : x + width] = frame
    return grid
