"""Makes random, secrets, uuid and os.urandom depend only on the actor's key."""
from __future__ import annotations

import os

from . import actors
from .patches import after_import, replace, replace_function

TYPE_CHECKING = False
if TYPE_CHECKING:
    import random
    from types import ModuleType
    from typing import Callable


def urandom(size: int, flags: int = 0) -> bytes:
    if size < 0:
        raise ValueError("negative argument not allowed")
    actor = actors.current()
    if actor.entropy is None:
        actor.entropy = actors.generator(actor.key + " entropy")
    return actor.entropy.getrandbits(8 * size).to_bytes(size, "little") if size else b""


def _patch_random(module: ModuleType) -> None:
    original_seed = module.Random.seed
    shared: random.Random = module._inst
    seeded: list[bool] = []  # Not empty once the program has chosen a seed of its own.

    def seed(self: random.Random, a: object = None, version: int = 2) -> None:
        original_seed(self, int.from_bytes(urandom(16), "little") if a is None else a, version)

    def generator() -> random.Random:
        if seeded:  # The program gets the very numbers that it would get without the probe.
            return shared
        actor = actors.current()
        if actor.random is None:
            actor.random = module.Random(int(actor.key, 16))
        assert actor.random is not None
        return actor.random

    def forward(name: str) -> Callable[..., object]:
        method = getattr(module.Random, name)

        def call(*args: object, **options: object) -> object:
            return method(generator(), *args, **options)

        def choose_state(*args: object, **options: object) -> object:
            if any(value is not None for value in (*args[:1], options.get("a"), options.get("state"))):
                seeded[:] = [True]
            return call(*args, **options)

        return choose_state if name in ("seed", "setstate") else call

    module.Random.seed = seed
    replace(module, "_urandom", urandom)
    for name in module.__all__:
        if getattr(getattr(module, name), "__self__", None) is shared:
            replace_function(module, name, forward(name))
    os.register_at_fork(after_in_child=seeded.clear)  # Python forgets the seed in a child, too.


def _patch_uuid(module: ModuleType) -> None:
    original = module.uuid1

    def uuid1(node: int | None = None, clock_seq: int | None = None) -> object:
        # With a clock_seq, uuid1 reads the clock through Python and not through the C library.
        return original(node, int.from_bytes(urandom(2), "little") >> 2 if clock_seq is None else clock_seq)

    replace(module, "uuid1", uuid1)


def install() -> None:
    replace_function(os, "urandom", urandom)
    replace_function(os, "getrandom", urandom)
    after_import("random", _patch_random)
    after_import("uuid", _patch_uuid)
