"""Which files a text names, where the text is in an implementation's own format."""

import posixpath
import re
from collections.abc import Collection, Iterable

_PLACE_IN_FILE = re.compile(r"::.*|:\d+(:\d+)?$| [>›] .*", re.DOTALL)


def bare(text: str) -> str:
    """Without what runners put around a path, such as a test's name or a line's number."""
    return _PLACE_IN_FILE.sub("", text).removeprefix("./")


def path_named(text: object, paths: Collection[str]) -> str | None:
    """The one file that the whole text stands for: by its path, the end of it, or as a module."""
    if not isinstance(text, str):
        return None
    if (name := text if text in paths else bare(text)) in paths:
        return name
    found = [
        path
        for path in paths
        if (path.endswith(f"/{name}") and "." in name)
        or ("/" in path and f"{name}.".startswith(posixpath.splitext(path)[0].replace("/", ".") + "."))
    ]
    return found[0] if len(found) == 1 else None


def paths_named(texts: Iterable[str], paths: Collection[str]) -> frozenset[str]:
    """Also those in a sentence or a command line, where git may have quoted them."""
    found = set()
    for text in set(texts):
        if path := path_named(text, paths):
            found.add(path)
        else:
            found.update(path for path in paths if _is_in(path, text) or _is_in(_git_quoted(path), text))
    return frozenset(found)


def _is_in(path: str, text: str) -> bool:
    return path in text and bool(re.search(rf"(?<![\w./-])(\./)?{re.escape(path)}(?![\w/-]|\.\w)", text))


def _git_quoted(path: str) -> str:
    data = path.encode(errors="surrogateescape")
    return "".join(chr(byte) if byte < 128 else f"\\{byte:03o}" for byte in data)


def paths_under(texts: Iterable[str], paths: Collection[str]) -> frozenset[str]:
    """Those in a folder or a package that a text names, as `tests/`, `./...` or an import path does."""
    words = {word for text in texts for word in (text, *(w for w in text.split() if w.startswith("./")))}
    folders = {posixpath.normpath(word.removesuffix("...")) for word in words if word.strip()}
    return frozenset(
        path
        for path in paths
        for folder in folders
        if folder == "." or path.startswith(f"{folder}/") or folder.endswith(f"/{posixpath.dirname(path)}")
    )
