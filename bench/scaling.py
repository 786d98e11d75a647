"""How speed and memory go with the batch's size and its threads."""

import json
import subprocess
import sys
import time
from pathlib import Path

import ours
from matplotlib.figure import Figure
from timing import interleaved

import gridcade

SIZES = (1, 8, 64, 256, 1024, 8192, 65536)
FORMATS = ("packed", "planes")

# This runs in a new process, so that its whole memory can be counted.
_FOOTPRINT = """
import json, sys, time, gridcade
def resident(): return 4096 * int(open("/proc/self/statm").read().split()[1])
before, start = resident(), time.perf_counter()
envs = gridcade.make_vec(sys.argv[1], 65536)
obs, info = envs.reset(seed=0)
print(json.dumps([time.perf_counter() - start, (resident() - before - obs.nbytes) / 65536]))
"""


def speeds(game: str, obs: str, size: int) -> tuple[float, float]:
    """Measures with one thread, and with the default number."""
    loops = {n: ours.random_play(game, size, obs=obs, num_threads=n) for n in (1, None)}
    rates = interleaved(loops, 9, 0.03)
    return rates[1].median, rates[None].median


def gain_from_two_threads(game: str) -> float:
    loops = {n: ours.random_play(game, 8192, obs="packed", num_threads=n) for n in (1, 2)}
    rates = interleaved(loops, 15, 0.05)
    return rates[2].median / rates[1].median


def idle_cpu_share(game: str) -> float:
    loop = ours.random_play(game, num_threads=2)
    loop.step()
    time.sleep(0.05)  # The last steps' CPU time is counted only once their threads sleep.
    start = time.process_time()
    time.sleep(0.5)
    return (time.process_time() - start) / 0.5


def measure(chart: Path) -> list[list[str]]:
    """Draws speed against batch size, and returns a table with a column for each game."""
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    panels = figure.subplots(1, len(FORMATS), sharey=True)
    columns = []
    for game in gridcade.games():
        ratios = []
        for obs, axes in zip(FORMATS, panels, strict=True):
            rates = [speeds(game, obs, size) for size in SIZES]
            ratios += [default / alone for alone, default in rates]
            axes.loglog(SIZES, [default / 1e6 for _, default in rates], "o-", label=game)
            axes.set(title=obs, xlabel="environments")
            axes.grid(True, alpha=0.25)
        seconds, each = json.loads(
            subprocess.check_output([sys.executable, "-c", _FOOTPRINT, game])
        )
        columns.append(
            {
                "two threads over one, `packed`, 8,192": f"{gain_from_two_threads(game):.2f}",
                "default threads over one, at the worst size": f"{min(ratios):.2f}",
                "making and resetting 65,536, s": f"{seconds:.2f}",
                "bytes for each beyond its observation": f"{each:,.0f}",
                "CPU use while idle": f"{idle_cpu_share(game):.1%}",
            }
        )
    panels[0].set_ylabel("million steps a second")
    panels[0].yaxis.set_major_formatter("{x:g}")
    panels[0].legend()
    figure.savefig(chart, dpi=100)
    return [[name, *(column[name] for column in columns)] for name in columns[0]]
