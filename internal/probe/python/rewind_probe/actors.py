"""Gives each process, thread and asyncio task a key that is the same in every run.

Each of them is an actor. An actor has random numbers and clock readings of its own, so the
order in which the system runs the actors does not change what they get.
"""
from __future__ import annotations

import os
import sys
from _random import Random
from _thread import get_ident

from . import channel
from .patches import after_import, replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    import random
    from contextvars import ContextVar, copy_context
    from types import ModuleType
    from typing import Callable

    from .clocks import Readings
    from .queues import Queued
else:
    from _contextvars import ContextVar, copy_context

KEY_VARIABLE = "REWIND_PROBE_KEY"


def generator(text: str) -> Random:
    """Returns random numbers that depend only on the text."""
    return Random(int.from_bytes(text.encode(errors="replace"), "big"))


def derive(key: str, label: str) -> str:
    return "%016x" % generator(f"{key} {label}").getrandbits(64)


class Actor:
    def __init__(self, key: str, name: str) -> None:
        self.key = key
        self.fields = f'"thread":"{key}","name":{channel.quote(name[:60])}'
        self.sends = 0
        self.children: dict[str, int] = {}
        self.random: random.Random | None = None
        self.entropy: Random | None = None
        self.readings: Readings | None = None
        self.unfinished_line = ""
        self.dequeued: Queued | None = None  # What it last took from a queue.

    def next_key(self, label: str) -> str:
        """Returns the key for the next thing of that label that this actor creates."""
        count = self.children[label] = self.children.get(label, 0) + 1
        return derive(self.key, f"{label} {count}")


_current: ContextVar[Actor] = ContextVar("rewind_actor")
_forked_keys: dict[int, str] = {}
_main = Actor("", "")


def current() -> Actor:
    actor = _current.get(None)
    if actor is None:
        threading = sys.modules.get("threading")
        thread = threading.current_thread() if threading else None
        actor = getattr(thread, "_rewind_actor", None) or Actor(_main.next_key("foreign thread"), "thread")
        _current.set(actor)
    return actor


def _begin_process(key: str) -> None:
    global _main
    _main = Actor(key, "MainThread")
    _current.set(_main)
    os.environ[KEY_VARIABLE] = derive(key, "program")


def _claim(key: str) -> str:
    """Returns a key that no other process has. A shell script gives the same one to all its children."""
    count = 1
    while True:
        try:
            os.mkdir(os.path.join(channel.FOLDER, f"claimed-{derive(key, str(count))}"))
        except FileExistsError:
            count += 1
            continue
        except OSError:
            pass
        return derive(key, str(count))


def _before_fork() -> None:
    _forked_keys[get_ident()] = current().next_key("fork")


def _patch_threading(module: ModuleType) -> None:
    original = module.Thread.start

    def start(self: object) -> None:
        setattr(self, "_rewind_actor", Actor(current().next_key("thread"), getattr(self, "name")))
        original(self)

    module.Thread.start = start


def _patch_asyncio(module: ModuleType) -> None:
    original: Callable[..., object] = module.BaseEventLoop.create_task

    def create_task(self: object, coro: object, **options: object) -> object:
        if getattr(getattr(coro, "cr_code", None), "co_filename", "").startswith(os.path.dirname(module.__file__ or "")):
            return original(self, coro, **options)  # A task of asyncio itself works for its creator.
        name = getattr(coro, "__qualname__", "task")
        context = options.get("context") or copy_context()
        run = getattr(context, "run")
        try:
            run(_current.set, Actor(current().next_key(name), name))
        except RuntimeError:  # The task shares the context that is running now.
            return original(self, coro, **options)
        return run(original, self, coro, **options)

    module.BaseEventLoop.create_task = create_task


def _patch_subprocess(module: ModuleType) -> None:
    original = module.Popen.__init__
    env_position = 10
    probe_folder = os.path.dirname(os.path.dirname(__file__))
    inherited = {name: value for name, value in os.environ.items() if name.startswith(("REWIND_", "PYTHONHASHSEED"))}

    def init(self: object, *args: object, **options: object) -> None:
        given = options.get("env")
        if len(args) <= env_position and (given is None or isinstance(given, dict)):
            env = {**inherited, **(os.environ if given is None else given), KEY_VARIABLE: current().next_key("subprocess")}
            path = str(env.get("PYTHONPATH", ""))
            if probe_folder not in path.split(os.pathsep):
                env["PYTHONPATH"] = os.pathsep.join(filter(None, [probe_folder, path]))
            options["env"] = env
        original(self, *args, **options)

    replace(module.Popen, "__init__", init)


def install() -> None:
    _begin_process(_claim(os.environ.get(KEY_VARIABLE, "")))
    os.register_at_fork(before=_before_fork, after_in_child=lambda: _begin_process(_forked_keys.get(get_ident(), "")))
    after_import("threading", _patch_threading)
    after_import("asyncio.base_events", _patch_asyncio)
    after_import("subprocess", _patch_subprocess)
