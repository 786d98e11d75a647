"""Fails if GPU code uses a function or a constant that exists only on the host.

Inside a constexpr function nvcc does not report that, and compiles the use to nonsense. But the C
that it keeps, in kernels.cudafe1.gpu, then has a name with no declaration.
"""

import re
import subprocess
import sys
from pathlib import Path

NAME = re.compile(r"\b_Z\w+")
FUNCTION = re.compile(r"^(?=___device__\(|__launch_bounds__\()", re.M)
DECLARATIONS = [
    re.compile(r"\b(?:struct|union) (?:__attribute__\(\(.*?\)\) )?_Z\w+"),
    re.compile(r"^(?:typedef|enum) [^;]*", re.M),
    re.compile(r"^[{ ]*(?:static|extern) [^=;]*", re.M),
]


def host_only(source: str) -> list[str]:
    """The names that the kernels reach and that have no definition."""
    source = re.sub(r"^#.*\n", "", source, flags=re.M)
    declared = {
        n for each in DECLARATIONS for text in each.findall(source) for n in NAME.findall(text)
    }
    uses: dict[str, set[str]] = {"kernels": set()}
    for function in FUNCTION.split(source)[1:]:
        head = re.split("[{;]", function, maxsplit=1)[0]
        name = re.search(r"\b(_Z\w+)\(", head)
        owner = "kernels" if "__global__" in head else name and name[1]
        if owner and function[len(head)] == "{":
            uses.setdefault(owner, set()).update(NAME.findall(function))
    reached, waiting = set(), {"kernels"}
    while waiting:
        reached |= waiting
        waiting = {used for name in waiting for used in uses.get(name, ())} - reached
    if not any("Step" in name for name in reached):
        sys.exit("can't check the GPU code: this nvcc keeps it in a form that is unknown here")
    return sorted(reached - declared - uses.keys())


def main(game: str, folder: str) -> None:
    kept = next(Path(folder).glob("kernels*.cudafe1.gpu"))
    if names := host_only(kept.read_text()):
        readable = subprocess.run(["c++filt", *names], capture_output=True, text=True).stdout
        sys.exit(
            f"{game}'s GPU code uses these, which only the host has. Make a constant `inline "
            f"constexpr`, and a function `constexpr`, `inline` or GRIDCADE_RULE:\n{readable}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
