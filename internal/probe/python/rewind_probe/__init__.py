"""The probe makes a Python program repeat, and tells Rewind which line sent each command.

docs/probe.md describes it. At the start it imports only modules that are built into Python
or already loaded, so a program's own random.py or queue.py is not hidden.
"""
from __future__ import annotations

from . import actors, chance, channel, clocks, output, queues, sleeps, sockets, stacks, suspects


def start() -> None:
    """Starts the probe, unless the Rewind that asked for it has gone."""
    if not channel.connect():
        return
    actors.install()
    chance.install()
    clocks.install()
    sockets.install()
    output.install()
    stacks.install()
    queues.install()
    sleeps.install()
    suspects.install()
