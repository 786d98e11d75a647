"""Held-out levels differ from the training levels by content, and not only by number."""

import itertools

import numpy as np
import pytest

import gridcade
from gridcade import _native
from gridcade._env.options import value_of
from gridcade.held_out import unseen_levels

MANY = "1000000:2000000"


def walls(numbers):
    """Breakout's bricks as the player sees them, which owes nothing to a level's text."""
    numbers = list(numbers)
    envs = gridcade.make_vec("breakout", len(numbers), levels="0:2000000")
    planes, _ = envs.reset(seed=0, options={"level_id": numbers})
    return [tiles.tobytes() for tiles in planes[:, 0]]


def drawn(game, levels):
    return gridcade.evaluate(game, levels=levels, max_episode_steps=2).level_ids.tolist()


def test_walls_that_training_has_under_another_number_are_left_out():
    held_out, seen = range(1_000_000, 1_010_000), set(walls(range(200)))
    new = [n for n, wall in zip(held_out, walls(held_out), strict=True) if wall not in seen]
    assert 0 < len(held_out) - len(new) < 20
    kept = unseen_levels("breakout", {"levels": "0:200"}, "1000000:1010000")
    assert value_of(kept) == new
    assert unseen_levels("breakout", {"levels": "0:200"}, kept) == kept


@pytest.mark.parametrize("held_out", [MANY, "200:210", "300,300,301", "300,"])
def test_levels_that_are_new_already_stay_as_they_are(game, held_out):
    assert unseen_levels(game, {"levels": "0:200"}, held_out, episodes=100) == held_out
    assert unseen_levels(game, {}, held_out, episodes=100) == held_out


def test_no_number_of_episodes_finds_a_repeat_in_what_is_left_of_a_large_range():
    seen = set(walls(range(200)))

    def repeats(levels):
        played = gridcade.evaluate("breakout", "noop", 10_000, levels=levels, max_episode_steps=1)
        return seen & set(walls(set(played.level_ids.tolist())))

    assert repeats(MANY)
    assert not repeats(unseen_levels("breakout", {"levels": "0:200"}, MANY))


def test_a_large_range_is_replaced_if_an_evaluation_would_draw_a_repeat():
    seen = set(walls(range(30_000)))
    assert seen & set(walls(drawn("breakout", MANY)))
    kept = value_of(unseen_levels("breakout", {"levels": "0:30000"}, MANY, episodes=100))
    assert len(kept) == 1000 and set(kept) <= set(range(1_000_000, 1_010_000))
    assert not seen & set(walls(kept))


def test_a_generator_that_repeats_itself_is_compared_to_the_end():
    late, held_out = range(200_000, 220_000), range(1_000_000, 1_002_000)
    early = set(value_of(unseen_levels("breakout", {"levels": "0:200000"}, "1000000:1002000")))
    seen = set(walls(late))
    repeats = {n for n, wall in zip(held_out, walls(held_out), strict=True) if wall in seen}
    assert early & repeats
    kept = unseen_levels("breakout", {"levels": "0:220000"}, "1000000:1002000")
    assert set(value_of(kept)) == early - repeats


def test_a_billion_training_levels_need_a_generator_that_does_not_repeat_itself():
    training, held_out = {"levels": "0:1000000000"}, "1000000000:2000000000"
    assert unseen_levels("twinbee", training, held_out, episodes=100) == held_out
    for game in ("breakout", "shooter"):
        with pytest.raises(ValueError, match="train on at most 10,000,000"):
            unseen_levels(game, training, held_out)


@pytest.mark.parametrize("game", ["breakout", "crush_roller", "pacman"])
def test_a_level_file_may_be_a_generated_level(game):
    (text,) = _native.level_texts(game, [7])
    options = gridcade.make(game, layout_text="// Mine\n" + text.replace("\n", "\r\n")).options
    assert unseen_levels(game, options, "5:9") == "5,6,8"
    with pytest.raises(ValueError, match=r"none of the 1 held-out levels .* is new"):
        unseen_levels(game, options, "7:8")
    (built_in,) = _native.level_texts(game, [-1])
    assert gridcade.make(game, layout_text=built_in).options == {}


def test_numbers_that_training_has_are_refused():
    sets = [range(start, 20, step) for start in (0, 3, 4) for step in (1, 2, 3, 6)]
    sets += [range(20, 10**12, 7), [3], [1, 27]]
    for a, b in itertools.combinations(sets, 2):
        options, other = (gridcade.make("twinbee", levels=levels).options for levels in (a, b))
        if np.intersect1d(a[:99], b[:99]).size:
            with pytest.raises(ValueError, match="share some with the training levels"):
                unseen_levels("twinbee", options, other["levels"])
        elif len(a) < 99:
            kept = unseen_levels("twinbee", options, other["levels"], episodes=100)
            assert kept == other["levels"]


def test_a_long_list_is_cut_short_in_the_message():
    with pytest.raises(ValueError, match=r"levels 0,1,2,[\d,]{,60}\.\.\. share some"):
        unseen_levels("shooter", {"levels": "5:6"}, str(list(range(2000))))
