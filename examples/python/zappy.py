"""A starter bot for Zappy. docs/zappy.md describes the protocol.

It walks, eats, and reaches level 2, which needs only one linemate. To improve
it, collect the other stones and call teammates with Broadcast.
"""
import argparse
import os
import random
import socket
from typing import TextIO


def hear(lines: TextIO) -> str:
    """Return the next reply, and skip what other players caused."""
    while line := lines.readline().strip():
        if line == "dead":
            break
        if not line.startswith(("message", "eject", "Elevation underway")):
            return line
    raise SystemExit(0)  # We have died, or the game is over.


def play(lines: TextIO, server: TextIO, team: str) -> None:
    def ask(command: str) -> str:
        print(command, file=server, flush=True)
        return hear(lines)

    hear(lines)  # WELCOME
    if ask(team) == "ko":
        raise SystemExit(f"team {team} does not exist, or has no free slot")
    hear(lines)  # The size of the map.
    level = 1
    while True:
        tiles = ask("Look")
        here = tiles.strip("[]").split(",")[0].split()
        if "food" in here:
            ask("Take food")
        elif level == 1 and "linemate" in here and here.count("player") == 1:
            if ask("Incantation").startswith("Current level"):
                level = 2
        else:
            if random.random() < 0.2:
                ask(random.choice(["Left", "Right"]))
            ask("Forward")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, add_help=False)
    parser.add_argument("-h", dest="host", default="localhost")
    parser.add_argument("-p", dest="port", type=int, default=4242)
    parser.add_argument("-n", dest="name", required=True)
    args = parser.parse_args()
    random.seed(os.environ.get("REWIND_SEED"))
    with socket.create_connection((args.host, args.port)) as server:
        server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        play(server.makefile("r"), server.makefile("w"), args.name)


if __name__ == "__main__":
    main()
