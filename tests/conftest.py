import subprocess
import sys

import pytest

import gridcade


@pytest.fixture(params=gridcade.games())
def game(request):
    return request.param


@pytest.fixture
def python():
    """Runs a program in a new process, and returns what it printed."""

    def run(source, *arguments):
        done = subprocess.run(
            [sys.executable, "-c", source, *map(str, arguments)],
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


@pytest.fixture
def command():
    return [sys.executable, "-m", "gridcade"]


@pytest.fixture
def cli(capfd):
    """Runs the command in this process. Returns its output, or its error if it should fail."""
    from gridcade.cli import main

    def run(*words, status=0):
        capfd.readouterr()
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
        out, err = capfd.readouterr()
        assert code == status, err
        return err if status else out

    return run
