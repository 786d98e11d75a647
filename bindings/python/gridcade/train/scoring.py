"""Evaluates a run: on held-out levels as it goes, and at its end."""

import statistics
from typing import Any

from gridcade import _native
from gridcade.evaluation import evaluate
from gridcade.files import seed_as_json
from gridcade.train.checkpoint import Checkpoint

_FINAL_EPISODES = 100
_HELD_OUT_EPISODES = 32
_HELD_OUT_EVALUATIONS = 20


def held_out_is_due(run: Checkpoint) -> bool:
    """Whether the last update has completed another twentieth of the run."""
    if run.held_out is None:
        return False
    ((unit, total),) = run.length.items()
    before, after = [0, *(row[unit] for row in run.log[-2:])][-2:]
    return after * _HELD_OUT_EVALUATIONS // total > before * _HELD_OUT_EVALUATIONS // total


def score_held_out(run: Checkpoint, threads: int | None) -> None:
    options = _held_out_options(run, threads)
    mean = evaluate(run.game, run.policy(), _HELD_OUT_EPISODES, **options).mean
    run.held_out_scores.append((int(run.log[-1]["steps"]), mean))


def result_of(run: Checkpoint, learner: str, threads: int | None) -> dict[str, Any]:
    """What ``result.json`` holds."""
    last = run.log[-1]
    result = {
        "format_version": 1,
        "game": run.game,
        "id": run.env_id,
        "options": run.options,
        "settings": run.settings,
        "given": run.given,
        "learner": learner,
        "threads": threads or _native.available_cpus(),
        "seed": seed_as_json(run.seed),
        "length": run.length,
        "steps": last["steps"],
        "seconds": last["seconds"],
        "samples_per_second": last["steps"] / last["seconds"],
    }
    by_game = {
        game: _scores(run, game, run.options_with(game, {"num_threads": threads}))
        for game in run.suffixes
    }
    result |= by_game[run.game] if run.game in by_game else _summary_of(by_game)
    if run.held_out is not None:
        scores = _scores(run, run.game, _held_out_options(run, threads))
        result["held_out"] = {"levels": run.held_out, **scores}
    return result


def _held_out_options(run: Checkpoint, threads: int | None) -> dict[str, Any]:
    return run.options_with(None, {"levels": run.held_out, "num_threads": threads})


def _summary_of(by_game: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """The games' points don't add up, so its own mean is of their normalised scores."""
    normalised = [
        (own["mean"] - own["random"]) / (own["expert"] - own["random"])
        for own in by_game.values()
        if own["expert"] is not None and own["expert"] > own["random"]
    ]
    return {"mean": statistics.fmean(normalised or [0]), "games": by_game}


def _scores(run: Checkpoint, game: str, options: dict[str, Any]) -> dict[str, Any]:
    def score(agent: Any) -> Any:
        return evaluate(game, agent, _FINAL_EPISODES, **options)

    final = score(run.policy())
    return {
        "episodes": _FINAL_EPISODES,
        "mean": final.mean,
        "iqm": final.iqm,
        "ci95": list(final.ci95),
        "random": score("random").mean,
        "expert": score("expert").mean if _native.has_expert(game) else None,
    }
