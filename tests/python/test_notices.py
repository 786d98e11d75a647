"""The installed package carries the licence of each library that is built into it."""

import importlib.metadata
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def included_libraries():
    """A library's headers lie in a folder or end in .hpp, and of the system's only sys/ does."""
    sources = [
        path.read_text("utf-8")
        for layer in ("envs", "agents", "render", "bindings")
        for pattern in ("*.h", "*.cc")
        for path in (ROOT / layer).rglob(pattern)
    ]
    return set(re.findall(r"#include <(\w+)(?:/|\.hpp)", "\n".join(sources))) - {"sys"}


def test_each_included_library_has_its_licence_in_the_package():
    files = importlib.metadata.files("gridcade")
    notices = {file.stem: file.read_text("utf-8") for file in files if "notices" in file.parts}
    index = notices.pop("README")
    assert set(notices) == included_libraries()
    for library, text in notices.items():
        assert f"{library}.txt" in index
        assert "WARRANT" in text.upper()
