"""An option of the wrong type is quoted whole, with the forms that it may have."""

import re
from pathlib import Path

import pytest

import gridcade


@pytest.mark.parametrize(
    "value",
    [{1: 9}, {}, slice(1, 9), [[1, 2], [3]], [range(1, 3)], iter([1]), int, "(1, 9)", "1:3,5:7"],
    ids=lambda value: type(value).__name__,
)
def test_a_structure_is_not_taken_apart(value):
    quoted = re.escape(f"is '{value}'; it must be ")
    with pytest.raises(ValueError, match=f"^start_stage {quoted}an integer from 1 to 99; a range"):
        gridcade.make("pacman", start_stage=value)
    with pytest.raises(ValueError, match=f"^levels {quoted}a range"):
        gridcade.make_vec("pacman", 2).set_options(levels=value)


@pytest.mark.parametrize("value", [["###", "###"], Path("level.txt"), {"rows": 2}])
def test_a_levels_text_is_one_string(value):
    with pytest.raises(TypeError, match=f"layout_text is a {type(value).__name__}; it must be one"):
        gridcade.make("breakout", layout_text=value)
