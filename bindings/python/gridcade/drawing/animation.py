"""Films that a notebook shows inline."""

import base64
import dataclasses
import io

from gridcade.drawing.encoding import write_gif
from gridcade.drawing.frames import ReplayFrames

#: A GIF takes this many steps unless it is told otherwise.
GIF_STEPS = 200


@dataclasses.dataclass(frozen=True)
class Animation:
    """A GIF that a notebook shows inline."""

    gif: bytes = dataclasses.field(repr=False)

    @classmethod
    def of(cls, drawn: ReplayFrames, steps: int | None = GIF_STEPS) -> "Animation":
        gif = io.BytesIO()
        write_gif(gif, drawn.frames(last_step=steps), drawn.palette, drawn.frames_per_second)
        return cls(gif.getvalue())

    def _repr_html_(self) -> str:
        return f'<img src="data:image/gif;base64,{base64.b64encode(self.gif).decode()}">'
