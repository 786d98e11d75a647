"""The ``gridcade`` command. Three subcommands are written here, and the rest are native."""

import argparse
import json
import os
import signal
import sys
from collections.abc import Callable, Sequence
from typing import Any

from gridcade import _native
from gridcade.players import open_checkpoint
from gridcade.replay import Replay
from gridcade.viewing.play import play
from gridcade.viewing.recording import DEFAULT_STEPS, film, record

_FAILURE = 1
_WRONG_USAGE = 2
_INTERRUPTED = 128 + signal.SIGINT


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or words[0] not in _COMMANDS:
        return _run_native(words)
    command = _COMMANDS[words[0]]
    parser = argparse.ArgumentParser(
        f"gridcade {words[0]}", description=command.__doc__, allow_abbrev=False
    )
    try:
        command(parser, words[1:])
        sys.stdout.flush()
    except KeyboardInterrupt as interruption:
        if interruption.args:
            print(f"gridcade: {interruption}", file=sys.stderr)
        return _INTERRUPTED
    except (ValueError, OSError, RuntimeError, ImportError) as error:
        print(f"gridcade: {error}", file=sys.stderr)
        usage = isinstance(error, ValueError) and not isinstance(error, _native.BadFile)
        return _WRONG_USAGE if usage else _FAILURE
    return 0


def _run_native(words: list[str]) -> int:
    # As in the standalone program, Ctrl-C and a closed pipe end the process at once.
    signals = (signal.SIGINT, signal.SIGPIPE)
    handlers = [signal.signal(number, signal.SIG_DFL) for number in signals]
    try:
        return _native.run_command_line([os.fsencode(word) for word in words], open_checkpoint)
    finally:
        for number, handler in zip(signals, handlers, strict=True):
            signal.signal(number, handler)


def _parse(
    parser: argparse.ArgumentParser, words: list[str]
) -> tuple[argparse.Namespace, dict[str, Any]]:
    """Adds the flags that every command has. Returns the arguments and the game's options."""
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a game option, such as lives=1; may be repeated",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    arguments = parser.parse_args(words)
    options: dict[str, Any] = {}
    for setting in arguments.set:
        name, equals, value = setting.partition("=")
        if not equals:
            raise ValueError(f"--set takes NAME=VALUE, such as lives=1, not {setting!r}")
        if name in options:
            raise ValueError(f"{name} is set twice")
        if name not in _native.option_names():
            known = ", ".join(_native.option_names())
            raise ValueError(f"there is no option {name!r}; the options are: {known}")
        options[name] = value
    return arguments, options


def _report(arguments: argparse.Namespace, replay: Replay) -> None:
    steps = len(replay.actions)
    if arguments.json:
        facts = {"game": replay.game, "seed": replay.seed, "steps": steps, "score": replay.score}
        print(json.dumps({**facts, "file": arguments.output}))
    else:
        saved = f", saved in {arguments.output}" if arguments.output else ""
        print(f"{replay.game}, seed {replay.seed}: score {replay.score} in {steps} steps{saved}")


def _record(parser: argparse.ArgumentParser, words: list[str]) -> None:
    """Save an episode as a GIF, MP4, PNG or replay."""
    parser.add_argument("game", nargs="?", help="not needed with a replay or a checkpoint")
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE", help=", ".join(DEFAULT_STEPS)
    )
    parser.add_argument("--agent", help="a scripted agent or a checkpoint (default: expert)")
    parser.add_argument("--seed", type=int, help="the episode's seed (default: 0)")
    parser.add_argument("--replay", metavar="FILE", help="draw this replay")
    parser.add_argument(
        "--steps",
        type=int,
        help=f"stop after this many (default: {DEFAULT_STEPS['.gif']} for a GIF, "
        f"{DEFAULT_STEPS['.png']} for a PNG, else the whole episode)",
    )
    parser.add_argument("--show-obs", action="store_true", help="draw the planes beside the game")
    arguments, options = _parse(parser, words)
    options.update(steps=arguments.steps, show_obs=arguments.show_obs)
    if arguments.replay is None:
        agent, seed = arguments.agent or "expert", arguments.seed or 0
        _report(arguments, record(arguments.game, agent, arguments.output, seed=seed, **options))
        return
    if arguments.agent is not None or arguments.seed is not None:
        raise ValueError("a replay has its own actions and seed")
    replay = Replay.load(arguments.replay)
    if arguments.game is not None and _native.game_name(arguments.game) != replay.game:
        raise ValueError(f"{arguments.replay} is a replay of {replay.game}, not {arguments.game}")
    _report(arguments, film(replay, arguments.output, **options))


def _play(parser: argparse.ArgumentParser, words: list[str]) -> None:
    """Play in a window: arrows move, space fires, B bombs, S starts again and Esc leaves."""
    parser.add_argument("game")
    parser.add_argument("--seed", type=int, help="every try's seed (default: a new one each time)")
    parser.add_argument("-o", "--output", metavar="FILE", help="keep the best try as a .replay")
    arguments, options = _parse(parser, words)
    if best := play(arguments.game, arguments.seed, arguments.output, **options):
        _report(arguments, best)


def _train(parser: argparse.ArgumentParser, words: list[str]) -> None:
    """Train an agent with PPO."""
    parser.add_argument("game")
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the run's folder")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--minutes", type=float, help="train this long (default: 3)")
    length.add_argument("--steps", type=int, help="train for this many steps, reproducibly")
    parser.add_argument("--seed", type=int, help="default: 0")
    parser.add_argument("--device", default="cpu", help="a PyTorch device (default: cpu)")
    parser.add_argument("--resume", action="store_true", help="go on with the run in DIR")
    arguments, options = _parse(parser, words)

    from gridcade.train import train  # Imports PyTorch.

    result = train(
        arguments.game,
        arguments.output,
        minutes=arguments.minutes,
        steps=arguments.steps,
        seed=arguments.seed,
        device=arguments.device,
        resume=arguments.resume,
        **options,
    )
    if arguments.json:
        print(json.dumps(result))
    else:
        print(
            f"{result['game']}: mean score {result['mean']:,.1f} (random {result['random']:,.1f}, "
            f"expert {result['expert']:,.1f}) after {result['steps']:,} steps at "
            f"{result['samples_per_second']:,.0f} a second, saved in {arguments.output}"
        )


_COMMANDS: dict[str, Callable[[argparse.ArgumentParser, list[str]], None]] = {
    "record": _record,
    "play": _play,
    "train": _train,
}
