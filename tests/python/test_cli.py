import json
import subprocess
from pathlib import Path

import pytest

import gridcade

STANDALONE = Path(__file__).parents[2] / "build" / "gridcade"


def test_list_describes_what_python_sees(cli, game):
    (listed,) = json.loads(cli("list", game, "--json"))["games"]
    env = gridcade.make(game)
    assert tuple(listed["shape"]) == env.observation_space.shape
    assert tuple(action["name"] for action in listed["actions"]) == env.action_names
    assert ", ".join(env.channels) in cli("list")


def test_eval_scores_random_on_every_game_by_default(cli):
    rows = cli("eval", "--episodes", 2, "--set", "max_episode_steps=50").splitlines()[1:]
    assert [row.split()[:3] for row in rows] == [[game, "random", "2"] for game in gridcade.games()]


def test_bench_reports_what_it_ran(cli):
    words = "bench pacman --num-envs 8 --threads 2 --obs packed --seconds 0.01 --json"
    (result,) = json.loads(cli(*words.split()))["results"]
    assert (result["num_envs"], result["threads"], result["obs"]) == (8, 2, "packed")
    assert result["steps_per_second"] * result["ns_per_step"] == pytest.approx(1e9)


@pytest.mark.skipif(not STANDALONE.exists(), reason="the standalone program is not built")
def test_the_standalone_program_prints_the_same(cli):
    words = ["eval", "twinbee", "--episodes", "3", "--set", "max_episode_steps=50", "--json"]
    assert subprocess.check_output([STANDALONE, *words], text=True) == cli(*words)
    refused = subprocess.run([STANDALONE, "train"], capture_output=True, text=True)
    assert (refused.returncode, "Python package" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    "name",
    [
        "list",
        "eval",
        "bench",
        "watch",
        "replay",
        "level",
        "record",
        "play",
        "train",
        "sweep",
        "report",
    ],
)
def test_every_command_has_help(cli, name):
    assert f"  {name} " in cli("--help")
    assert f"gridcade {name}" in cli(name, "--help")


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("", 2, "Usage"),
        ("evaluate", 2, "the commands are: list, eval"),
        ("eval pac", 2, "the games are: breakout"),
        ("eval --episode 3", 2, "eval takes: agent, episodes"),
        ("eval --episodes 1.5", 2, "--episodes is '1.5'"),
        ("eval --seed -1", 2, "--seed is '-1'"),
        ("eval --agent best", 2, "the agents are"),
        ("eval --set lives", 2, "NAME=VALUE"),
        ("eval --set lives=1 --set lives=2", 2, "set twice"),
        ("eval --set shields=1", 2, "breakout has no option 'shields'"),
        ("eval --json --csv", 2, "not both"),
        ("eval pacman --set layout=missing.txt", 1, "can't read missing.txt"),
        ("bench --num-envs 99999999999", 2, "from 1 to"),
        ("watch", 2, "name a game"),
        ("replay missing.replay", 1, "can't read missing.replay"),
        ("level shooter", 2, "has no level files"),
        ("record pacman", 2, "name the file to write with -o"),
        ("record pacman shooter -o a.gif", 2, "name one game"),
        ("record pacman -o a.gif --step 3", 2, "record takes: output, agent"),
        ("train pacman -o run --param rate=1", 2, "no setting 'rate'; the settings are"),
        ("play", 2, "name a game"),
        ("record pacman -o a.avi", 2, "must end in .gif"),
        ("record -o a.gif", 2, "name a game"),
        ("record pacman -o missing/a.gif", 1, "there is no folder"),
        ("record pacman -o a.gif --steps 5000", 2, "record an MP4"),
        ("record pacman -o a.gif --set seed=1", 2, "no option 'seed'"),
    ],
)
def test_a_mistake_gets_its_cause_and_exit_status(
    cli, words, status, message, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    assert message in cli(*words.split(), status=status)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("words", ["eval", "watch", "record -o a.gif"])
@pytest.mark.parametrize(
    ("agent", "status", "message"),
    [
        ("runs/missing", 1, "there is no checkpoint at runs/missing"),
        ("missing.pt", 1, "there is no checkpoint at missing.pt"),
        (".", 1, "there is no checkpoint at ."),
        ("best", 2, "there is no agent or checkpoint 'best'"),
    ],
)
def test_an_agents_name_means_the_same_to_every_command(
    words, agent, status, message, cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    assert message in cli(*words.split(), "pacman", "--agent", agent, status=status)


def test_files_in_the_current_folder_change_no_agents_name(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    agents = "cycle:up,left,1,random,cycle:2,noop"
    for name in ("left", "1", "random", "noop", agents):
        (tmp_path / name).touch()
    results = json.loads(cli("eval", "pacman", "--agent", agents, "--episodes", 1, "--json"))
    assert [r["agent"] for r in results["results"]] == ["cycle:up,left,1", "random", "cycle:2,noop"]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Pac-Man", "pacman"),
        ("PacMan-v0", "pacman"),
        ("gridcade/pacman-v0", "pacman"),
        ("CrushRoller", "crush_roller"),
        ("crush roller", "crush_roller"),
    ],
)
def test_names_and_counts_are_taken_as_people_type_them(typed, name, cli, tmp_path):
    printed = cli("eval", typed, "--episodes", "2e1", "--set", "max_episode_steps=1e1", "--json")
    (result,) = json.loads(printed)["results"]
    assert (result["game"], result["lengths"]) == (name, [10] * 20)
    assert gridcade.evaluate(typed, episodes=2e1, max_episode_steps=1e1).mean == result["mean"]
    assert gridcade.make_vec(typed, 1e1).num_envs == 10
    assert len(gridcade.record(typed, "noop", tmp_path / "a.replay", steps=1e1).actions) == 10


def test_equal_settings_have_equal_options():
    typed = gridcade.make("pacman", lives=3, sticky_actions="0.250", view=None, levels="0:12:3")
    plain = gridcade.make("pacman", sticky_actions=0.25, levels=range(0, 10, 3))
    assert typed.options == plain.options == {"sticky_actions": "0.25", "levels": "0:10:3"}


def test_a_missing_extra_gives_one_line(python):
    source = """
import os, sys
sys.modules.update(torch=None, safetensors=None, pygame=None, imageio_ffmpeg=None)
os.dup2(1, 2)
from gridcade.cli import main
for words in ("train pacman -o run", "play pacman", "record pacman -o a.mp4"):
    assert main(words.split()) == 1
"""
    lines = python(source).splitlines()
    for line, extra in zip(lines, ["train", "play", "video"], strict=True):
        assert f"pip install 'gridcade[{extra}]'" in line
