"""Which reference results a report shows, and MinAtar's raw points."""

import re

import pytest

import gridcade
from gridcade.experiments import report
from gridcade.train import Settings, train

MINATAR = gridcade.games("minatar")
FEWER_SEEDS = {
    "reference PQN": 3,
    "reference PQN, 100M steps": 3,
    "reference PyTorch DQN, 1M steps": 3,
    "reference PyTorch DQN, 5M steps": 1,
}


def imported(folder, *runs):
    lines = [f"Mine {steps},{game},0,{steps},12.5\n" for game, steps in runs]
    (folder / "mine.csv").write_text("label,game,seed,steps,score\n" + "".join(lines))
    return report(folder / "mine.csv", reference=True)


def budgets(made):
    rows = (row for row in made.rows if not row["imported"] and row["game"] != "overall")
    return {(row["setting"], row["game"], round(row["steps"] / 1e6)) for row in rows}


def test_it_picks_the_references_of_the_users_own_budget(tmp_path):
    game = "minatar_asterix"
    assert budgets(imported(tmp_path, (game, 5_000_000))) >= {
        ("reference", game, 5),
        ("reference CNN", game, 5),
    }
    assert {steps for *_, steps in budgets(imported(tmp_path, (game, 5_000_000)))} == {5}
    made = imported(tmp_path, (game, 1_000_000), (game, 10_000_000))
    assert {label for label, *_ in budgets(made)} >= {
        "reference, 1M steps",
        "reference CNN, 10M steps",
        "reference PQN",
    }
    assert {steps for *_, steps in budgets(made)} == {1, 10}


def test_without_that_budget_it_shows_the_nearest_of_ppo_and_says_so(tmp_path):
    made = imported(tmp_path, ("minatar_freeway", 1_500_000), ("pacman", 1_000_000_000))
    assert budgets(made) == {("reference", "minatar_freeway", 1), ("reference", "pacman", 100)}
    assert any("different lengths" in note for note in made.notes)
    assert any("raw points" in note for note in made.notes)


def test_another_protocols_reference_never_stands_in(tmp_path):
    made = imported(tmp_path, ("Breakout-MinAtar", 2_000_000), ("MinAtar/Asterix-v1", 5_000_000))
    assert budgets(made) == {
        ("reference CNN", "minatar_breakout_gymnax", 1),
        ("reference CNN", "minatar_asterix_minimal", 5),
    }
    with pytest.raises(ValueError, match="no reference results for capture"):
        report("capture", reference=True)


def test_a_games_name_gives_all_of_its_references_and_no_name_the_arcade_games(cli):
    made = report("minatar", reference=True)
    assert {row["game"] for row in made.rows} == {*MINATAR}
    assert {(label.split(",")[0], steps) for label, _, steps in budgets(made)} >= {
        *(("reference", steps) for steps in (1, 5, 10)),
        *(("reference CNN", steps) for steps in (1, 5, 10)),
        *(("reference PyTorch DQN", steps) for steps in (1, 5)),
        ("reference PyTorch PQN", 10),
    }
    said = cli("report", "minatar_seaquest", "--reference")
    assert re.search("'reference, 1M steps', .* relative to the player", said)
    assert "'reference CNN" not in said and "Not comparable" not in said
    assert list(report(reference=True).settings["reference"]) == gridcade.games()
    with pytest.raises(ValueError, match="no folder or file minatar"):
        report("minatar")


@pytest.mark.parametrize("family", ["", "minatar", "minatar-minimal", "minatar-gymnax"])
def test_every_game_has_each_learner_at_each_budget_with_todays_settings(family):
    names = gridcade.games(family) if family else gridcade.games()
    made = report(names, reference=True)
    assert not any("Not comparable" in note or "also differs" in note for note in made.notes)
    for label, games in made.settings.items():
        assert list(games) == names
        for game, runs in games.items():
            assert [run.seed for run in runs] == [*range(len(runs))]
            assert len(runs) == FEWER_SEEDS.get(label, 5)
            for plan in (run.plan for run in runs if "PyTorch" not in label):
                defaults = Settings(**plan.given_settings).for_game(game, {}, plan.length)
                assert {*plan.given} <= {"algorithm", "network"}
                assert plan.settings == defaults.given, "run it again"


@pytest.mark.parametrize("family", ["minatar", "minatar-minimal", "minatar-gymnax"])
def test_the_cnn_has_the_usual_budgets_under_every_protocol(family):
    found = budgets(report(family, reference=True))
    assert found >= {
        (f"reference CNN, {steps}M steps", game, steps)
        for game in gridcade.games(family)
        for steps in (1, 5, 10)
    }


@pytest.mark.parametrize("task", gridcade.games("memory"))
def test_every_task_has_three_learners_with_todays_settings(task):
    made = report(task, reference=True)
    labels = {
        "reference": {},
        "reference memory=64": {"memory": 64},
        "reference stack=4": {"stack": 4},
    }
    assert made.settings.keys() == labels.keys()
    for label, given in labels.items():
        runs = made.settings[label][task]
        assert [run.seed for run in runs] == [0, 1, 2]
        assert all(run.plan.settings == gridcade._native.settings_for(task, given) for run in runs)
    assert ("normalised" in str(made)) != task.startswith("minatar")


def test_minatar_is_reported_in_raw_points(tmp_path):
    short = {"steps": 1, "max_episode_steps": 30}
    result = train("minatar_space_invaders", tmp_path / "all", **short)
    train("minatar_space_invaders", tmp_path / "few", minimal_actions=True, **short)
    made = report(tmp_path)
    assert result["expert"] is None and made.rows[0]["score"] == result["mean"]
    assert [row["normalised"] for row in made.rows] == [None, None]
    assert "normalised" not in str(made) and list(made.figures()) == ["curves"]
    assert "_minimal is minatar_space_invaders with minimal_actions=true" in str(made)


@pytest.mark.parametrize("obs", ["sparse", "packed"])
def test_a_policy_with_minimal_actions_plays_the_same_through_every_route(tmp_path, obs):
    game, options = "minatar_space_invaders", {"minimal_actions": True, "max_episode_steps": 60}
    result = train(game, tmp_path, steps=3e4, obs=obs, **options)
    assert gridcade.evaluate(game, str(tmp_path)).mean == result["mean"] > 0
    if obs == "sparse":
        with_six = gridcade.evaluate(game, f"trained:policy={tmp_path}", max_episode_steps=60)
        assert with_six.mean == result["mean"]
