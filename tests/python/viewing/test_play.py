"""The window, with real key presses under Xvfb."""

import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import gridcade
from gridcade.viewing import play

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
@pytest.mark.parametrize("driver", ["x11", "offscreen"])
def test_a_window_loads_no_opengl_whose_llvm_crashes_pytorchs_triton(driver, display):
    source = """
import os, gridcade
env = gridcade.make("shooter", render_mode="human")
env.reset(seed=0)
env._window._window.size = (300, 200)
env.step(0)
env.step(0)
assert "SDL_FRAMEBUFFER_ACCELERATION" not in os.environ
assert not [line for line in open("/proc/self/maps") if "libGL" in line or "libEGL" in line]
"""
    variables = display | {"SDL_VIDEODRIVER": driver}
    done = subprocess.run([sys.executable, "-c", source], env=variables, timeout=120)
    assert done.returncode == 0


@needs_x
def test_arrows_and_space_play_s_starts_again_and_escape_leaves(command, display, tmp_path):
    path = tmp_path / "a.replay"
    names = gridcade.make("shooter").action_names

    def keys(words):
        subprocess.run(["xdotool", *words.split()], env=display, check=True, timeout=60)

    def wait_for_an_episode_with(action):
        for _ in range(600):
            keys("key x")  # It does nothing but end the wait at the start.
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
    env = gridcade.make(game)
    env.reset(seed=0)
    joystick = gridcade._native.Joystick(game)
    for change in changes.split():
        joystick.change(play._CONTROLS[change[1:]], change[0] == "+")
    assert [env.action_names[joystick.take_action(env._native)] for _ in expected] == expected


@pytest.fixture
def scripted(monkeypatch):
    """Plays without a display. A script yields key presses, and is resumed after each frame."""

    def run(game, script, path=None, **options):
        class ScriptedWindow:
            closed = False

            def __init__(self, title):
                self.keys = script(self)

            def show(self, frame, rate):
                self.frame, self.notice = frame, notices.pop() if notices else ""

            def key_changes(self):
                keys = next(self.keys, "escape") or ""
                return [(key, down) for key in keys.split() for down in (True, False)]

            def close(self):
                self.closed = True

        notices = []
        monkeypatch.setattr(play, "Window", ScriptedWindow)
        monkeypatch.setattr(play, "with_notice", lambda frame, text: notices.append(text) or frame)
        return play.play(game, 0, path, **options)

    return run


def test_nothing_moves_before_the_first_key(game, scripted):
    def script(window):
        for _ in range(30):
            assert "press any key" in window.notice
            yield

    assert scripted(game, script) is None


@pytest.mark.parametrize("game", ["breakout", "crush_roller", "pacman", "twinbee"])
def test_each_lost_life_waits_for_a_key_and_the_replay_verifies(game, scripted, tmp_path):
    env = gridcade.make(game, lives=2)
    env.reset(seed=0)
    steps = 1
    while env.step(0)[4]["lives"] == 2:
        steps += 1

    def script(window):
        yield "x"
        while not window.notice:
            yield
        for _ in range(20):
            assert np.array_equal(window.frame, env.render_frames()[-1])
            yield
        yield "left"

    scripted(game, script, tmp_path / "a.replay", lives=2)
    actions = gridcade.Replay.load(tmp_path / "a.replay").actions
    assert list(actions) == [0] * steps + [env.action_names.index("left")]


def test_the_keys_keep_their_meaning_in_a_protocol_with_minimal_actions(scripted):
    def script(window):
        yield "right"

    replay = scripted("Breakout-MinAtar", script)
    assert replay == gridcade.Replay.from_actions("Breakout-MinAtar", 0, [2])


def test_p_pauses_until_the_next_p_and_taps_meanwhile_do_nothing(scripted):
    def script(window):
        yield from ("x", None)
        frame = window.frame
        yield "p"
        for key in ("right", "x", *[None] * 20, "p"):
            assert "Paused" in window.notice and window.frame is frame
            yield key
        for _ in range(3):
            assert not window.notice
            yield

    assert list(scripted("pacman", script).actions) == [0, 0]


@pytest.mark.parametrize("options", [{}, {"obs": "packed", "view": 3}, {"levels": range(3, 4)}])
@pytest.mark.parametrize("game", ["crush_roller", "pacman"])
@pytest.mark.parametrize("early", [0, 1, 2, 3])
def test_a_turn_up_to_two_cells_early_is_taken(game, options, early):
    env = gridcade.make(game, **options)
    planes = gridcade.make(game, levels=options.get("levels"))
    up, exit_up, player = env.action_names.index("up"), 0, env.channels.index("player")
    # Random play leads to a straight run of three cells with no way up, and then one with.
    random, run = np.random.default_rng(0), []
    env.reset(seed=0)
    while run != [False, False, False, True]:
        if any(env.step(random.integers(5))[2:4]):
            env.reset()
            continue
        obs, run = planes.set_state(env.get_state()), []
        for _ in range(4):
            run.append(bool((obs[exit_up] & obs[player]).any()))
            obs, _, ended, _, _ = planes.step(0)
            if ended:
                run = []
                break
    for _ in range(3 - early):
        env.step(0)
    turn, actions = gridcade._native.Joystick(game), []
    turn.change("up", True)
    turn.change("up", False)
    for _ in range(early + 1):
        actions.append(turn.take_action(env._native))
        env.step(actions[-1])
    assert actions[-1] == (up if early <= 2 else 0)
    assert up not in actions[1:-1]  # The tap itself counts once.
    assert turn.take_action(env._native) == 0


def test_play_takes_a_turn_that_the_rules_alone_would_drop(scripted, tmp_path):
    (tmp_path / "a.txt").write_text("#######\n#.#####\n#..P.G#\n#######\n")

    def script(window):
        yield "up"
        yield from [None] * 9

    replay = scripted("pacman", script, layout=tmp_path / "a.txt")
    assert (list(replay.actions), replay.score) == ([1, 0, 1], 30)


def test_sigterm_leaves_play_and_keeps_the_episode(scripted, tmp_path):
    def script(window):
        yield "left"
        assert signal.getsignal(signal.SIGTERM) != signal.SIG_DFL
        signal.raise_signal(signal.SIGTERM)
        yield from [None] * 20

    scripted("pacman", script, tmp_path / "a.replay")
    assert list(gridcade.Replay.load(tmp_path / "a.replay").actions) == [2]
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_a_notice_is_drawn_on_a_copy():
    frame = np.zeros((400, 320, 3), np.uint8)
    assert play.with_notice(frame, "Paused").max() == 255
    assert not frame.any()


def test_only_a_better_try_at_the_same_game_replaces_a_saved_one(tmp_path, monkeypatch):
    def one_idle_step(screen, seed):
        screen.window.close()
        yield 0

    monkeypatch.setattr("gridcade.viewing.play._GameWindow.actions", one_idle_step)
    monkeypatch.setattr("gridcade.viewing.play._GameWindow.wait_for_retry", lambda _: None)
    path = tmp_path / "best.replay"
    best = gridcade.record("pacman", "expert", path, steps=50, max_episode_steps=None)
    assert play.play("pacman", path=path) == best
    with pytest.raises(ValueError, match="another game or options"):
        play.play("pacman", path=path, lives=1)
    assert gridcade.Replay.load(path) == best
