"""Finds levels to test on that training can't have played, under any number."""

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias, cast

from gridcade import _native
from gridcade._env.options import value_of
from gridcade.schedule import Schedule

_Numbers: TypeAlias = range | list[int]

_MAX_CHECKED_RANGE = 10_000
_REPLACEMENT_LEVELS = 1000
# If n levels all differ, any two are the same with a probability under 6 / n**2, at 95% confidence.
_SAMPLE_LEVELS = 200_000
_MAX_COMPARED_LEVELS = 10_000_000
_CHUNK_LEVELS = 10_000
_BUILT_IN = -1
_LEVEL_ID_COLUMN = 5


def unseen_levels(
    game: str, options: Mapping[str, str], held_out: str, *, episodes: int | None = None
) -> str:
    """``held_out``, or else a list of its levels, without any that training can play.

    ``options`` are those of training, as in ``env.options``. ``held_out`` and the result are text
    for the option ``levels``. Levels are compared by content, since two numbers may make one level.

    A range of over 10,000 levels gives its first 1,000 unseen ones. A caller that will play only
    the first ``episodes`` of `evaluate`, with seed 0, gets the whole range if those are unseen.

    Of the training levels, those after the first 200,000 are compared only if the generator has
    made some level twice by then.
    """
    held_out = _native.canonical_options(game, {"levels": held_out})["levels"]
    return _unseen_levels(
        game, options.get("levels"), options.get("layout_text"), held_out, episodes
    )


@functools.lru_cache(maxsize=64)
def _unseen_levels(
    game: str, levels: str | None, layout_text: str | None, held_out: str, episodes: int | None
) -> str:
    numbers = _numbers_in(held_out)
    trained_on = [_BUILT_IN] if levels is None else _numbers_in(levels)
    if _overlap(numbers, trained_on):
        raise ValueError(
            f"the held-out levels {_brief(held_out)} share some with the training levels "
            f"{_brief(str(levels))}"
        )

    def unseen_among(candidates: Sequence[int]) -> list[int]:
        texts = _native.level_texts(game, candidates)
        played = _training_texts(game, trained_on) if layout_text is None else [layout_text]
        unseen = set(texts)
        unseen.difference_update(played)
        return [number for number, text in zip(candidates, texts, strict=True) if text in unseen]

    if isinstance(numbers, list) or len(numbers) <= _MAX_CHECKED_RANGE:
        kept = unseen_among(numbers)
        if len(kept) == len(numbers):
            return held_out
    else:
        if episodes is not None:
            one_step = Schedule(
                game, {"levels": held_out, "max_episode_steps": "1"}, episodes, 0, None
            )
            drawn = _native.play(one_step, "noop")[0][:, _LEVEL_ID_COLUMN].tolist()
            if len(unseen_among(drawn)) == len(drawn):
                return held_out
        numbers = numbers[:_MAX_CHECKED_RANGE]
        kept = unseen_among(numbers)[:_REPLACEMENT_LEVELS]
    if not kept:
        raise ValueError(
            f"none of the {len(numbers):,} held-out levels that were checked is new: training "
            "plays the same levels; hold out others, or train on fewer"
        )
    return _native.canonical_options(game, {"levels": str(kept)})["levels"]


def _training_texts(game: str, numbers: _Numbers) -> Iterator[str]:
    """Ends after a sample in which all differ, as so varied a generator hardly ever repeats."""
    hashes: set[int] = set()
    for start in range(0, len(numbers), _CHUNK_LEVELS):
        if start == _SAMPLE_LEVELS:
            if len(hashes) == _SAMPLE_LEVELS:
                return
            if len(numbers) > _MAX_COMPARED_LEVELS:
                raise ValueError(
                    f"{_native.game_name(game)} makes some levels under several numbers, and "
                    f"{len(numbers):,} training levels are too many to compare with the held-out "
                    f"ones; train on at most {_MAX_COMPARED_LEVELS:,}"
                )
        texts = _native.level_texts(game, numbers[start : start + _CHUNK_LEVELS])
        if start < _SAMPLE_LEVELS:
            hashes.update(map(hash, texts))
        yield from texts


def _numbers_in(levels: str) -> _Numbers:
    return cast(_Numbers, value_of(levels))


def _brief(levels: str) -> str:
    return levels if len(levels) <= 60 else f"{levels[:60].rpartition(',')[0]},..."


def _overlap(a: _Numbers, b: _Numbers) -> bool:
    if isinstance(a, list):
        return any(map((set(b) if isinstance(b, list) else b).__contains__, a))
    if isinstance(b, list):
        return _overlap(b, a)
    divisor = math.gcd(a.step, b.step)
    if (b.start - a.start) % divisor:
        return False
    # The numbers that are in step with both come once in every least common multiple.
    strides = (b.start - a.start) // divisor * pow(a.step // divisor, -1, b.step // divisor)
    lowest = max(a.start, b.start)
    first = lowest + (a.start + strides * a.step - lowest) % math.lcm(a.step, b.step)
    return first < min(a.stop, b.stop)
