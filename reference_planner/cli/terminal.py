"""Lines for people, in which a file name or a policy value can only ever be text.

A reader that leaves early, as `head` does, changes neither the work nor the exit status.
"""

import json
import os
import sys
from collections.abc import Sequence
from typing import TextIO

LONG_JSON = 500_000  # Python indents slowly. From this length on, loading msgspec to do it pays.


def say(line: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    printable = "".join(character if character.isprintable() else _escaped(character) for character in line)
    write(printable.encode(encoding, "backslashreplace").decode(encoding) + "\n", stream)


def say_json(value: object) -> None:
    text = json.dumps(value, check_circular=False)
    if len(text) < LONG_JSON:
        text = json.dumps(value, indent=2)
    else:
        import msgspec

        text = msgspec.json.format(text, indent=2)
    write(text + "\n", sys.stdout)


def write(text: str, stream: TextIO) -> None:
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        # What is still buffered needs somewhere to go, or Python fails once more as it exits.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise


def some(names: Sequence[str], limit: int = 3) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _escaped(character: str) -> str:
    if "\udc80" <= character <= "\udcff":  # A byte that is not UTF-8.
        return f"\\x{ord(character) - 0xDC00:02x}"
    return character.encode("unicode_escape").decode()
