"""Imports the libraries that only some features need."""

import importlib
import re
import sys
from types import ModuleType

# On an older Python, the extra installs nothing. The releases for 3.10 are too old.
_OLDEST_PYTHON = {"jax": (3, 11), "minari": (3, 11)}
# Users of gymnax 0.0.x install JAX themselves, so the extra's bound does not protect them.
_OLDEST_RELEASE = {"jax": "0.7.2"}


def _numbers_of(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release)[:3]]


def require(module: str, extra: str) -> ModuleType:
    if sys.version_info[:2] < (oldest := _OLDEST_PYTHON.get(extra, (0, 0))):
        raise ModuleNotFoundError(
            f"gridcade[{extra}] needs Python {oldest[0]}.{oldest[1]} or later, as {module} does; "
            f"this is Python {sys.version_info[0]}.{sys.version_info[1]}",
            name=module,
        )
    package = module.partition(".")[0]
    try:
        release = getattr(importlib.import_module(package), "__version__", "")
        if (needed := _OLDEST_RELEASE.get(package)) and _numbers_of(release) < _numbers_of(needed):
            raise ImportError(
                f"gridcade[{extra}] needs {package} {needed} or later, and this is {release}; "
                f"upgrade it: pip install '{package}>={needed}'",
                name=package,
            )
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != package:
            raise
        raise ModuleNotFoundError(
            f"this needs {package}; install the extra: pip install 'gridcade[{extra}]' "
            f"(in a checkout: pip install '.[{extra}]')",
            name=package,
        ) from None
