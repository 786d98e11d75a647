import json
import runpy
import subprocess
import tempfile
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def example():
    """Gives the `main` of a file in examples/."""
    return lambda name: runpy.run_path(str(EXAMPLES / f"{name}.py"))["main"]


@pytest.fixture(scope="module")
def offline_ray():
    """Refuses to go on where Ray could reach another machine."""
    links = json.loads(subprocess.check_output(["ip", "-json", "link", "show", "up"]))
    if [link["ifname"] for link in links if link] != ["lo"]:
        pytest.fail("Ray's tests need a network with only loopback: tools/loopback-only pytest ...")
    # tmp_path is too long for the names of Ray's sockets.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("RAY_TMPDIR", folder)
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_worker_niceness", "0")  # Other programs may starve the workers.
        patch.delenv("RAY_ADDRESS", raising=False)
        yield
