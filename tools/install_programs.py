"""install_programs.py FOLDER SPEC...: installs programs from conda-forge into FOLDER/bin.

It needs no conda, and does nothing if the folder already has what the same specs gave.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(folder: Path, specs: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, folder, show_progress=sys.stderr.isatty())


def main(folder: Path, specs: list[str]) -> None:
    stamp, wanted = folder / "installed-specs", " ".join(specs)
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {folder}: {wanted}", flush=True)
    asyncio.run(install(folder.absolute(), specs))
    stamp.write_text(wanted)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
    # Rattler's threads outlive its calls, and can crash Python while it shuts down.
    os._exit(0)
