"""Imports the libraries that only some features need."""

import importlib
import sys
from types import ModuleType

# On an older Python, the extra installs nothing. The releases for 3.10 are too old.
_OLDEST_PYTHON = {"jax": (3, 11), "minari": (3, 11)}


def require(module: str, extra: str) -> ModuleType:
    if sys.version_info[:2] < (oldest := _OLDEST_PYTHON.get(extra, (0, 0))):
        raise ModuleNotFoundError(
            f"gridcade[{extra}] needs Python {oldest[0]}.{oldest[1]} or later, as {module} does; "
            f"this is Python {sys.version_info[0]}.{sys.version_info[1]}",
            name=module,
        )
    package = module.partition(".")[0]
    try:
        importlib.import_module(package)
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != package:
            raise
        raise ModuleNotFoundError(
            f"this needs {package}; install the extra: pip install 'gridcade[{extra}]' "
            f"(in a checkout: pip install '.[{extra}]')",
            name=package,
        ) from None
