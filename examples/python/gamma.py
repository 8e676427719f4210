"""A starter bot for Gamma. docs/gamma.md describes the protocol.

It grows one area. To improve it, start more areas and use the golden move.
"""
import argparse
import os
import random
import socket
from typing import TextIO

Field = tuple[int, int]


def choose(owners: dict[Field, int], me: int) -> str:
    """Return a move. The owner of an empty field is 0."""
    empty = [field for field, owner in owners.items() if owner == 0]
    if me in owners.values():
        empty = [
            (x, y) for x, y in empty
            if me in (owners.get((x + 1, y)), owners.get((x - 1, y)),
                      owners.get((x, y + 1)), owners.get((x, y - 1)))
        ]
    if not empty:
        # If we only passed, the game would never end while we have a move.
        return "quit"
    x, y = random.choice(empty)
    return f"move {x} {y}"


def play(lines: TextIO, server: TextIO, name: str) -> None:
    owners: dict[Field, int] = {}
    me = 0
    for line in lines:
        match line.split():
            case ["gamma", width, height, *_]:
                owners = {(x, y): 0 for x in range(int(width))
                          for y in range(int(height))}
                print("join", name, file=server, flush=True)
            case ["player", player]:
                me = int(player)
            case ["moved" | "took" | "field", player, x, y]:
                owners[int(x), int(y)] = int(player)
            case ["turn", player, *_] if int(player) == me:
                print(choose(owners, me), file=server, flush=True)
            case ["refused" | "error", *_]:
                raise SystemExit(line)
            case ["over", *_]:
                return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, add_help=False)
    parser.add_argument("-h", dest="host", default="localhost")
    parser.add_argument("-p", dest="port", type=int, default=5001)
    parser.add_argument("-n", dest="name", default="starter")
    args = parser.parse_args()
    random.seed(os.environ.get("REWIND_SEED"))
    with socket.create_connection((args.host, args.port)) as server:
        server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        play(server.makefile("r"), server.makefile("w"), args.name)


if __name__ == "__main__":
    main()
