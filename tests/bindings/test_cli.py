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
    "name", ["list", "eval", "bench", "watch", "replay", "level", "record", "play", "train"]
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
        ("eval --episodes 1e3", 2, "--episodes is '1e3'"),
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
        ("level shooter 1", 2, "has no levels"),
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


def test_a_missing_extra_gives_one_line(python):
    source = """
import sys
sys.modules.update(torch=None, pygame=None, imageio_ffmpeg=None)
sys.stderr = sys.stdout
from gridcade.cli import main
for words in ("train pacman -o run", "play pacman", "record pacman -o a.mp4"):
    assert main(words.split()) == 1
"""
    lines = python(source).splitlines()
    for line, extra in zip(lines, ["train", "play", "video"], strict=True):
        assert f"pip install 'gridcade[{extra}]'" in line
