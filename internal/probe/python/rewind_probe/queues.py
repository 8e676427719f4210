"""Follows a command through a queue, from the line that chose it to the thread or task that sends it."""
from __future__ import annotations

import sys

from . import actors, stacks
from .patches import after_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Callable

MAX_QUEUED = 1000


def _patch(module: ModuleType) -> None:
    original_put: Callable[[object, object], None] = module.Queue._put
    original_get: Callable[[object], object] = module.Queue._get

    def put(self: object, item: object) -> None:
        text = stacks.as_bytes(item)
        queued: list[tuple[bytes, str]] = self.__dict__.setdefault("_rewind_queued", [])
        if text and len(queued) < MAX_QUEUED:
            frames = stacks.users_frames(sys._getframe(1))
            queued.append((text, stacks.fields(frames, stacks.sender(frames, text))))
        original_put(self, item)

    def get(self: object) -> object:
        item = original_get(self)
        queued: list[tuple[bytes, str]] = self.__dict__.get("_rewind_queued", [])
        if queued and queued[0][0] == stacks.as_bytes(item):
            actors.current().dequeued = queued.pop(0)
        return item

    module.Queue._put, module.Queue._get = put, get


def install() -> None:
    after_import("queue", _patch)
    after_import("asyncio.queues", _patch)
