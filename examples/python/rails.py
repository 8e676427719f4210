"""A starter bot for rails. docs/rails.md describes the protocol.

One train fetches product from the nearest market. To improve it, use more
trains, and fetch armor for upgrades.
"""
import argparse
import json
import socket
import struct
from collections import deque
from typing import TypedDict

LOGIN, MOVE, TURN, MAP = 1, 3, 5, 10
MARKET = 2
# The final dialect has other names for these keys.
OLD_KEYS = {"lines": "line", "points": "point", "posts": "post",
            "trains": "train", "point_idx": "point_id"}


class Item(TypedDict):
    """The keys that we read, of any object in a reply."""
    idx: int
    home: "Item"
    line: list["Item"]
    post: list["Item"]
    train: list["Item"]
    point: list[int]
    type: int
    point_id: int
    line_idx: int
    position: int
    speed: int
    goods: int


class Server:
    def __init__(self, host: str, port: int) -> None:
        self.socket = socket.create_connection((host, port))
        self.replies = self.socket.makefile("rb")

    def ask(self, action: int, **request: int | str) -> Item:
        body = json.dumps(request).encode()
        self.socket.sendall(struct.pack("<II", action, len(body)) + body)
        header = self.replies.read(8)
        if len(header) < 8:
            raise SystemExit  # The server has gone.
        result, length = struct.unpack("<II", header)
        reply: Item = json.loads(
            self.replies.read(length) or "{}",
            object_hook=lambda o: {OLD_KEYS.get(k, k): o[k] for k in o})
        if result != 0 and action != MOVE:
            raise SystemExit(None if action == TURN else f"refused: {reply}")
        return reply


def first_step(lines: list[Item], start: int, goals: set[int]) -> Item | None:
    """Return the first line of a way with the fewest lines to a goal."""
    reached, queue = set(goals), deque(sorted(goals))
    while queue and start not in goals:
        point = queue.popleft()
        for line in lines:
            if point in line["point"]:
                other = sum(line["point"]) - point
                if other == start:
                    return line
                if other not in reached:
                    reached.add(other)
                    queue.append(other)
    return None


def play(server: Server, name: str) -> None:
    me = server.ask(LOGIN, name=name)
    lines = server.ask(MAP, layer=0)["line"]
    ends = {line["idx"]: line["point"] for line in lines}
    while True:
        now = server.ask(MAP, layer=1)
        train = next(t for t in now["train"]
                     if t["idx"] == me["train"][0]["idx"])
        if train["speed"] == 0:  # A train stops at every point.
            here = ends[train["line_idx"]][train["position"] > 0]
            goals = {me["home"]["idx"]} if train["goods"] > 0 else {
                p["point_id"] for p in now["post"] if p["type"] == MARKET}
            if line := first_step(lines, here, goals):
                server.ask(MOVE, train_idx=train["idx"], line_idx=line["idx"],
                           speed=1 if line["point"][0] == here else -1)
        server.ask(TURN)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, add_help=False)
    parser.add_argument("-h", dest="host", default="localhost")
    parser.add_argument("-p", dest="port", type=int, default=2000)
    parser.add_argument("-n", dest="name", default="starter")
    args = parser.parse_args()
    play(Server(args.host, args.port), args.name)


if __name__ == "__main__":
    main()
