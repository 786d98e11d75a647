import sys

import pytest

from gridcade.extras import require


def test_minari_on_python_3_10_asks_for_a_newer_python(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ImportError, match="needs Python 3.11"):
        patch.setattr(sys, "version_info", (3, 10, 14))
        require("minari", "minari")
