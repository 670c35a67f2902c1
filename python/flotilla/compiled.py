"""Loads the compiled module, which a planner in its own process does without."""

import ctypes
import logging
import os

try:
    from . import _native
except ImportError as error:
    raise ImportError(
        "this needs Flotilla's compiled module, built for this Python: install python3-flotilla, "
        f"or run `pip install .` at the top of the checkout ({error})"
    ) from error

native = _native

if os.environ.get("FLOTILLA_PLUGINS"):
    ctypes.CDLL(native.__file__, ctypes.RTLD_GLOBAL)  # A plug-in calls the code in the module.
    native.load_plugins()


def log_notes(notes: str) -> None:
    """What the command line would print beside its results, such as rows that it could not use."""
    if notes:
        logging.getLogger("flotilla").warning(notes.rstrip())
