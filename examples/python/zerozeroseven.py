"""A starter bot for Zerozeroseven. docs/zerozeroseven.md has the protocol.

It makes random legal choices. To improve it, read the "did" lines: they tell
who has a loaded gun.
"""
import argparse
import os
import random
import socket
from typing import TextIO


def choose(loaded: bool, shields: int, opponents: set[str]) -> str:
    """Return the choice for one round."""
    target = random.choice(sorted(opponents))
    choices = [f"fire {target}" if loaded else "load"]
    if shields > 0:
        choices.append("shield")
    return random.choice(choices)


def play(lines: TextIO, server: TextIO, name: str) -> None:
    living: set[str] = set()
    me = ""
    for line in lines:
        match line.split():
            case ["zerozeroseven"]:
                print("join", name, file=server, flush=True)
            case ["id", player]:
                me = player
                print("ready", file=server, flush=True)
            case ["player", player, *_]:
                living.add(player)
            case ["left" | "died", player] | ["holds", player, "dead", _]:
                living.discard(player)
            case ["round", _, _, "loaded" | "empty" as gun, shields]:
                choice = choose(gun == "loaded", int(shields), living - {me})
                # With "final", a match does not wait for us to change it.
                print(choice, "final", file=server, flush=True)
            case ["error", *_]:
                print(line, end="")
            case ["over", *_]:
                return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, add_help=False)
    parser.add_argument("-h", dest="host", default="localhost")
    parser.add_argument("-p", dest="port", type=int, default=5000)
    parser.add_argument("-n", dest="name", default="starter")
    args = parser.parse_args()
    random.seed(os.environ.get("REWIND_SEED"))
    with socket.create_connection((args.host, args.port)) as server:
        server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        play(server.makefile("r"), server.makefile("w"), args.name)


if __name__ == "__main__":
    main()
