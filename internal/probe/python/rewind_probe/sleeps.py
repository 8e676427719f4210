"""Records how much a process had read when each of its sleeps ended, and repeats that order in a rerun.

Many programs read in one thread or task, and decide in another that sleeps in a loop. What they
decide depends on which sleep a reply arrived in. In a rerun, a sleep ends as soon as the same
bytes have been read, and no more can be read before that. So the rerun does not wait, either.
"""
from __future__ import annotations

import os
import sys
import time
from _thread import allocate_lock, get_ident

from . import actors, channel, stacks, suspects
from .clocks import monotonic_ns
from .patches import after_import, replace, replace_function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType, ModuleType
    from typing import Awaitable, Callable

UNORDERED = -1  # In place of the bytes read, for a sleep of the very thread that reads.
PATIENCE = 5_000_000_000  # If the order makes no progress for so many nanoseconds, the program has changed.
SETTLE = 50_000_000  # How long a thread gets to act on what it has read, or on the end of its sleep.
SETTLE_ROUNDS = 8  # The same for a task, in rounds of its event loop.
POLL = 0.0003

_sleep = time.sleep
_running_loop: Callable[[], object] = type(None)
_orders: list[Order] = []  # One for each connection. The order is kept only if there is just one.


class _Run:
    """Sleeps of one actor, one after the other, with nothing read in between."""

    def __init__(self, actor: str, received: int, count: int) -> None:
        self.actor, self.received, self.count = actor, received, count


class Order:
    def __init__(self, key: str) -> None:
        self.key = key + "sleeps"
        self.received = self.reader = 0
        self.lock = allocate_lock()
        self.unsent: list[_Run] = []
        words = (word.split(":") for line in channel.read("past-" + self.key) for word in line.split())
        self.past = [_Run(w[0], int(w[1]), int(w[2])) for w in words if len(w) == 3 and w[1].lstrip("-").isdigit() and w[2].isdigit()]
        self.past.reverse()
        self.progress_at = monotonic_ns()
        self.reader_busy_until = self.sleeper_busy_until = 0
        _orders.append(self)
        if len(_orders) > 1:
            _orders[0].past = self.past = []

    def next_run(self) -> _Run | None:
        if self.past and monotonic_ns() - self.progress_at > PATIENCE:
            self.past = []
        return next(iter(self.past[-1:]), None)  # Another thread may empty the list at any moment.

    def before_read(self, size: int) -> int:
        """Waits for the sleeps that must end first, and returns how many bytes may be read."""
        self.reader, self.reader_busy_until = get_ident(), 0
        while self.past:
            run = self.next_run()
            if run is None or run.received == UNORDERED:
                break
            if run.received > self.received and monotonic_ns() >= self.sleeper_busy_until:
                return min(size, run.received - self.received)
            if _running_loop():
                raise BlockingIOError  # The event loop will try again.
            _sleep(POLL)
        return size

    def after_read(self, count: int) -> None:
        if self.past:
            self.progress_at = monotonic_ns()
            self.reader_busy_until = self.progress_at + SETTLE
        self.received += count

    def is_due(self, actor: str) -> bool:
        run = self.next_run()
        return run is not None and run.actor == actor and run.received <= self.received

    def woke(self, actor: str, received: int) -> None:
        with self.lock:
            run = self.next_run()
            if run is not None:  # The recording has this sleep already.
                self.progress_at = monotonic_ns()
                self.sleeper_busy_until = self.progress_at + SETTLE
                run.count -= 1
                if run.count <= 0:
                    del self.past[-1:]
            elif self.unsent and (self.unsent[-1].actor, self.unsent[-1].received) == (actor, received):
                self.unsent[-1].count += 1
            else:
                self.unsent.append(_Run(actor, received, 1))
        if len(self.unsent) >= 64:
            self.flush()

    def flush(self) -> None:
        """Gives Rewind the order to keep. It is called before each command."""
        self.progress_at, self.sleeper_busy_until = monotonic_ns(), 0
        if self.unsent:
            with self.lock:
                text = " ".join(f"{run.actor}:{run.received}:{run.count}" for run in self.unsent)
                self.unsent = []
                channel.tell("keep", f'"key":"{self.key}","text":"{text}"')


def _order_for(frame: FrameType, seconds: object, what: str) -> Order | None:
    if not stacks.is_users(frame.f_code) or not isinstance(seconds, (int, float)) or not seconds > 0:
        return None
    if len(_orders) == 1:
        _orders[0].sleeper_busy_until = 0
        return _orders[0]
    if _orders:
        suspects.report(what, frame)
    return None


def _rest(seconds: float, began: int) -> float:
    return max(seconds - (monotonic_ns() - began) / 1e9, 0)


def _sleep_in_thread(seconds: float) -> None:
    what, frame = "what arrives while it sleeps: time.sleep()", sys._getframe(1)
    order = _order_for(frame, seconds, what)
    if order is None:
        return _sleep(seconds)
    actor, began = actors.current().key, monotonic_ns()
    while order.past and not (order.is_due(actor) and (order.reader == get_ident() or monotonic_ns() >= order.reader_busy_until)):
        _sleep(POLL)
    run = order.next_run()
    if run is None or run.received == UNORDERED:
        _sleep(_rest(seconds, began))
        suspects.report(what, frame)
    order.woke(actor, UNORDERED if order.reader == get_ident() else order.received)


def _patch_asyncio(module: ModuleType) -> None:
    global _running_loop
    _running_loop = module._get_running_loop
    original: Callable[..., Awaitable[object]] = module.sleep
    what = "what arrives while it sleeps: asyncio.sleep()"

    async def in_order(order: Order, frame: FrameType, delay: float, result: object) -> object:
        actor, began = actors.current().key, monotonic_ns()
        while order.past and not order.is_due(actor):
            await original(POLL)
        if order.past:
            for _ in range(SETTLE_ROUNDS):
                await original(0)
        else:
            await original(_rest(delay, began))
            suspects.report(what, frame)
        order.woke(actor, order.received)
        return result

    def sleep(delay: float, result: object = None, **options: object) -> Awaitable[object]:
        frame = sys._getframe(1)
        order = _order_for(frame, delay, what)
        return original(delay, result, **options) if order is None else in_order(order, frame, delay, result)

    replace(module, "sleep", sleep)


def install() -> None:
    replace_function(time, "sleep", _sleep_in_thread)
    after_import("asyncio", _patch_asyncio)
    os.register_at_fork(after_in_child=_orders.clear)
