"""Zappy players whose every command depends on chance. Usage: chance.py MODE PORT TEAM"""
import asyncio
import datetime
import os
import queue
import random
import secrets
import socket
import subprocess
import sys
import threading
import time
import uuid

MODE, PORT, TEAM = sys.argv[1], int(sys.argv[2]), sys.argv[3]


def choose():
    words = "".join({"a", "b", "c", "d"})
    return random.choice([
        "Forward", "Left", "Right", f"Broadcast {uuid.uuid4()}", f"Broadcast {os.urandom(4).hex()}{secrets.token_hex(2)}",
        f"Broadcast {time.time()}", f"Broadcast {datetime.datetime.now().microsecond}", f"Broadcast {words}"])


def join():
    server = socket.create_connection(("127.0.0.1", PORT)).makefile("rw", buffering=1)
    server.readline()
    send(server, TEAM)
    server.readline()
    return server


def send(server, command):
    server.write(command + "\n")
    reply = "message"
    while reply.startswith("message"):
        reply = server.readline()
    if reply in ("", "dead\n"):
        sys.exit()
    return reply


def play(tag="alone"):
    server = join()
    print(f"\033[32mI am {tag}\033[0m")
    send(server, f"Broadcast {tag}")
    for turn in range(30):
        send(server, choose())
        if MODE == "crash" and tag == "c":
            raise KeyError("a bug in c")


def fork():
    for tag in "abc":
        if os.fork() == 0:
            play(tag)
            sys.exit()
    for _ in "abc":
        os.wait()


def spawn():
    for child in [subprocess.Popen([sys.executable, __file__, "play", str(PORT), TEAM], env={"ONLY": "this"}) for _ in "abc"]:
        child.wait()


def threads():
    for tag in "abc":
        threading.Thread(target=play, args=(tag,)).start()


async def task():
    reader, writer = await asyncio.open_connection("127.0.0.1", PORT)
    await reader.readline()
    writer.write(TEAM.encode() + b"\n")
    await reader.readline()
    await reader.readline()
    for _ in range(30):
        writer.write(choose().encode() + b"\n")
        while (await reader.readline()).startswith(b"message"):
            pass


async def tasks():
    await asyncio.gather(task(), task(), task())


def sleeper():
    """One thread reads. The other sleeps, and says how many replies have come so far."""
    server, replies = socket.create_connection(("127.0.0.1", PORT)), []
    threading.Thread(target=lambda: [replies.append(line) for line in server.makefile()], daemon=True).start()
    server.sendall(TEAM.encode() + b"\n")
    for _ in range(40):
        time.sleep(0.001)
        server.sendall(f"Broadcast {len(replies)}\n".encode())


class Planner:
    """It keeps its commands in a list, and one line sends them all."""

    def __init__(self):
        self.server, self.plan = join(), []

    def turn_round(self):
        self.plan.append("Left")

    def step(self):
        self.plan.append("Forward")

    def run(self):
        for _ in range(5):
            self.turn_round()
            self.step()
            while self.plan:
                send(self.server, self.plan.pop(0))


def producer():
    server, commands = join(), queue.Queue()
    threading.Thread(target=lambda: [send(server, commands.get()) for _ in "a"]).start()
    commands.put("Right")


def process_id():
    send(join(), f"Broadcast {os.getpid()}")


def stuck():
    server = join()
    send(server, "Look")
    server.readline()


def seeded():
    random.seed(42)
    send(join(), f"Broadcast {random.random()}")


{
    "play": play, "fork": fork, "crash": fork, "spawn": spawn, "threads": threads, "asyncio": lambda: asyncio.run(tasks()),
    "sleeper": sleeper, "planner": lambda: Planner().run(), "producer": producer, "pid": process_id, "stuck": stuck, "seeded": seeded,
}[MODE]()
