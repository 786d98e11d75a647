import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def example():
    """Gives the `main` of a file in examples/."""
    return lambda name: runpy.run_path(str(EXAMPLES / f"{name}.py"))["main"]
