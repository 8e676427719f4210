"""Follows a command through a queue, from the line that chose it to the thread or task that sends it."""
from __future__ import annotations

import sys

from . import actors, stacks
from .patches import after_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType
    from typing import Callable, Tuple

    # A text, the stack that queued it, and the line of the program that called the queue.
    Queued = Tuple[bytes, str, Tuple[CodeType, int]]

MAX_QUEUED = 1000
MAX_MISSES = 50  # A line that has queued so many texts, none of them a command, is no longer followed.

_misses: dict[tuple[CodeType, int], int] = {}


def source(actor: actors.Actor, data: bytes) -> str:
    """Returns the stack that queued the command, as fields of a message, or "" if no queue held it."""
    taken, actor.dequeued = actor.dequeued, None
    if taken is None or taken[0] != data.strip():
        return ""
    _misses[taken[2]] = -sys.maxsize
    return taken[1]


def _patch(module: ModuleType) -> None:
    original_put: Callable[[object, object], None] = module.Queue._put
    original_get: Callable[[object], object] = module.Queue._get

    def put(self: object, item: object) -> None:
        text, top = stacks.as_bytes(item), sys._getframe(1)
        caller = stacks.first_users_frame(top) if text else None
        if caller is not None:
            line = caller.f_code, caller.f_lineno
            _misses[line] = _misses.get(line, 0) + 1
            queued: list[Queued] = self.__dict__.setdefault("_rewind_queued", [])
            if _misses[line] <= MAX_MISSES and len(queued) < MAX_QUEUED:
                queued.append((text, stacks.site(top, text).fields, line))
        original_put(self, item)

    def get(self: object) -> object:
        item = original_get(self)
        queued: list[Queued] = self.__dict__.get("_rewind_queued", [])
        if queued and queued[0][0] == stacks.as_bytes(item):
            actors.current().dequeued = queued.pop(0)
        return item

    module.Queue._put, module.Queue._get = put, get


def install() -> None:
    after_import("queue", _patch)
    after_import("asyncio.queues", _patch)
