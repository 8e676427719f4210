"""Follows a command that the program stores in an attribute, and sends later from its main loop.

Such a loop sends every command from the same line, which tells the user nothing. When one line has
sent several kinds of command that its function does not name, the probe watches the texts, lists
and deques that the functions on its stack use. An outbox is one of them.
"""
from __future__ import annotations

import sys
from _thread import _count as other_threads

from . import stacks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections import deque
    from types import CodeType, FrameType
    from typing import Callable, Iterator
else:
    from _collections import deque

KINDS = 2  # So many kinds of command must come from one line.
MAX_FRAMES, MAX_DEPTH, MAX_ITEMS, MAX_OUTBOXES = 3, 3, 100, 10_000
MAX_MISSES = 200  # An attribute that has held none of so many commands is not an outbox.
MAX_SITE_MISSES = 12  # A stack that has sent so many commands, none from an outbox, chooses its own.

_verbs: dict[tuple[CodeType, int], set[bytes]] = {}
_outboxes: dict[tuple[int, str], _Outbox] = {}  # By the id of the object, and the name of the attribute.


class _Outbox:
    def __init__(self) -> None:
        self.sources: dict[bytes, list[str]] = {}  # For each command in it, the oldest first.
        self.misses: int | None = 0  # None once it has held a command.

    def watched(self) -> bool:
        return self.misses is None or self.misses < MAX_MISSES

    def changed(self, content: object, top: FrameType) -> None:
        if not self.watched():
            return
        items = content if isinstance(content, (list, deque)) and len(content) <= MAX_ITEMS else [content]
        lines = [line.strip() for item in tuple(items) for line in stacks.as_bytes(item).splitlines()[:MAX_ITEMS]]
        sources = {}
        for line in set(lines):
            count = lines.count(line)
            known = sources[line] = self.sources.get(line, [])[-count:]
            if len(known) < count:
                known += [stacks.site(top, line).fields] * (count - len(known))
        self.sources = sources

    def take(self, lines: list[bytes]) -> str:
        taken = [self.sources[line].pop(0) for line in lines if self.sources.get(line)]
        self.misses = None if taken or self.misses is None else self.misses + 1
        return taken[0] if taken else ""


class _Setter:
    """Sees each assignment to an attribute, which stays in the object's __dict__."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, owner: object, kind: type) -> object:
        if owner is None or self.name not in owner.__dict__:
            raise AttributeError(f"{kind.__name__!r} object has no attribute {self.name!r}")
        return owner.__dict__[self.name]

    def __set__(self, owner: object, value: object) -> None:
        owner.__dict__[self.name] = value
        outbox = _outboxes.get((id(owner), self.name))
        if outbox is not None:
            outbox.changed(value, sys._getframe(1))

    def __delete__(self, owner: object) -> None:
        del owner.__dict__[self.name]


def _watching(base: type, methods: tuple[str, ...]) -> type:
    """Returns a subclass of list or deque that prints and pickles as its base does."""
    def adding(original: Callable[..., object]) -> Callable[..., object]:
        def add(self: object, *args: object) -> object:
            result = original(self, *args)
            outbox: _Outbox | None = getattr(self, "outbox", None)
            if outbox is not None:
                outbox.changed(self, sys._getframe(1))
            return result
        return add

    members: dict[str, object] = {name: adding(getattr(base, name)) for name in methods}
    members["__reduce_ex__"] = lambda self, protocol: (base, _arguments(self))
    return type(base.__name__, (base,), members)


def _arguments(items: list[object] | deque[object]) -> tuple[object, ...]:
    return (list(items), items.maxlen) if isinstance(items, deque) else (list(items),)


_ADDERS = ("append", "extend", "insert", "__iadd__")
_WATCHING: dict[type, type] = {list: _watching(list, _ADDERS), deque: _watching(deque, _ADDERS + ("appendleft", "extendleft"))}


def _attributes(owner: object, names: tuple[str, ...], depth: int) -> Iterator[tuple[object, str]]:
    """Finds the attributes with these names that hold a text or a list, in an object and in those that it holds."""
    if isinstance(owner, type) or not type(owner).__flags__ & 1 << 9:  # It is not of a class written in Python.
        return
    values = getattr(owner, "__dict__", {})
    for name in names:
        if isinstance(values.get(name), (str, bytes, list, deque)):
            yield owner, name
        elif name in values and depth > 1:
            yield from _attributes(values[name], names, depth - 1)


def _watch(owner: object, name: str) -> _Outbox:
    outbox = _outboxes[id(owner), name] = _outboxes.get((id(owner), name)) or _Outbox()
    if not any(name in vars(kind) for kind in type(owner).__mro__):
        setattr(type(owner), name, _Setter(name))
    values = owner.__dict__
    watching = _WATCHING.get(type(values[name]))
    # A copy can take the list's place only if nothing else refers to the list.
    if watching is not None and outbox.watched() and not other_threads() and sys.getrefcount(values[name]) == 2:
        values[name] = watching(*_arguments(values[name]))
        values[name].outbox = outbox
    return outbox


def _names(constants: tuple[object, ...], verb: bytes) -> bool:
    return any(_names(c, verb) if isinstance(c, tuple) else stacks.as_bytes(c).split()[:1] == [verb] for c in constants)


def source(site: stacks.Site, top: FrameType, data: bytes) -> str:
    """Returns the stack that stored the command, as fields of a message, or "" if that is not known."""
    if site.misses >= MAX_SITE_MISSES or not data.endswith(b"\n") or data.isspace():
        return ""
    frames = stacks.users_frames(top)
    stored = _search(frames, site.sender, data) if frames else ""
    site.misses = -sys.maxsize if stored else site.misses + 1
    return stored


def _search(frames: list[FrameType], chosen: int, data: bytes) -> str:
    code, verb = frames[chosen].f_code, data.split()[0]
    verbs = _verbs.setdefault((code, frames[chosen].f_lineno), set())
    if len(verbs) < KINDS and not _names(code.co_consts, verb):
        verbs.add(verb)
    if len(verbs) < KINDS or len(_outboxes) >= MAX_OUTBOXES:
        return ""
    found = {}
    for frame in frames[max(chosen + 1 - MAX_FRAMES, 0):chosen + 1]:
        for parameter in frame.f_code.co_varnames[:frame.f_code.co_argcount]:
            for owner, name in _attributes(frame.f_locals.get(parameter), frame.f_code.co_names, MAX_DEPTH):
                found[id(owner), name] = _watch(owner, name)
    lines = [line.strip() for line in data.splitlines()]
    return next(filter(None, [outbox.take(lines) for outbox in found.values()]), "")
