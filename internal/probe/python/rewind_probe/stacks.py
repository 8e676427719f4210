"""Describes call stacks, and answers when Rewind asks where the threads are waiting."""
from __future__ import annotations

import _signal  # type: ignore[import]
import os
import sys

from . import channel
from .patches import STANDARD_LIBRARY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType

# The most bytes of a message that a stack may take. The outer frames are left out.
MAX_STACK = 2400
MAX_MEMBERS = 6
MAX_SITES = 5000

_NOT_USERS = (STANDARD_LIBRARY, os.path.dirname(__file__) + os.sep, "<frozen")
_START_FOLDER = os.path.join(os.getcwd(), "")
_files: dict[str, str] = {}  # "" for a file of a library.
_codes: dict[int, CodeType] = {}
_sites: dict[tuple[object, ...], Site] = {}


def _file(code: CodeType) -> str:
    path = _files.get(code.co_filename)
    if path is None:
        path = code.co_filename
        if path.startswith(_NOT_USERS) or "/site-packages/" in path or "/dist-packages/" in path:
            path = ""
        elif path.startswith(_START_FOLDER):
            path = os.path.normpath(path[len(_START_FOLDER):])
        _files[code.co_filename] = path
    return path


def is_users(code: CodeType) -> bool:
    return bool(_file(code))


def describe(frame: FrameType) -> str:
    """Returns "file:line function" as a JSON string."""
    code = frame.f_code
    name = getattr(code, "co_qualname", code.co_name).replace("<locals>.", "")
    return channel.quote(f"{_file(code) or code.co_filename}:{frame.f_lineno} {name}"[-300:])


def first_users_frame(frame: FrameType) -> FrameType:
    """Returns the innermost frame that is not of the standard library, or the outermost one."""
    while frame.f_back is not None and frame.f_code.co_filename.startswith(STANDARD_LIBRARY):
        frame = frame.f_back
    return frame


def users_frames(top: FrameType) -> list[FrameType]:
    """Returns the frames of the program's own code, the innermost first.

    For a program that is installed as a package, those are all but the standard library's.
    """
    every: list[FrameType] = []
    frame: FrameType | None = top
    while frame is not None:
        every.append(frame)
        frame = frame.f_back
    return [f for f in every if _file(f.f_code)] or [
        f for f in every if "-packages/" in f.f_code.co_filename or not f.f_code.co_filename.startswith(_NOT_USERS)]


def to_json(frames: list[FrameType]) -> str:
    parts = [describe(frame) for frame in frames[:64]]
    text = ",".join(parts)
    while len(text) > MAX_STACK:
        text = text[:-len(parts.pop()) - 1]
    return f"[{text}]"


class Site:
    """One call stack that sends one kind of command."""

    def __init__(self, top: FrameType, data: bytes) -> None:
        frames = users_frames(top)
        self.sender = _sender(frames, data)
        self.fields = f'"stack":{to_json(frames)},"sender":{self.sender}'
        self.misses = 0  # How often its command was looked for in an outbox, and not found.


def site(top: FrameType, data: bytes) -> Site:
    """Returns the site that is sending data. To describe a stack takes long, so that is done once."""
    calls: list[object] = [data.partition(b" ")[0][:16]]
    frame: FrameType | None = top
    while frame is not None:
        code = frame.f_code
        _codes[id(code)] = code  # This keeps its id from being used again.
        calls += id(code), frame.f_lasti
        frame = frame.f_back
    key = tuple(calls)
    found = _sites.get(key)
    if found is None:
        if len(_sites) >= MAX_SITES:
            _sites.clear()
        found = _sites[key] = Site(top, data)
    return found


def as_bytes(item: object) -> bytes:
    """Returns a text without the spaces around it, or nothing if the item is no text."""
    if isinstance(item, str):
        return item.encode(errors="replace").strip()
    return item.strip() if isinstance(item, bytes) else b""


def _holds(value: object, texts: tuple[bytes, bytes]) -> bool:
    """Reports whether a value is one of the texts, or a small object that has one, such as a Command or an Enum."""
    if isinstance(value, (str, bytes)):
        return as_bytes(value) in texts
    members = getattr(value, "__dict__", {})
    return len(members) <= MAX_MEMBERS and any(isinstance(m, (str, bytes)) and as_bytes(m) in texts for m in tuple(members.values()))


def _sender(frames: list[FrameType], data: bytes) -> int:
    """Returns the index of the frame that chose to send data.

    A function only passes the command on if it was given the command or its first word, is named
    for sending, or packs its arguments into a binary message.
    """
    texts = (data.strip(), (data.split() or [data])[0])
    for index, frame in enumerate(frames[:-1]):
        code = frame.f_code
        if frame.f_back is not None and "asyncio" in frame.f_back.f_code.co_filename and not is_users(frame.f_back.f_code):
            return index  # It is the first function of its task.
        name = code.co_name.lower()
        if "send" in name or "write" in name or "flush" in name or index == 0 and code.co_argcount and 0 in data:
            continue
        values = frame.f_locals
        if not any(p != "self" and _holds(values.get(p), texts) for p in code.co_varnames[:code.co_argcount]):
            return index
    return max(len(frames) - 1, 0)


def _tell_where_waiting(number: int, interrupted: FrameType | None) -> None:
    for ident, frame in sys._current_frames().items():
        channel.tell("waiting", f'"ident":{ident},"stack":{to_json(users_frames(frame))}')
    channel.tell("waiting", '"last":true')


def say_hello() -> None:
    channel.tell("hello", '"signal":true')


def install() -> None:
    _signal.signal(_signal.SIGURG, _tell_where_waiting)
    say_hello()
    os.register_at_fork(after_in_child=say_hello)
