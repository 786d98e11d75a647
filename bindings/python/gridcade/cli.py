"""The ``gridcade`` command. Its arguments are read natively, and three commands are done here."""

import json
import os
import signal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from gridcade import _native
from gridcade.files import seed_as_json
from gridcade.replay import Replay
from gridcade.schedule import open_checkpoint
from gridcade.viewing.play import play
from gridcade.viewing.recording import film, record


def main(argv: Sequence[str] | None = None) -> int:
    words = [os.fsencode(word) for word in (sys.argv[1:] if argv is None else argv)]
    # As in the standalone program, Ctrl-C and a closed pipe end native work at once.
    with _handling(dict.fromkeys((signal.SIGINT, signal.SIGPIPE), signal.SIG_DFL)) as pythons:

        def run_command(name: str, /, *, as_json: bool, **arguments: Any) -> None:
            with _handling(pythons):
                if outcome := _COMMANDS[name](**arguments):
                    facts, sentence = outcome
                    print(json.dumps(facts) if as_json else sentence, flush=True)

        return _native.run_command_line(words, open_checkpoint, run_command)


@contextmanager
def _handling(handlers: Mapping[signal.Signals, Any]) -> Iterator[dict[signal.Signals, Any]]:
    """Gives the handlers that it has replaced for the while."""
    before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        yield before
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


#: A command's result as JSON, and in words.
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
) -> _Outcome:
    if replay is not None:
        return _saved(film(replay, output, **how, **options), output)
    return _saved(record(game, agent, output, seed=seed or 0, **how, **options), output)


def _play(
    game: str, output: str | None, seed: int | None, options: dict[str, Any]
) -> _Outcome | None:
    best = play(game, seed, output, **options)
    return _saved(best, output) if best else None


def _train(game: str, output: str, options: dict[str, Any], **how: Any) -> _Outcome:
    from gridcade.train import train  # It needs an extra.

    result = train(game, output, **how, **options)
    others = [
        f"{name} {result[name]:,.1f}" for name in ("random", "expert") if result[name] is not None
    ]
    return result, (
        f"{result['game']}: mean score {result['mean']:,.1f} ({', '.join(others)}) after "
        f"{result['steps']:,} steps at {result['samples_per_second']:,.0f} a second, "
        f"saved in {output}"
    )


_COMMANDS: dict[str, Callable[..., _Outcome | None]] = {
    "record": _record,
    "play": _play,
    "train": _train,
}
