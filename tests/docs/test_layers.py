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


def test_no_python_modules_import_each_other():
    package = ROOT / "bindings/python"
    files = {
        ".".join(file.relative_to(package).with_suffix("").parts).removesuffix(".__init__"): file
        for file in package.rglob("*.py")
    }
    uses = defaultdict(set)
    for name, file in files.items():
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    module = f"{node.module}.{alias.name}"
                    is_module = module in files or alias.name == "_native"
                    uses[name].add(module if is_module else node.module)
    assert "gridcade.base" in uses["gridcade.vector_env"]
    TopologicalSorter(uses).prepare()
