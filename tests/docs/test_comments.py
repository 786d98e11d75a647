"""A comment makes sense to someone who has not read the line above it."""

import ast
import io
import re
import tokenize
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FOLDERS = ("agents", "bench", "bindings", "envs", "examples", "render", "tests", "tools")
# An installation copies headers to the first, and the files in the second were once stored.
NOT_SOURCE = ("bindings/python/gridcade/include", "tests/fixtures/stored")
FRAGMENT = re.compile(r"(Of|As|The same)\b")


def comments_with_slashes(text):
    for match in re.finditer(r"^ *// *(.*)(?:\n *//.*)*|(?: //|/\*\*)[\s*]*(.*)", text, re.M):
        yield text.count("\n", 0, match.start()) + 1, match[1] or match[2] or ""


def comments_in_python(text):
    goes_on_at = 0
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT:
            line, is_alone = token.start[0], token.line.lstrip().startswith("#")
            if line != goes_on_at or not is_alone:
                yield line, token.string.lstrip("#: ")
            goes_on_at = line + 1 if is_alone else 0
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str):
            yield node.lineno, node.value.value.lstrip()


READERS = {
    **dict.fromkeys((".cc", ".h", ".js", ".ts"), comments_with_slashes),
    **dict.fromkeys((".py", ".pyi"), comments_in_python),
}


def lines_of_fragments(text, suffix):
    return sorted(line for line, words in READERS[suffix](text) if FRAGMENT.match(words))


@pytest.mark.parametrize(
    ("suffix", "text", "lines"),
    [
        (".h", "int x;  // Of a row.\n\n// The same for y.\nint y;\n", [1, 3]),
        (".h", "// Offsets count from 0.\n// As a rule, they are small.\n", []),
        (".js", "/**\n * As bytes.\n */\n", [1]),
        (".py", 'def f():\n    """As text."""\n    #: Of a row.\n    x = "# As data"\n', [2, 3]),
        (".py", "# Asks once.\n# As a rule, that is enough.\n", []),
    ],
)
def test_only_the_start_of_a_comment_or_docstring_counts(suffix, text, lines):
    assert lines_of_fragments(text, suffix) == lines


def test_no_comment_begins_as_the_end_of_a_missing_sentence():
    files = [file for folder in FOLDERS for file in (ROOT / folder).rglob("*")]
    names = [file.relative_to(ROOT).as_posix() for file in files if file.suffix in READERS]
    assert "envs/engine.h" in names
    fragments = [
        f"{name}:{line}"
        for name in sorted(names)
        if not name.startswith(NOT_SOURCE) and "node_modules" not in name
        for line in lines_of_fragments((ROOT / name).read_text("utf-8"), Path(name).suffix)
    ]
    assert fragments == []
