"""Dependencies point one way, as docs/architecture.md says."""

import ast
import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_no_cpp_folders_include_each_other():
    uses = defaultdict(set)
    for layer in ("envs", "agents", "render"):
        for file in [*(ROOT / layer).rglob("*.h"), *(ROOT / layer).rglob("*.cc")]:
            for header in re.findall(r'^#include "(.*)"', file.read_text("utf-8"), re.M):
                user, used = (path.parts[:2] for path in (file.relative_to(ROOT), Path(header)))
                if user != used:
                    uses[user].add(used)
    assert ("envs", "obs") in uses["envs", "core"]
    TopologicalSorter(uses).prepare()


def python_imports():
    """Each module with each one that it imports, also inside a function or only for its types."""
    package = ROOT / "bindings/python"
    files = {
        ".".join(file.relative_to(package).with_suffix("").parts).removesuffix(".__init__"): file
        for file in package.rglob("*.py")
    }
    modules = {*files, "gridcade._native"}
    for name, file in files.items():
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((name, alias.name) for alias in node.names if alias.name in modules)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{name} has a relative import"
                for alias in node.names if node.module in modules else ():
                    inner = f"{node.module}.{alias.name}"
                    yield name, inner if inner in modules else node.module


def test_no_python_modules_import_each_other():
    uses = defaultdict(set)
    for user, used in python_imports():
        uses[user].add(used)
    assert "gridcade.base" in uses["gridcade.vector_env"]
    TopologicalSorter(uses).prepare()


def test_no_python_packages_import_each_other():
    """An import counts between the two neighbours, folders or files, at which the paths part."""
    uses = defaultdict(set)
    for names in python_imports():
        paths = [[*name.split("."), "__init__"] for name in names]
        depth = [ours == theirs for ours, theirs in zip(*paths, strict=False)].index(False)
        user, used = (".".join(path[: depth + 1]) for path in paths)
        uses[user].add(used)
    assert "gridcade.evaluation" in uses["gridcade.runs"]
    assert "gridcade.train" in uses["gridcade.cli"]  # That import is inside a function.
    TopologicalSorter(uses).prepare()
