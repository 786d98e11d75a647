"""The ``gridcade`` command. Its arguments are read natively, and some commands are done here."""

import json
import os
import shlex
import signal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from gridcade import _native
from gridcade.files import seed_as_json
from gridcade.replay import Replay
from gridcade.schedule import open_agent
from gridcade.viewing.play import play
from gridcade.viewing.recording import film, record


def main(argv: Sequence[str] | None = None) -> int:
    words = [os.fsencode(word) for word in (sys.argv[1:] if argv is None else argv)]
    # As in the standalone program, Ctrl-C and a closed pipe end native work at once.
    fatal = [number for number in signal.Signals if number.name in ("SIGINT", "SIGPIPE")]
    with _handling(dict.fromkeys(fatal, signal.SIG_DFL)) as pythons:

        def run_command(name: str, /, *, as_json: bool, **arguments: Any) -> None:
            with _handling(pythons):
                for facts, sentence in _COMMANDS[name](**arguments):
                    print(json.dumps(facts) if as_json else sentence, flush=True)

        return _native.run_command_line(words, open_agent, run_command)


@contextmanager
def _handling(handlers: Mapping[signal.Signals, Any]) -> Iterator[dict[signal.Signals, Any]]:
    """Gives the handlers that it has replaced for the while."""
    before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        yield before
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


#: A command's result as JSON, and in words. A command yields it, since it may go on to fail.
_Outcome = tuple[dict[str, Any], str]


def _saved(replay: Replay, output: str | None) -> _Outcome:
    game, steps, score = replay.game, len(replay.actions), replay.score
    facts = {"game": game, "seed": seed_as_json(replay.seed), "steps": steps, "score": score}
    where = f", saved in {output}" if output else ""
    sentence = f"{game}, seed {replay.seed}: score {score} in {steps} steps{where}"
    return {**facts, "file": output}, sentence


def _record(
    game: str | None,
    output: str,
    agent: str | None,
    seed: int | None,
    replay: str | None,
    options: dict[str, Any],
    **how: Any,
) -> Iterator[_Outcome]:
    if replay is not None:
        yield _saved(film(replay, output, **how, **options), output)
    else:
        yield _saved(record(game, agent, output, seed=seed or 0, **how, **options), output)


def _play(
    game: str, output: str | None, seed: int | None, options: dict[str, Any]
) -> Iterator[_Outcome]:
    if best := play(game, seed, output, **options):
        yield _saved(best, output)


def _scores_in_words(game: str, scores: Mapping[str, Any]) -> str:
    others = [
        f"{name} {scores[name]:,.1f}" for name in ("random", "expert") if scores[name] is not None
    ]
    if "held_out" in scores:
        others.append(f"on held-out levels {scores['held_out']['mean']:,.1f}")
    return f"{game}: mean score {scores['mean']:,.1f} ({', '.join(others)})"


def _train(game: str, output: str, options: dict[str, Any], **how: Any) -> Iterator[_Outcome]:
    from gridcade.train import train  # It needs an extra, as the next two do.

    result = train(game, output, **how, **options)
    how_long = (
        f"after {result['steps']:,} steps at {result['samples_per_second']:,.0f} a second, "
        f"saved in {output}"
    )
    if "games" in result:
        lines = [_scores_in_words(name, own) for name, own in result["games"].items()]
        sentence = "\n".join([*lines, f"mean normalised score {result['mean']:.3f} {how_long}"])
    else:
        sentence = f"{_scores_in_words(result['game'], result)} {how_long}"
    yield result, sentence


def _sweep(
    games: list[str], output: str, options: dict[str, Any], **how: Any
) -> Iterator[_Outcome]:
    from gridcade.experiments import SweepFailed, sweep
    from gridcade.experiments.reporting import aligned

    def listed(runs: list[dict[str, Any]]) -> _Outcome:
        rows = [
            [run["folder"], run["status"], "-" if run["error"] else f"{run['mean']:,.1f}"]
            for run in runs
        ]
        table = aligned([["run", "status", "mean score"], *rows], words=2)
        hint = f"To compare them: gridcade report {shlex.quote(output)}"
        return {"format_version": 1, "runs": runs}, f"{table}\n\n{hint}"

    try:
        yield listed(sweep(games, output, **how, **options))
    except SweepFailed as failure:
        yield listed(failure.outcomes)
        raise


def _report(
    folders: list[str], output: str | None, as_csv: bool, **which: bool
) -> Iterator[_Outcome]:
    from gridcade.experiments import report

    made = report(folders, **which)
    yield made.as_dict(), made.as_csv().rstrip("\n") if as_csv else str(made)
    for note in made.notes if as_csv else ():
        print(note, file=sys.stderr)
    if home := output or next(iter(folders), None):
        print("\nSaved", ", ".join(map(str, made.save(home))), file=sys.stderr)


_COMMANDS: dict[str, Callable[..., Iterator[_Outcome]]] = {
    "record": _record,
    "play": _play,
    "train": _train,
    "sweep": _sweep,
    "report": _report,
}
