"""Tells Rewind which process and thread printed each line, and which of them crashed."""
from __future__ import annotations

import atexit
import os
import sys

from . import actors, channel, clocks
from .patches import after_import, replace, replace_function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType, TracebackType
    from typing import Callable, TextIO

MAX_PIECE = 300  # Characters in one message. JSON takes up to 12 bytes for each.
MAX_UNFINISHED = 4096


def _tell(actor: actors.Actor, line: str) -> None:
    size = 10 * MAX_PIECE if line.isascii() and len(channel.quote(line)) < 12 * MAX_PIECE else MAX_PIECE
    for first in range(0, max(len(line), 1), size):
        more = ',"more":true' if first + size < len(line) else ""
        channel.tell("output", f'"thread":"{actor.key}","text":{channel.quote(line[first:first + size])}{more}')


def _finish() -> None:
    actor = actors.current()
    line, actor.unfinished_line = actor.unfinished_line, ""
    if line:
        _tell(actor, line)
    clocks.flush()


def _capture(stream: TextIO) -> None:
    original, descriptor = stream.write, stream.fileno()

    def write(text: str) -> int:
        if not isinstance(text, str) or not os.isatty(descriptor):  # The program has sent it to a file.
            return original(text)
        actor = actors.current()
        *lines, actor.unfinished_line = (actor.unfinished_line + text).split("\n")
        for line in lines:
            _tell(actor, line)
        if len(actor.unfinished_line) > MAX_UNFINISHED:
            _finish()
        return len(text)

    replace(stream, "write", write)


def _crashed(how: str, extra: str = "") -> None:
    _finish()
    channel.tell("crash", f'"thread":"{actors.current().key}","text":{channel.quote(how[:200])}{extra}')


def _patch_threading(module: ModuleType) -> None:
    original = getattr(module, "excepthook", None)

    def excepthook(args: tuple[type[BaseException], BaseException | None, object, object]) -> None:
        if original is not None:
            original(args)
        if not issubclass(args[0], SystemExit):
            _crashed(f"{args[0].__name__} in a thread", ',"survived":true')

    replace(module, "excepthook", excepthook)


def _patch_exits() -> None:
    original_hook, original_exit = sys.excepthook, os._exit

    def excepthook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        original_hook(kind, error, trace)
        if not issubclass(kind, KeyboardInterrupt):
            _crashed(kind.__name__)

    def exit_now(status: int) -> None:
        if status:
            _crashed(f"exit status {status}")
        _finish()
        original_exit(status)

    def waiting(original: Callable[..., tuple[int, int]]) -> Callable[..., tuple[int, int]]:
        def wait(*args: int) -> tuple[int, int]:
            pid, status = original(*args)
            if pid > 0 and os.WIFEXITED(status) and os.WEXITSTATUS(status):
                channel.tell("crash", f'"child":{pid},"text":"exit status {os.WEXITSTATUS(status)}"')
            elif pid > 0 and os.WIFSIGNALED(status) and os.WTERMSIG(status) not in (2, 9, 13, 15):  # Not stopped on purpose.
                channel.tell("crash", f'"child":{pid},"text":"signal {os.WTERMSIG(status)}"')
            return pid, status
        return wait

    sys.excepthook = excepthook
    replace_function(os, "_exit", exit_now)
    for name in ("wait", "waitpid"):
        replace_function(os, name, waiting(getattr(os, name)))


def install() -> None:
    for stream in (sys.stdout, sys.stderr):
        if stream is not None and stream.isatty():
            _capture(stream)
    atexit.register(_finish)
    _patch_exits()
    after_import("threading", _patch_threading)
