"""What was judged, named by digest: files, folders, and things such as images whose digest is given."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from conformance.errors import UsageError
from conformance.report.model import Artifact


def given_artifact(text: str) -> Artifact:
    # The second spelling is how container tools print an image.
    if not (found := re.fullmatch(r"(.+)[=@]sha256:([0-9a-f]{64})", text.strip(), re.IGNORECASE)):
        raise UsageError(f"--artifact-digest {text!r} must be NAME=sha256: and 64 hexadecimal digits")
    return Artifact(found[1], "given", f"sha256:{found[2].lower()}")


def read_artifact(path: Path) -> Artifact:
    # A path from outside the current folder would say more of the machine than of the build.
    is_local = path.name and not path.is_absolute() and ".." not in path.parts
    name = path.as_posix() if is_local else os.path.basename(os.path.abspath(path))
    try:
        if not path.is_dir():
            return Artifact(name, "file", f"sha256:{_file_digest(path)}")
        top = path.resolve()
        lines = [line for _, line in sorted(_listing(top, b"", top, set()))]
    except OSError as error:
        raise UsageError(f"--artifact {error.filename or path}: {error.strerror}") from error
    except RecursionError as error:
        raise UsageError(f"--artifact {path}: nested too deeply") from error
    if not lines:
        raise UsageError(f"--artifact {path}: the folder holds no file")
    return Artifact(name, "folder", f"sha256:{hashlib.sha256(b''.join(lines)).hexdigest()}")


def changed_since(before: Mapping[Path, Artifact]) -> tuple[str, ...]:
    """The names of those that are no longer what they were."""
    return tuple(artifact.name for path, artifact in before.items() if not _is_still(path, artifact))


def _is_still(path: Path, artifact: Artifact) -> bool:
    try:
        return read_artifact(path).is_same(artifact)
    except UsageError:
        return False


def _file_digest(path: Path) -> str:
    # A pipe or a device might never end, and could not be read a second time.
    if path.exists() and not path.is_file():
        raise UsageError(f"--artifact {path}: neither a file nor a folder")
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _listing(folder: Path, prefix: bytes, top: Path, seen: set[Path]) -> Iterator[tuple[bytes, bytes]]:
    """Each file's path, and its line as `sha256sum` prints it. The digest of those is in-toto's `dirHash`."""
    seen.add(folder)
    for path in sorted(folder.iterdir()):
        name = prefix + os.fsencode(path.name)
        if b"\n" in name:
            raise UsageError(f"--artifact {path}: a line break in a name would make the listing ambiguous")
        if path.name == ".git":
            continue
        if path.is_symlink():
            target = hashlib.sha256(os.fsencode(os.readlink(path))).hexdigest()
            yield name, b"link:%b  %b\n" % (target.encode(), name)
            # What lies outside runs as a part of the build, so it is listed under the link's name.
            if _stays_inside(path, top) or not (path.is_file() or path.is_dir()):
                continue
            if (path := path.resolve()) in seen:
                continue
        if path.is_dir():
            yield from _listing(path, name + b"/", top, seen)
        else:
            yield name, b"%b  %b\n" % (_file_digest(path).encode(), name)


def _stays_inside(link: Path, top: Path) -> bool:
    """Whether all that the link leads to, and every link on the way, is listed under its own name."""
    places = (Path(os.path.normpath(link.parent / link.readlink())), Path(os.path.realpath(link)))
    return all(place.is_relative_to(top) and ".git" not in place.relative_to(top).parts for place in places)
