import json

import numpy as np
import pytest

from gridcade import _native


@pytest.fixture
def games():
    return ["breakout", "pacman", "shooter"]


def written(top, game, seed, normalised, given=None, old=False, **changes):
    """Random play scores 10 and the expert 110. An ``old`` run is as release 0.2 wrote it."""
    folder, score = top / f"run-{len(list(top.glob('*')))}", 10 + 100 * normalised
    folder.mkdir(parents=True)
    result = {
        "format_version": 1,
        "game": game,
        "id": _native.game_id(game),
        "options": {"obs": "sparse"},
        "settings": _native.settings_for(game, given or {}),
        "given": list(given or {}),
        "learner": "native",
        "threads": 1,
        "seed": seed,
        "length": {"steps": 2_000_000},
        "steps": 2_000_000,
        "seconds": 8,
        "mean": score,
        "random": 10,
        "expert": 110,
    }
    if not old:
        result |= dict.fromkeys(("label", "source", "init_from"))
        result |= {"format_version": 2, "release": "0.3.0", "truncated_share": 0}
        result |= {"observation": {}, "given_options": [], "earlier_plans": []}
        result |= {"curve": [[1_000_000, 4, 10], [2_000_000, 8, score]]}
    (folder / "result.json").write_text(json.dumps(result | changes))
    log = "steps,episodes,mean_score,loss\n500000,0,,3\n1000000,4,10,2\n2000000,2,12.5,1.5\n"
    (folder / "log.csv").write_text(log)
    return folder


@pytest.fixture
def write_run():
    return written


@pytest.fixture
def scores(tmp_path, games):
    scores = np.random.default_rng(0).lognormal([-1.5, -0.5, 0], 0.3, (15, 3))
    for (seed, game), score in np.ndenumerate(scores):
        written(tmp_path, games[game], seed, score)
    return scores


@pytest.fixture
def two(tmp_path):
    for seed, (slow, fast) in enumerate([(0.1, 0.25), (0.2, 0.4), (0.3, 0.5)]):
        written(tmp_path, "pacman", seed, slow, {"discount": 0.5})
        written(tmp_path, "pacman", seed, fast, {"discount": 0.9})
