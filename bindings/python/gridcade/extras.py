"""Imports the libraries that only some features need."""

import importlib
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        raise ModuleNotFoundError(
            f"this needs {module}; install the extra: pip install 'gridcade[{extra}]' "
            f"(in a checkout: pip install '.[{extra}]')",
            name=module,
        ) from None
