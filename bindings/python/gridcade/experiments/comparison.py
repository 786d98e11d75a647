"""Sorts runs into the settings that a report compares, and finds what spoils the comparison."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from gridcade import _native
from gridcade.experiments.runs import Run
from gridcade.train.plan import in_words

#: One setting's runs, by game.
Setting: TypeAlias = dict[str, list[Run]]

_FEW_RUNS = 3


def sort_into_settings(runs: Sequence[Run]) -> dict[str, Setting]:
    """By label. Runs of a game share a label only if they differ in nothing but their seed."""
    traits = [_traits_of(run) for run in runs]
    alike: dict[Any, list[int]] = defaultdict(list)
    for i, run in enumerate(runs):
        alike[run.game, frozenset(traits[i].items())].append(i)
    for members in alike.values():  # Defaults and rules may have changed between releases.
        facts = [{**runs[i].settings, "id": runs[i].env_id} for i in members]
        for name in _differing(facts):
            for i, own in zip(members, facts, strict=True):
                traits[i][name] = own.get(name)

    telling = _differing(traits)
    settings: dict[str, Setting] = defaultdict(lambda: defaultdict(list))
    for run, own in sorted(zip(runs, traits, strict=True), key=lambda pair: _order_of(pair[0])):
        given = [f"{name}={value}" for name, value in run.given.items()]
        others = [f"{k}={own[k]}" for k in telling if k in own and k not in run.given]
        settings[", ".join((given or ["default"]) + others)][run.game].append(run)
    return {label: dict(sorted(games.items())) for label, games in settings.items()}


def _order_of(run: Run) -> Any:
    return sorted(run.given.items()), run.game, run.seed


def _traits_of(run: Run) -> dict[str, Any]:
    options = {name: _brief(value) for name, value in run.options.items()}
    traits: dict[str, Any] = {**run.given, **options}
    traits |= {"learner": run.learner, "length": _length_of(run)}
    if run.games:
        traits["games"] = run.games
    if run.length and "seconds" in run.length:
        traits["threads"] = run.threads
    return traits


def _brief(value: str) -> str:
    """A level's text is too long for a label."""
    return "#" + hashlib.sha256(value.encode()).hexdigest()[:6] if "\n" in value else value


def _length_of(run: Run) -> str:
    return in_words(run.length or {"steps": run.steps})


def _differing(facts: Sequence[dict[str, Any]]) -> list[str]:
    names = sorted({name for own in facts for name in own})
    return [name for name in names if any(own.get(name) != facts[0].get(name) for own in facts)]


def with_scale(setting: Setting) -> list[list[Run]]:
    """The runs of each game that has a normalised score."""
    return [runs for runs in setting.values() if all(run.has_scale for run in runs)]


def drop_repeats(settings: dict[str, Setting]) -> list[str]:
    """Runs with one seed are not independent, so all but the first go. Returns what to say."""
    notes = []
    for games in settings.values():
        for runs in games.values():
            first: dict[int, Run] = {}
            for run in runs:
                if (kept := first.setdefault(run.seed, run)) is not run:
                    notes.append(f"{run.folder} is left out: it repeats the seed of {kept.folder}.")
            runs[:] = first.values()
    return notes


def caveats(settings: dict[str, Setting]) -> Iterator[str]:
    by_game: Setting = defaultdict(list)
    for games in settings.values():
        for game, runs in games.items():
            by_game[game] += runs
    spoilt: dict[str, list[str]] = defaultdict(list)
    for game, runs in by_game.items():
        for cause in _differences_among(runs):
            spoilt[cause].append(game)
    for cause, names in spoilt.items():
        yield f"Not comparable in {', '.join(names)}: {cause}."
    if len({frozenset(games) for games in settings.values()}) > 1:
        yield "Not comparable overall: the settings were run on different games."

    for game, runs in by_game.items():
        if not all(run.has_scale for run in runs):
            yield f"Without an expert that beats random play, {game} has no normalised score."
    if any(not run.settings for runs in by_game.values() for run in runs):
        yield "Runs of release 0.1 don't record their settings, so they may differ in those."
    for label, games in settings.items():
        counts = {len(runs) for runs in games.values()}
        if len(counts) > 1:
            yield f"{label}: the games have different numbers of runs, and so of weight overall."
        if min(counts) < _FEW_RUNS:
            yield f"{label}: one run gives no interval, and two give one that is too narrow."


def _differences_among(runs: Sequence[Run]) -> Iterator[str]:
    def listed(describe: Callable[[Run], Any], among: Sequence[Run] = runs) -> str | None:
        values = sorted({str(describe(run)) for run in among})
        return " and ".join(values) if len(values) > 1 else None

    if ids := listed(lambda run: run.env_id):
        yield f"the rules differ ({ids})"
    table = _native.option_table(runs[0].game) if runs[0].game in _native.games() else {}
    # Scores on the same held-out levels compare, whichever levels were learned from.
    learned_from = ("levels", "layout_text") if "held_out" in runs[0].options else ()
    task = [
        name
        for name in _differing([run.options for run in runs])
        if name not in learned_from and (name not in table or table[name]["scope"] == "play")
    ]
    if task:
        yield f"the runs played with different {', '.join(task)}"
    if lengths := listed(_length_of):
        yield f"the runs have different lengths ({lengths})"
    timed = [run for run in runs if run.length and "seconds" in run.length]
    if threads := listed(lambda run: run.threads, timed):
        yield f"the runs were timed on different numbers of threads ({threads})"
