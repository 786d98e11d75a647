"""The window, with real key presses under Xvfb."""

import os
import shutil
import subprocess
import sys
import time

import pytest

import gridcade
from gridcade.viewing.play import Joystick

needs_x = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)
HEADLESS = {
    name: value
    for name, value in os.environ.items()
    if name not in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR")
}


@pytest.fixture
def display():
    words = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x1100x24"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield {**HEADLESS, "DISPLAY": f":{server.stdout.readline().strip()}"}
        finally:
            server.terminate()


@needs_x
def test_arrows_and_space_play_s_starts_again_and_escape_leaves(command, display, tmp_path):
    path = tmp_path / "a.replay"
    names = gridcade.make("shooter").action_names

    def keys(words):
        subprocess.run(["xdotool", *words.split()], env=display, check=True, timeout=60)

    def wait_for_an_episode_with(action):
        for _ in range(600):
            if path.exists() and names.index(action) in gridcade.Replay.load(path).actions:
                return
            time.sleep(0.1)
        pytest.fail(f"no episode had {action}")

    words = ["play", "shooter", "--seed", "1", "--set", "max_episode_steps=6", "-o", path]
    with subprocess.Popen([*command, *words], env=display, stdout=subprocess.PIPE) as process:
        try:
            keys("search --sync --onlyvisible --class . windowfocus --sync")
            wait_for_an_episode_with("noop")
            keys("keydown Right key s")
            wait_for_an_episode_with("right")
            keys("keyup Right keydown Left keydown space key s")
            wait_for_an_episode_with("left_fire")
            keys("key Escape")
            assert b"saved in" in process.communicate(timeout=60)[0]
            assert process.returncode == 0
        finally:
            process.kill()


@needs_x
def test_human_mode_opens_a_window_for_one_environment_and_for_a_batch(display):
    source = """
import subprocess, gridcade
for env, action in ((gridcade.make("pacman", render_mode="human"), 0),
                    (gridcade.make_vec("twinbee", 3, render_mode="human"), [0] * 3)):
    env.reset(seed=0)
    env.step(action)
    assert env.render() is None
    subprocess.run("xdotool search --sync --onlyvisible --class . getwindowname".split())
    env.close()
"""
    names = subprocess.check_output([sys.executable, "-c", source], env=display, text=True)
    assert names == "Gridcade: pacman\nGridcade: twinbee\n"


def test_without_a_display_play_points_to_watch(command):
    done = subprocess.run(
        [*command, "play", "pacman"], env=HEADLESS, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "no display" in done.stderr and "gridcade watch" in done.stderr


@pytest.mark.parametrize(
    ("game", "changes", "expected"),
    [
        ("pacman", "+up +left", ["left", "left"]),
        ("pacman", "+up +left -left", ["left", "up"]),
        ("breakout", "+space +right", ["right", "right"]),
        ("shooter", "+up +right +space -space", ["up_right_fire", "up_right"]),
        ("twinbee", "+left +space +b -b", ["bomb", "left_fire"]),
    ],
)
def test_keys_become_actions_and_a_tap_counts_once(game, changes, expected):
    names = gridcade.make(game).action_names
    joystick = Joystick(names)
    for change in changes.split():
        joystick.change(change[1:], change[0] == "+")
    assert [names[joystick.take_action()] for _ in expected] == expected
