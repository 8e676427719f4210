"""Interactive Gamma with a free layout and two faults: it ignores a capital G, and never restores the terminal."""
import os
import sys
import tty

if not os.isatty(0):
    sys.exit(1)
width, height = map(int, sys.stdin.readline().split()[1:3])
if width > 20:
    sys.exit("ERROR 1")
tty.setcbreak(0)
owners, x, y, player = {}, width // 2, 0, 1
ARROWS = {b"[A": (0, 1), b"[B": (0, -1), b"[C": (1, 0), b"[D": (-1, 0)}
while True:
    print("\x1b[2J\x1b[H")
    for row in reversed(range(height)):
        print(" | ".join(str(owners.get((column, row), ".")) for column in range(width)))
    print("fields:", *(list(owners.values()).count(p) for p in (1, 2)), flush=True)
    key = os.read(0, 1)
    if key == b"\x04":
        break
    if key == b"\x1b":
        dx, dy = ARROWS[os.read(0, 2)]
        x, y = x + dx, y + dy
    elif key == b" " and (x, y) not in owners or key == b"g" and owners.get((x, y)) == 3 - player:
        owners[x, y], player = player, 3 - player
    elif key in b"cC":
        player = 3 - player
