"""`gridcade watch`, and the progress bar, on a real pseudo-terminal."""

import os
import pty
import re
import select
import signal
import subprocess
import termios

import pytest


class Terminal:
    def __init__(self, command):
        self.keyboard, self.line = pty.openpty()
        self.mode = termios.tcgetattr(self.line)
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.line)
        self.process = subprocess.Popen(command, **streams)
        self.unread = b""

    def expect(self, pattern):
        while not (found := re.search(pattern, self.unread)):
            assert select.select([self.keyboard], [], [], 60)[0], self.unread[-300:]
            self.unread += os.read(self.keyboard, 65536)
        self.unread = self.unread[found.end() :]
        return found

    def press(self, keys):
        os.write(self.keyboard, keys)


@pytest.fixture
def terminal(command):
    opened = []

    def start(*words):
        opened.append(Terminal([*command, *words]))
        return opened[-1]

    yield start
    for one in opened:
        one.process.kill()
        one.process.wait()
        os.close(one.keyboard)
        os.close(one.line)


def test_keys_pause_step_change_speed_and_quit(terminal):
    watch = terminal("watch", "pacman")
    watch.expect(rb"38;2;\d+;\d+;\d+")
    watch.press(b" ")
    step = int(watch.expect(rb"step (\d+)  1x  paused")[1])
    watch.press(b"n")
    watch.expect(b"step %d  1x  paused" % (step + 1))
    watch.press(b"++")
    watch.expect(b"step %d  4x  paused" % (step + 1))
    watch.press(b"q")
    watch.expect(rb"\x1b\[\?1049lscore \d+ in %d steps" % (step + 1))
    assert watch.process.wait(30) == 0
    assert termios.tcgetattr(watch.line) == watch.mode


def test_ctrl_c_restores_the_terminal(terminal):
    watch = terminal("watch", "shooter")
    watch.expect(b"q quit")
    assert termios.tcgetattr(watch.line) != watch.mode
    watch.process.send_signal(signal.SIGINT)
    watch.expect(rb"\x1b\[\?25h\x1b\[\?1049l")
    assert watch.process.wait(30) == -signal.SIGINT
    assert termios.tcgetattr(watch.line) == watch.mode


def test_a_long_evaluation_shows_progress_and_stops_at_ctrl_c(terminal):
    run = terminal("eval", "pacman", "--agent", "expert", "--episodes", "100000")
    run.expect(rb"pacman expert \[[#.]+\] \d+%")
    run.process.send_signal(signal.SIGINT)
    assert run.process.wait(30) == -signal.SIGINT


def test_a_level_that_is_too_large_says_what_it_needs(terminal):
    watch = terminal("watch", "pacman", "--set", "layout_text=" + ("." * 32 + "\n") * 32)
    assert int(watch.expect(rb"needs a terminal of \d+ x (\d+)")[1]) > 24
