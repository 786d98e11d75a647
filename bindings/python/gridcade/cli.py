"""The ``gridcade`` command. Its arguments are read natively, and some commands are done here."""

import io
import json
import os
import shlex
import signal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from gridcade import _native
from gridcade._support.files import seed_as_json
from gridcade.players.choosing import open_agent
from gridcade.replay import Replay
from gridcade.viewing.play import play
from gridcade.viewing.recording import film, record


def main(argv: Sequence[str] | None = None) -> int:
    words = [os.fsencode(word) for word in (sys.argv[1:] if argv is None else argv)]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A label may have any character.
    # Ctrl-C and a closed pipe end native work at once, as they do in the standalone program.
    fatal = [number for number in signal.Signals if number.name == "SIGPIPE"]
    fatal += [signal.SIGINT] * (signal.getsignal(signal.SIGINT) != signal.SIG_IGN)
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
        if how.pop("show_policy"):
            raise ValueError("a replay has no policy to show; give an agent in its place")
        yield _saved(film(replay, output, **how, **options), output)
    else:
        yield _saved(record(game, agent, output, seed=seed or 0, **how, **options), output)


def _play(
    game: str, output: str | None, seed: int | None, options: dict[str, Any]
) -> Iterator[_Outcome]:
    if best := play(game, seed, output, **options):
        yield _saved(best, output)


def _cut_off(share: float | None) -> list[str]:
    return [f"{share:.0%} of episodes cut off"] if share else []


def _scores_in_words(game: str, scores: Mapping[str, Any]) -> str:
    others = [
        f"{name} {scores[name]:,.1f}" for name in ("random", "expert") if scores[name] is not None
    ]
    others = _cut_off(scores["truncated_share"]) + others
    if held_out := scores.get("held_out"):
        share = "".join(f" with {words}" for words in _cut_off(held_out["truncated_share"]))
        others.append(f"on held-out levels {held_out['mean']:,.1f}{share}")
    matches = [one for one in (scores, scores.get("against_greedy", {})) if "wins" in one]
    others[:0] = [f"wins {one['wins']:.0%} against {one['opponent']}" for one in matches]
    return f"{game}: mean score {scores['mean']:,.1f} ({', '.join(others)})"


@contextmanager
def _running_a_learner() -> Iterator[None]:
    """A user's script may parse the command line, which is not meant for it."""
    from gridcade.train.own_learner import users_traceback  # It needs an extra.

    argv, sys.argv = sys.argv, sys.argv[:1]
    try:
        yield
    except Exception as error:
        if traceback := users_traceback(error):
            raise RuntimeError(f"the learner failed:\n{traceback}") from error
        raise
    finally:
        sys.argv = argv


def _train(game: str, output: str, options: dict[str, Any], **how: Any) -> Iterator[_Outcome]:
    from gridcade.train import train  # It needs an extra, as the next two do.

    with _running_a_learner():
        result = train(game, output, **how, **options)
    length = "an unknown number of steps (call run.log(step) to record it)"
    if result["steps"]:
        length = f"{result['steps']:,} steps at {result['samples_per_second']:,.0f} a second"
    how_long = f"after {length}, saved in {output}"
    if "games" in result:
        lines = [_scores_in_words(name, own) for name, own in result["games"].items()]
        if result["mean"] is None:
            mean = "no mean score, since a game has no normalised score;"
        else:
            mean = f"mean normalised score {result['mean']:.3f}"
        sentence = "\n".join([*lines, f"{mean} {how_long}"])
    else:
        sentence = f"{_scores_in_words(result['game'], result)} {how_long}"
    yield result, sentence


def _sweep(
    games: list[str], output: str, options: dict[str, Any], **how: Any
) -> Iterator[_Outcome]:
    from gridcade.experiments import SweepFailed, sweep
    from gridcade.experiments.reporting.tables import aligned

    def listed(runs: list[dict[str, Any]]) -> _Outcome:
        rows = [["run", "status", "mean score", "cut off"]]
        for run in runs:
            mean = "-" if run["mean"] is None else f"{run['mean']:,.1f}"
            share = "-" if run["truncated_share"] is None else f"{run['truncated_share']:.0%}"
            rows.append([run["folder"], run["status"], mean, share])
        hint = f"To compare them: gridcade report {shlex.quote(output)}"
        return {"format_version": 1, "runs": runs}, f"{aligned(rows, words=2)}\n\n{hint}"

    try:
        with _running_a_learner():
            outcomes = sweep(games, output, **how, **options)
    except SweepFailed as failure:
        yield listed(failure.outcomes)
        raise
    yield listed(outcomes)


def _report(
    folders: list[str],
    output: str | None,
    as_csv: bool,
    formats: list[str],
    x: str,
    curves: list[str],
    **which: Any,
) -> Iterator[_Outcome]:
    from gridcade.experiments import report

    made = report(folders, **which)
    home = output or next(filter(os.path.isdir, folders), None)
    if home is None and (formats or curves or x != "steps"):
        raise ValueError("name a folder for the figures with -o")
    try:
        saved = made.save(home, formats=formats or "png", x=x, curves=curves) if home else []
    finally:
        yield made.as_dict(), made.as_csv().rstrip("\n") if as_csv else str(made)
        for note in made.notes if as_csv else ():
            print(note, file=sys.stderr)
    if saved:
        print("\nSaved", ", ".join(map(str, saved)), file=sys.stderr)


_COMMANDS: dict[str, Callable[..., Iterator[_Outcome]]] = {
    "record": _record,
    "play": _play,
    "train": _train,
    "sweep": _sweep,
    "report": _report,
}
