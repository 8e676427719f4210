"""Records what the program reads from the clocks, and gives it the same readings in a rerun.

A reading is found again by its actor, the number of commands that the actor has sent, the
function that reads, and the number of its readings since the last command. So a loop that
polls more often in the rerun does not shift the other readings.
"""
from __future__ import annotations

import os
import sys
import time

from . import actors, channel
from .patches import after_import, replace_function

TYPE_CHECKING = False
if TYPE_CHECKING:
    import datetime
    from types import CodeType, ModuleType
    from typing import Callable

# After EXACT_READINGS, a function that reads the clock in a loop gets the true time only once in
# PRECISION nanoseconds. In between, each reading adds TICK. This bounds what is recorded.
EXACT_READINGS = 4
PRECISION = 2_000_000
TICK = 300

# These read the clock to wait, or for a log. They always get the real time.
_WAITING = ("threading", "queue", "selectors", "asyncio", "subprocess", "multiprocessing", "concurrent", "socket",
            "logging", "sched", "pdb", "bdb", "debugpy", "pydevd", "_pydevd_bundle", "_pydev_bundle")

monotonic_ns = time.monotonic_ns
process_time_ns = time.process_time_ns

_functions: dict[CodeType, str] = {}
_shifts: dict[str, int] = {}  # How far each clock of the past is from the real one.
_unsent: list[tuple[str, str]] = []


class _Series:
    """What one function has read from one clock since the actor's last command."""

    def __init__(self, name: str, past: dict[int, int]) -> None:
        self.name, self.past, self.past_count = name, past, max(past, default=0)
        self.count = self.value = self.recorded = 0


class Readings:
    def __init__(self, key: str) -> None:
        self.key = key
        self.series: dict[tuple[str, str], _Series] = {}
        self.past: dict[str, dict[int, int]] = {}
        for line in channel.read("past-" + key):
            for entry in line.split():
                name, _, reading = entry.rpartition("#")
                count, _, value = reading.partition("=")
                if count.isdigit() and value.isdigit():
                    self.past.setdefault(name, {})[int(count)] = int(value)

    def read(self, clock: str, function: str, sends: int, now: int) -> int:
        series = self.series.get((clock, function))
        if series is None:
            name = f"{sends}:{clock}:{function}"
            series = self.series[clock, function] = _Series(name, self.past.pop(name, {}))
        series.count += 1
        if series.count <= series.past_count:
            series.value, series.recorded = series.past.get(series.count, series.value + TICK), series.count
            _shifts[clock] = series.value - now
            return series.value
        now += _shifts.get(clock, 0)
        if series.count > EXACT_READINGS and now - series.value < PRECISION:
            series.value += TICK
        else:
            series.value = max(now, series.value)
            self.record(series)
        return series.value

    def record(self, series: _Series) -> None:
        series.recorded = series.count
        _unsent.append((self.key, f"{series.name}#{series.count}={series.value}"))
        if len(_unsent) >= 64:
            flush()

    def restart(self) -> None:
        """Is called when the actor sends a command."""
        for series in self.series.values():
            if series.recorded < series.count:
                self.record(series)
        self.series.clear()


def flush() -> None:
    """Gives Rewind the readings to keep."""
    entries: dict[str, list[str]] = {}
    try:
        while _unsent:
            key, entry = _unsent.pop()
            entries.setdefault(key, []).append(entry)
    except IndexError:  # Another thread took the last one.
        pass
    for key, kept in entries.items():
        for first in range(0, len(kept), 24):
            channel.tell("keep", f'"key":"{key}","text":"{" ".join(kept[first:first + 24])}"')


def _read(clock: str, now: int) -> int:
    """Returns the reading for the function that called our caller."""
    frame = sys._getframe(1)
    frame = frame.f_back or frame
    if frame.f_code.co_name == "time":  # Such as the method of an event loop, which reads the clock for its caller.
        frame = frame.f_back or frame
    function = _functions.get(frame.f_code)
    if function is None:
        waits = str(frame.f_globals.get("__name__")).partition(".")[0] in _WAITING
        name = f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_code.co_name}"[-80:]
        name = "".join(c if c.isascii() and (c.isalnum() or c in ".:") else "_" for c in name)
        function = _functions[frame.f_code] = "" if waits else name
    if not function:
        return now
    actor = actors.current()
    if actor.readings is None:
        actor.readings = Readings(actor.key)
    return actor.readings.read(clock, function, actor.sends, now)


def _patch_clock(clock: str) -> None:
    real: Callable[[], int] | None = getattr(time, clock + "_ns", None)
    if real is not None:
        now = real
        replace_function(time, clock + "_ns", lambda: _read(clock, now()))
        replace_function(time, clock, lambda: _read(clock, now()) / 1e9)


def _patch_calendar(time_ns: Callable[[], int]) -> None:
    localtime, strftime = time.localtime, time.strftime

    def with_default(convert: Callable[[float], object]) -> Callable[..., object]:
        return lambda seconds=None: convert(_read("time", time_ns()) / 1e9 if seconds is None else seconds)

    for name in ("localtime", "gmtime", "ctime"):
        replace_function(time, name, with_default(getattr(time, name)))
    replace_function(time, "strftime", lambda form, when=None: strftime(form, when or localtime(_read("time", time_ns()) / 1e9)))

    def patch_datetime(module: ModuleType) -> None:
        import gc

        def now(cls: type[datetime.datetime], tz: datetime.tzinfo | None = None) -> datetime.datetime:
            return cls.fromtimestamp(_read("time", time_ns()) / 1e9, tz)

        def utcnow(cls: type[datetime.datetime]) -> datetime.datetime:
            return cls.fromtimestamp(_read("time", time_ns()) / 1e9, module.timezone.utc).replace(tzinfo=None)

        # The class is written in C and refuses setattr. A subclass would break isinstance and pickle.
        gc.get_referents(module.datetime.__dict__)[0].update(now=classmethod(now), utcnow=classmethod(utcnow))
        getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()

    after_import("datetime", patch_datetime)


def install() -> None:
    _patch_calendar(time.time_ns)
    for clock in ("time", "monotonic", "perf_counter", "process_time", "thread_time"):
        _patch_clock(clock)
    os.register_at_fork(before=flush, after_in_child=_unsent.clear)
