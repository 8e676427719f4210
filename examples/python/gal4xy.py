"""A starter bot for Gal4Xy. docs/gal4xy.md describes the protocol.

It explores, and then attacks. To improve it, guard the richest planets.
"""
import argparse
import os
import random
import socket
from typing import TextIO


def choose(sectors: dict[str, str], ships: list[str], me: str) -> list[str]:
    """Return one turn's orders. A sector is written as "ROW COL"."""
    hidden = [at for at, cell in sectors.items() if cell in "?x"]
    enemy = [at for at, cell in sectors.items()
             if cell.isdigit() and cell != me]
    random.shuffle(hidden)
    random.shuffle(enemy)
    targets = hidden + enemy * len(ships)
    return [f"move {source} {target} 1"
            for source, target in zip(ships, targets) if source != target]


def play(lines: TextIO, server: TextIO, name: str) -> None:
    sectors: dict[str, str] = {}
    ships: list[str] = []  # The sector of each of our ships.
    me = ""
    for line in lines:
        match line.split():
            case ["gal4xy", *_]:
                print("join", name, file=server, flush=True)
            case ["seat", seat, _]:
                me = seat
            case ["position"]:
                ships = []
            case ["map", row, cells]:
                for column, cell in enumerate(cells):
                    sectors[f"{row} {column}"] = cell
            case ["fleet", row, col, count, "ship"]:
                ships += [f"{row} {col}"] * int(count)
            case ["turn", turn, _]:
                orders = choose(sectors, ships, me) + [f"end {turn}"]
                print("\n".join(orders), file=server, flush=True)
            case ["refused", *_]:
                print(line, end="")
            case ["error", *_]:
                raise SystemExit(line)
            case ["out", seat] if seat == me:
                return
            case ["over", *_]:
                return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, add_help=False)
    parser.add_argument("-h", dest="host", default="localhost")
    parser.add_argument("-p", dest="port", type=int, default=5002)
    parser.add_argument("-n", dest="name", default="starter")
    args = parser.parse_args()
    random.seed(os.environ.get("REWIND_SEED"))
    with socket.create_connection((args.host, args.port)) as server:
        server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        play(server.makefile("r"), server.makefile("w"), args.name)


if __name__ == "__main__":
    main()
