#!/usr/bin/env python3
"""The AI of docs/tutorial.md. It wants to reach level 2, and it has a bug that the tutorial finds."""
import argparse
import random
import socket
import sys


class Player:
    def __init__(self, port: int, team: str) -> None:
        self.server = socket.create_connection(("127.0.0.1", port)).makefile("rw", buffering=1)
        self.level = 1
        self.read()
        self.send(team)
        self.read()

    def read(self) -> str:
        line = self.server.readline().strip()
        if line in ("", "dead"):
            sys.exit()
        return self.read() if line.startswith(("message", "eject")) else line

    def send(self, command: str) -> str:
        self.server.write(command + "\n")
        return self.read()

    def look(self) -> list[str]:
        """Returns what lies on the player's own tile."""
        return self.send("Look").strip("[]").split(",")[0].split()

    def wander(self) -> None:
        self.send(random.choice(["Forward", "Forward", "Left", "Right"]))

    def gather(self, tile: list[str]) -> None:
        for item in tile:
            if item != "player":
                self.send("Take " + item)

    def rise(self, tile: list[str]) -> None:
        if self.send("Incantation") != "ko" and self.read() != "ko":
            self.level += 1

    def play(self) -> None:
        while True:
            tile = self.look()
            self.gather(tile)
            if self.level == 1 and "linemate" in tile:
                self.rise(tile)
            self.wander()


if __name__ == "__main__":
    flags = argparse.ArgumentParser()
    flags.add_argument("-p", type=int, required=True)
    flags.add_argument("-n", required=True)
    args = flags.parse_args()
    Player(args.p, args.n).play()
