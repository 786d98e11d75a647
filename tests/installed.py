"""Tries an installed Gridcade. It needs only the package's own dependencies, so it is no pytest."""

import importlib.metadata
import platform
import sys
from pathlib import Path

import gymnasium

import gridcade

assert Path(gridcade.__file__).is_relative_to(sys.prefix), f"{gridcade.__file__} is not installed"

if sys.platform == "win32":
    # The machine that builds the wheel has this runtime, so importing proves nothing.
    files = importlib.metadata.files("gridcade")
    assert any(file.match("msvcp140*.dll") for file in files), "the wheel lacks the C++ runtime"

ids = [name for name in gymnasium.registry if name.startswith("Gridcade/")]
assert ids, "no game is registered"
for name in ids:
    with gymnasium.make(name) as env:
        env.reset(seed=0)
        env.action_space.seed(0)
        for _ in range(500):
            observation, _, terminated, truncated, _ = env.step(env.action_space.sample())
            assert observation in env.observation_space
            if terminated or truncated:
                env.reset()

assert gridcade.evaluate("breakout", "trained", 1).mean > 100

versions = [
    f"{name} {importlib.metadata.version(name)}" for name in ("numpy", "gymnasium", "pillow")
]
print(f"Played {len(ids)} games with Python {platform.python_version()}, {', '.join(versions)}")
