"""Text from users or implementations, made safe to print."""

import click


def plain(output: bytes | str) -> str:
    """What a program printed, without its colour codes."""
    return click.unstyle(output.decode(errors="replace") if isinstance(output, bytes) else output)


def printable(text: str) -> str:
    """Spells out what would move a cursor, reorder a line, or be illegal in XML."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
