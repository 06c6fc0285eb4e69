"""Loads egglog's native module."""

import importlib
import importlib.machinery
import importlib.util
import os
import sys
from functools import cache
from types import ModuleType
from typing import Any

_NAME = "egglog.bindings"
_THREADS = "RAYON_NUM_THREADS"


def new_egraph() -> Any:
    """Return a new, empty egglog `EGraph`."""
    return _bindings().EGraph()


@cache
def _bindings() -> ModuleType:
    # Only one thread is deterministic. egglog 13 sizes its pool from the environment, as it loads.
    previous = os.environ.get(_THREADS)
    os.environ[_THREADS] = "1"
    try:
        return sys.modules.get(_NAME) or _without_its_package() or importlib.import_module(_NAME)
    finally:
        if previous is None:
            del os.environ[_THREADS]
        else:
            os.environ[_THREADS] = previous


def _without_its_package() -> ModuleType | None:
    """Load the native module alone, by an unofficial route: its package takes ten times as long."""
    package = importlib.util.find_spec("egglog")
    spec = package and importlib.machinery.PathFinder.find_spec(_NAME, package.submodule_search_locations)
    if not spec or not spec.loader:
        return None
    try:
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    except ImportError:
        return None
    sys.modules[_NAME] = module  # a later `import egglog` must not initialise it again
    return module
