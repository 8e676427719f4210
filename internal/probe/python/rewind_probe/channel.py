"""The named pipe on which the probe talks to Rewind, and the files in which Rewind answers."""
from __future__ import annotations

import os
from _json import encode_basestring_ascii

FOLDER = os.environ.get("REWIND_PROBE", "")
# A write of at most this size is never mixed with the write of another process.
MAX_LINE = 4096

getpid = os.getpid
quote = encode_basestring_ascii
_pipe = -1


def connect() -> bool:
    global _pipe
    try:
        _pipe = os.open(os.path.join(FOLDER, "channel"), os.O_WRONLY | os.O_NONBLOCK)
    except OSError:
        return False
    os.set_blocking(_pipe, True)
    return True


def tell(kind: str, fields: str) -> None:
    """Sends one message. The fields are members of a JSON object, in ASCII."""
    global _pipe
    if _pipe >= 0:
        try:
            os.write(_pipe, f'{{"kind":"{kind}","process":{getpid()},{fields}}}\n'.encode())
        except OSError:  # Rewind has gone, or the program closed the pipe. The program must go on.
            _pipe = -1


def read(name: str) -> list[str]:
    """Returns the lines of a file that Rewind wrote for us, or none if there is no such file."""
    try:
        with open(os.path.join(FOLDER, name), encoding="utf-8", errors="replace") as file:
            return file.read().splitlines()
    except OSError:
        return []
