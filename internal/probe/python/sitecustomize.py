"""Python imports this file when it starts, because Rewind puts its folder on PYTHONPATH.

It starts the probe, and then runs the sitecustomize that it hides, if there is one.
Every version of Python must be able to read it.
"""
import os
import sys


def _start():
    # type: () -> None
    here = os.path.dirname(os.path.abspath(__file__))
    if sys.version_info >= (3, 7) and os.environ.get("REWIND_PROBE"):
        # Compiling the probe takes longer than many a game, so the result is kept in Rewind's cache in any case.
        wish, sys.dont_write_bytecode = sys.dont_write_bytecode, False
        import rewind_probe
        sys.dont_write_bytecode = wish
        rewind_probe.start()
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


_start()
