import runpy
from pathlib import Path

import gridcade

EXAMPLE = Path(__file__).parents[3] / "examples/tree_search.py"


def test_the_search_example_beats_random():
    main = runpy.run_path(str(EXAMPLE))["main"]
    random = gridcade.evaluate("pacman", "random", max_episode_steps=300)
    for seed in range(3):
        assert main("pacman", steps=300, rollouts=16, seed=seed) > 3 * random.mean
