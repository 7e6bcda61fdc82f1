"""Text from users or implementations, made safe to print."""


def printable(text: str) -> str:
    """Spells out what would move a cursor, reorder a line, or be illegal in XML."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
