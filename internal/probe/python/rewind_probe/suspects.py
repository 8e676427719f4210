"""Tells Rewind when the program's own code uses something that the probe cannot make repeat."""
from __future__ import annotations

import os
import sys

from . import channel, stacks
from .patches import after_import, replace, replace_function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType, ModuleType
    from typing import Callable

_told: set[tuple[CodeType, str]] = set()


def report(what: str, frame: FrameType) -> None:
    if stacks.is_users(frame.f_code) and (frame.f_code, what) not in _told:
        _told.add((frame.f_code, what))
        channel.tell("unrepeatable", f'"text":"{what}","stack":[{stacks.describe(frame)}]')


def _reporting(original: Callable[..., object], what: str) -> Callable[..., object]:
    def call(*args: object, **options: object) -> object:
        report(what, sys._getframe(1))
        return original(*args, **options)
    return call


def _patch_threading(module: ModuleType) -> None:
    what = "the order in which threads run, if they share data: a thread starts"
    replace(module.Thread, "start", _reporting(module.Thread.start, what))


def install() -> None:
    for name in ("getpid", "getppid"):
        replace_function(os, name, _reporting(getattr(os, name), f"the id of a process: os.{name}()"))
    after_import("threading", _patch_threading)
