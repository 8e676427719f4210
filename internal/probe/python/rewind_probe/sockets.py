"""Tells Rewind about each connection to the game: who opened it, what was read, and who sent what."""
from __future__ import annotations

import io
import os
import sys
from _thread import get_ident

from . import actors, channel, clocks, debugger, outboxes, queues, sleeps, stacks
from .patches import after_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    import socket
    from types import FrameType, ModuleType
    from typing import Callable

MAX_DATA = 400  # Bytes of a command in one message.
MAX_CUTS = 50
GAME_PORT = int(os.environ.get("REWIND_PORT") or 0)

_links: dict[int, Link] = {}  # By file descriptor.


class Link:
    """One connection to the game."""

    def __init__(self, port: int) -> None:
        actor = actors.current()
        key = actor.next_key("connection")
        self.port = port
        self.order = sleeps.Order(key)
        self.received = self.sent_bytes = self.sent_lines = 0
        self.told_ahead = 0  # Bytes that Rewind was told of, but that no send has taken yet.
        self.active_at = clocks.monotonic_ns()
        # A cut is where a read ended. A rerun ends its reads there too.
        self.cuts: list[int] = []
        self.past_cuts = sorted((int(word) for word in channel.read("past-" + key) if word.isdigit()), reverse=True)
        channel.tell("open", f'{actor.fields},"ident":{get_ident()},"port":{port},"key":"{key}"')

    def before_read(self, size: int) -> int:
        """Returns how many bytes may be read."""
        size = self.order.before_read(size)
        while self.past_cuts and self.past_cuts[-1] <= self.received:
            self.past_cuts.pop()
        return min(size, self.past_cuts[-1] - self.received) if self.past_cuts else size

    def after_read(self, count: int) -> None:
        self.received += count
        self.order.after_read(count)

    def cut(self) -> None:
        self.active_at = clocks.monotonic_ns()
        if len(self.cuts) < MAX_CUTS:
            self.cuts.append(self.received)

    def before_send(self, data: bytes, top: FrameType) -> None:
        thinking = clocks.monotonic_ns() - self.active_at
        actor = actors.current()
        site = stacks.site(top, data)
        if actor.readings is not None:
            actor.readings.restart()
        actor.sends += 1
        clocks.flush()
        self.order.flush()
        cuts, self.cuts = self.cuts, []
        source = queues.source(actor, data) or outboxes.source(site, top, data) or site.fields
        fields = (f'{actor.fields},"ident":{get_ident()},"port":{self.port},{source},'
                  f'"read":{self.received},"cuts":{cuts},"think_us":{thinking // 1000},"cpu_us":{clocks.process_time_ns() // 1000}')
        for first in range(0, len(data), MAX_DATA):
            channel.tell("send", f'{fields},"data":"{data[first:first + MAX_DATA].hex()}"')
        self.sent_bytes += len(data)
        self.sent_lines += data.count(b"\n")
        self.active_at = clocks.monotonic_ns()
        if debugger.KIND:
            frames = stacks.users_frames(top)
            debugger.stop_if_asked(self.port, self.sent_lines, self.sent_bytes, frames[site.sender] if frames else top)


def _patch_connecting(cls: type) -> None:
    def connecting(original: Callable[[socket.socket, object], object]) -> Callable[..., object]:
        def connect(self: socket.socket, address: object) -> object:
            try:
                return original(self, address)
            finally:  # A socket that does not block has its port although connect raises an error.
                if isinstance(address, tuple) and address[1:2] == (GAME_PORT,) and self.fileno() >= 0 and self.getsockname()[1]:
                    _links[self.fileno()] = Link(self.getsockname()[1])
        return connect

    for name in ("connect", "connect_ex"):
        setattr(cls, name, connecting(getattr(cls, name)))
    original_init: Callable[..., None] = getattr(cls, "__init__")

    def init(self: socket.socket, *args: object, **options: object) -> None:
        original_init(self, *args, **options)
        _links.pop(self.fileno(), None)  # The number belonged to a socket that is now closed.

    setattr(cls, "__init__", init)


def _patch_reading(cls: type[socket.socket], peek: int) -> None:
    original_recv, original_recv_into, fileno, find = cls.recv, cls.recv_into, cls.fileno, _links.get

    def recv(self: socket.socket, size: int, flags: int = 0) -> bytes:
        link = find(fileno(self))
        if link is None or flags and flags & peek:
            return original_recv(self, size, flags)
        data = original_recv(self, link.before_read(size), flags)
        link.after_read(len(data))
        if size > 1:
            link.cut()
        elif data == b"\n":
            link.active_at = clocks.monotonic_ns()
        return data

    def recv_into(self: socket.socket, buffer: bytearray, nbytes: int = 0, flags: int = 0) -> int:
        link = find(fileno(self))
        if link is None or flags & peek:
            return original_recv_into(self, buffer, nbytes, flags)
        size = nbytes or memoryview(buffer).nbytes
        count = original_recv_into(self, buffer, link.before_read(size), flags)
        link.after_read(count)
        link.cut()
        return count

    setattr(cls, "recv", recv)
    setattr(cls, "recv_into", recv_into)


def _patch_sending(cls: type[socket.socket]) -> None:
    def sending(original: Callable[..., int | None], gather: bool) -> Callable[..., int | None]:
        def send(self: socket.socket, data: bytes, *args: object) -> int | None:
            link = _links.get(self.fileno())
            if link is None or isinstance(data, str):
                return original(self, data, *args)
            whole = b"".join(data) if gather else bytes(memoryview(data))  # type: ignore[arg-type]
            if len(whole) > link.told_ahead:
                link.before_send(whole[link.told_ahead:], sys._getframe(1))
                link.told_ahead = len(whole)
            count = original(self, [whole] if gather else whole, *args)
            link.told_ahead = max(link.told_ahead - (len(whole) if count is None else count), 0)
            return count
        return send

    for name in ("send", "sendall", "sendmsg"):
        setattr(cls, name, sending(getattr(cls, name), name == "sendmsg"))


class _TextFile(io.TextIOWrapper):
    """A command may wait in this file until some other line flushes or reads it. So writing counts as sending."""

    descriptor = -1

    def write(self, text: str) -> int:
        link = _links.get(self.descriptor)
        if link is not None and text and isinstance(text, str):
            data = text.encode(self.encoding, self.errors or "strict")
            link.before_send(data, sys._getframe(1))
            link.told_ahead += len(data)
        return super().write(text)


def _patch_files(cls: type[socket.socket]) -> None:
    original: Callable[..., object] = cls.makefile

    def makefile(self: socket.socket, *args: object, **options: object) -> object:
        file, newline = original(self, *args, **options), options.get("newline")
        if not isinstance(file, io.TextIOWrapper) or not file.writable() or newline not in (None, "", "\n"):
            return file
        encoding, errors, members = file.encoding, file.errors, vars(file)
        ours = _TextFile(file.detach(), encoding, errors, None if newline is None else str(newline))
        vars(ours).update(members, descriptor=self.fileno())
        return ours

    setattr(cls, "makefile", makefile)


def _patch_socket(module: ModuleType) -> None:
    _patch_connecting(module.socket)
    _patch_reading(module.socket, int(module.MSG_PEEK))
    _patch_sending(module.socket)
    _patch_files(module.socket)


def install() -> None:
    after_import("socket", _patch_socket)
