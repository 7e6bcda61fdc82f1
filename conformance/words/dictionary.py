"""libFuzzer's dictionary format: one `"word"` or `name="word"` a line."""

import re
from collections.abc import Iterator
from pathlib import Path

from conformance import limits
from conformance.errors import UsageError
from conformance.files import read_bytes
from conformance.model.paths import to_bytes
from conformance.model.words import Word

_ENTRY = re.compile(r'(?:[^"=]*=)?\s*"((?:[^\\]|\\[\\"]|\\x[\da-fA-F]{2})*?)"\s*(?:#.*)?')


def read_dictionary(path: Path) -> Iterator[Word]:
    try:
        text = read_bytes(path, limits.MIB).decode("utf-8-sig")
    except UnicodeError as error:
        raise UsageError(f"{path}: not UTF-8; save it as that, or write a byte as \\xNN") from error
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1):
        if not line or line.startswith("#"):
            continue
        if not (entry := _ENTRY.fullmatch(line)):
            raise UsageError(
                f'{path}:{number}: a line must be "word" or name="word", in straight double quotes, '
                'and its only escapes are \\\\, \\" and \\xNN'
            )
        yield Word(unescaped(entry[1]), f"{path}:{number}")


def unescaped(text: str) -> str:
    def byte(found: re.Match[bytes]) -> bytes:
        return found[2] or bytes.fromhex(found[1].decode())

    return re.sub(rb'\\x([\da-fA-F]{2})|\\([\\"])', byte, to_bytes(text)).decode(errors="surrogateescape")
