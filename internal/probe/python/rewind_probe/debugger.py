"""Stops the program in pdb or debugpy, on the line that is about to send a command."""
from __future__ import annotations

import os
import sys

from . import channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

KIND = os.environ.get("REWIND_DEBUGGER", "")  # "pdb", "debugpy:PORT", or "" for none.

_stopped: list[int] = []


def stop_if_asked(port: int, lines: int, size: int, frame: FrameType) -> None:
    """Stops if Rewind has asked for it, now that the connection will have sent so many lines and bytes."""
    for request in channel.read(f"stop-{port}"):
        unit, count = request.split()
        if not _stopped and (lines if unit == "lines" else size) >= int(count):
            _stopped.append(port)
            if KIND == "pdb":
                _pdb(frame)
            else:
                _debugpy(frame, int(KIND.partition(":")[2]))


def _pdb(frame: FrameType) -> None:
    import pdb
    # Rewind joins these two pipes to its terminal, so any process and thread can be debugged.
    shown = open(os.path.join(channel.FOLDER, "debugger-out"), "w", buffering=1, encoding="utf-8", errors="replace")
    typed = open(os.path.join(channel.FOLDER, "debugger-in"), encoding="utf-8", errors="replace")

    class Debugger(pdb.Pdb):
        def set_quit(self) -> None:
            shown.flush()
            channel.tell("debugger", '"last":true')
            typed.read()  # Rewind now ends the program, which must not see an exception first.
            super().set_quit()

    channel.tell("debugger", '"text":""')
    debugger = Debugger(stdin=typed, stdout=shown, skip=["rewind_probe.*", "socket"], nosigint=True)
    debugger.reset()
    outer: FrameType | None = frame
    while outer is not None:
        outer.f_trace, debugger.botframe, outer = debugger.trace_dispatch, outer, outer.f_back
    debugger.interaction(frame, None)
    if frame.f_trace is not None:  # The user steps, or has set a breakpoint.
        sys.settrace(debugger.trace_dispatch)


def _debugpy(frame: FrameType, port: int) -> None:
    os.environ.pop("REWIND_PROBE", None)  # debugpy starts a Python process of its own.
    os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")
    try:
        import debugpy  # type: ignore
        debugpy.configure(subProcess=False)
        port = debugpy.listen(("127.0.0.1", port))[1]
    except (ImportError, RuntimeError) as error:
        reason = f"debugpy cannot start in {sys.executable}: {error}"
        channel.tell("debugger", f'"last":true,"text":{channel.quote(reason[:300])}')
        return
    channel.tell("debugger", f'"text":"debugpy is waiting on 127.0.0.1:{port}; attach to it from your editor"')
    debugpy.wait_for_client()
    # debugpy.breakpoint() would stop on the next line, when the command has already gone.
    import threading
    import pydevd  # type: ignore
    from _pydevd_bundle.pydevd_api import PyDevdAPI  # type: ignore
    debugger, thread = pydevd.get_global_debugger(), threading.current_thread()
    never_stop_in = os.path.dirname(__file__), os.path.dirname(debugpy.__file__)
    PyDevdAPI().set_dont_trace_start_end_patterns(debugger, never_stop_in, ())
    pydevd.settrace(suspend=False, trace_only_current_thread=True, patch_multiprocessing=False)
    debugger.set_suspend(thread, pydevd.CMD_SET_BREAK)
    debugger.do_wait_suspend(thread, frame, "line", None)
