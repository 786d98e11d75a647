"""Which runs a report pools, and how it labels them."""

import re
import shutil

import numpy as np
import pytest

from gridcade import _native
from gridcade.experiments import report


def test_a_network_for_several_games_counts_as_one_run(games, tmp_path, write_run):
    for seed, luck in enumerate((0.2, 0.5, 0.6)):
        own = {"mean": 10 + 100 * luck, "random": 10, "expert": 110, "curve": []}
        write_run(tmp_path, "+".join(games), seed, luck, games=dict.fromkeys(games, own))
    one, *_, overall = report(tmp_path).rows
    assert (one["runs"], overall["runs"]) == (3, 3)
    assert np.ptp(overall["ci95"]) >= np.ptp(one["ci95"])


def test_a_setting_spans_games_even_where_it_is_one_games_default(tmp_path, write_run):
    for game in ("breakout", "pacman"):
        for seed in range(3):
            write_run(tmp_path, game, seed, 0.1)
            write_run(tmp_path, game, seed, 0.2, {"discount": 0.97})
            write_run(tmp_path, game, seed, 0.3, {"discount": 0.99})
    made = report(tmp_path)
    assert not made.notes
    assert {row["setting"]: row["normalised"] for row in made.rows if not row["score"]} == (
        pytest.approx({"default": 0.1, "discount=0.97": 0.2, "discount=0.99": 0.3})
    )


@pytest.mark.parametrize(
    ("changes", "label", "note"),
    [
        ({"options": {"obs": "sparse", "lives": "1"}}, "lives=1", "played with different lives"),
        ({"length": {"steps": 5}}, "length=5 steps", "different lengths"),
        ({"learner": "torch"}, "learner=torch", "one run gives no interval"),
        (
            {"earlier_plans": [{"length": {"steps": 9}, "steps": 9, "finished": True}]},
            "length=9 steps then 2,000,000 steps",
            "one run gives no interval",
        ),
        (
            {"earlier_plans": [{"length": {"steps": 1e6}, "steps": 500_000, "finished": False}]},
            "length=1,000,000 steps until step 500,000 then 2,000,000 steps",
            "one run gives no interval",
        ),
        ({"id": "Gridcade/PacMan-v1"}, "id=Gridcade/PacMan-v1", "the rules differ"),
        ({"settings": {"discount": 0.5}}, "discount=0.5", "one run gives no interval"),
    ],
)
def test_runs_that_differ_are_never_pooled(changes, label, note, tmp_path, write_run):
    for seed in range(3):
        write_run(tmp_path, "pacman", seed, 0.5)
    write_run(tmp_path, "pacman", 3, 0.9, **changes)
    made = report(tmp_path)
    (odd,) = (row for row in made.rows if row["runs"] == 1 and row["game"] == "pacman")
    assert label in odd["setting"]
    assert odd["ci95"] is None
    assert note in str(made)


def test_options_that_the_labels_show_need_no_column(tmp_path, write_run):
    write_run(tmp_path, "pacman", 0, 0.5, options={"lives": "1"})
    made = report(tmp_path)
    assert made.rows[0]["options"] == "lives=1" and "options" not in str(made)


def test_a_run_is_filed_under_the_protocol_that_its_options_equal(tmp_path, write_run):
    minimal = {"minimal_actions": "true"}
    gymnax = minimal | {"sticky_actions": "0", "max_episode_steps": "1000"}
    runs = [
        ("minatar_breakout", {}, {}),
        ("minatar_breakout", minimal, {}),
        ("minatar_breakout", minimal, minimal),
        ("minatar_breakout_minimal", minimal, {}),
        ("minatar_breakout", gymnax, {}),
        ("minatar_breakout_minimal", gymnax, {}),
        ("minatar_breakout_gymnax", gymnax, {}),
        ("minatar_freeway_gymnax", gymnax | {"max_episode_steps": "2500"}, {}),
        ("minatar_freeway", gymnax, {}),
    ]
    for seed, (game, options, own) in enumerate(runs):
        task = {"options": options, "observation": own, "given_options": [*options.keys() - own]}
        write_run(tmp_path, game, seed, 0.5, expert=None, settings={}, **task)
    made = report(tmp_path)
    assert {row["game"]: (row["runs"], row["options"]) for row in made.rows} == {
        "minatar_breakout": (1, None),
        "minatar_breakout_minimal": (3, None),
        "minatar_breakout_gymnax": (3, None),
        "minatar_freeway_gymnax": (1, None),
        "minatar_freeway_minimal": (1, "max_episode_steps=1000, sticky_actions=0"),
    }
    assert len(made.settings) == 2
    assert "minatar_breakout_minimal is minatar_breakout with minimal_actions=true" in str(made)


def test_a_tasks_own_option_is_no_difference(tmp_path, write_run):
    write_run(tmp_path, "breakout_flicker", 0, 0.5, options={"flicker": "0.25", "obs": "sparse"})
    (file := tmp_path / "a.csv").write_text(
        "label,game,seed,steps,score\na,breakout_flicker,0,2e6,1"
    )
    said = str(report([tmp_path, file]))
    assert "Not comparable" not in said and "flicker=" not in said


def test_runs_of_different_code_are_never_pooled_whatever_their_label(tmp_path, write_run):
    codes = [{"source": "aa"}, {"source": "aa"}, {"source": "bb"}, {"source": None}]
    codes.append({"source": "bb", "earlier_code": ["aa"]})
    for seed, code in enumerate(codes):
        write_run(tmp_path, "pacman", seed, 0.5, label="Mine", learner=None, **code)
    made = report(tmp_path)
    assert {label: len(games["pacman"]) for label, games in made.settings.items()} == {
        "Mine, source=aa": 2,
        "Mine, source=bb": 1,
        "Mine, source=aa then bb": 1,
        "Mine": 1,
    }
    assert "Mine, source=aa then bb: its code changed when it was resumed." in made.notes
    assert "Mine: its runs don't record their script's code" in str(made)


def test_what_else_spoils_a_comparison_is_said(tmp_path, write_run):
    for seed, threads in enumerate((1, 2)):
        write_run(tmp_path, "pacman", seed, 0.5, length={"seconds": 60}, threads=threads)
    first = write_run(tmp_path, "breakout", 0, 0.5, expert=None)
    shutil.copytree(first, first / "finished-100")
    repeat = write_run(tmp_path, "breakout", 0, 0.5, expert=None)
    said = str(made := report(tmp_path))
    assert "timed on different numbers of threads (1 and 2)" in said
    assert "were run on different games" in said
    assert "breakout has no normalised score, and is left out of overall" in said
    assert f"{repeat} is left out: it repeats the seed of {first}" in said
    assert "finished-100" not in said
    assert len(made.save(tmp_path)) == 5


def test_an_option_shows_in_the_label_even_where_it_is_one_games_default(tmp_path, write_run):
    for old in (False, True):
        for game, options in (("breakout", {}), ("shooter", {"lives": "3"})):
            given = {} if old else {"given_options": ["lives"]}
            write_run(tmp_path / str(old), game, 0, 0.5, old=old, options=options, **given)
        rows = report(tmp_path / str(old)).rows
        assert [(row["setting"], row["runs"]) for row in rows][-1] == ("lives=3", 2)
    write_run(tmp_path / "a", "pacman", 0, 0.5, options={"ghosts": "1,4"})
    write_run(tmp_path / "b", "pacman", 0, 0.5, options={"levels": ",".join(map(str, range(2000)))})
    labels = [label for top in "ab" for label in report(tmp_path / top).settings]
    assert re.fullmatch(r"ghosts=1,4 levels=2,000 values #\w{6}", " ".join(labels))


def test_settings_that_came_with_another_choice_are_shown(tmp_path, write_run):
    write_run(tmp_path, "pacman", 0, 0.5)
    settings = _native.settings_for("pacman", {"epochs": "2"})
    write_run(tmp_path, "pacman", 0, 0.5, options={"obs": "packed"}, settings=settings)
    assert (
        "obs=packed also differs from default, in pacman: epochs=2 (1)." in report(tmp_path).notes
    )


def test_a_linked_run_is_included_once(tmp_path, write_run):
    kept = write_run(tmp_path / "elsewhere", "pacman", 0, 0.5)
    write_run(tmp_path / "runs", "pacman", 1, 0.5)
    for name, target in {"a": kept, "b": kept, "loop": tmp_path / "runs", "gone": "none"}.items():
        (tmp_path / "runs" / name).symlink_to(target)
    made = report(tmp_path / "runs")
    assert made.rows[0]["runs"] == 2
    assert [note.partition(" ")[0] for note in made.notes] == [str(tmp_path / "runs" / "gone")]
