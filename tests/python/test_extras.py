import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from gridcade._support.extras import require


def test_minari_on_python_3_10_asks_for_a_newer_python(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ImportError, match="needs Python 3.11"):
        patch.setattr(sys, "version_info", (3, 10, 14))
        require("minari", "minari")


@pytest.mark.skipif(sys.version_info < (3, 11), reason="JAX needs Python 3.11")
def test_a_jax_below_the_extras_bound_is_refused_with_that_bound(monkeypatch):
    project = (Path(__file__).parents[2] / "pyproject.toml").read_text()
    bound = re.search(r'"jax>=([\d.]+)', project)[1]
    for release in ("0.4.38", "0.6.2", "0.7.1"):
        monkeypatch.setitem(sys.modules, "jax", SimpleNamespace(__version__=release))
        with pytest.raises(ImportError, match=f"needs jax {bound} or later, and this is {release}"):
            require("jax", "jax")
    for release in (bound, "0.10.2", "1.0.0.dev20270101"):
        monkeypatch.setitem(sys.modules, "jax", SimpleNamespace(__version__=release))
        assert require("jax", "jax").__version__ == release
