"""The CHANGES arguments of a command line: `[--base REV] [--release] [--files-from FILE|-] [FILE...]`."""

import argparse
import codecs
import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from reference_planner import disk, git, values
from reference_planner.policy import POLICY_PATH
from reference_planner.refusal import Refusal

MAX_INPUT_BYTES = 64 * 1024 * 1024
_GIT_QUOTED = re.compile(rb'"((?:[^"\\]|\\[abfnrtv"\\]|\\[0-3][0-7][0-7])+)"')
_MAY_LEAVE = re.compile(rb"[/\\]|.*\.\.", re.DOTALL).match
_AMBIGUOUS = re.compile(rb"^warning: refname '(.+)' is ambiguous\.$", re.MULTILINE)
# Every ref that git tries for a short name. Branches come first, since a base is nearly always one.
_FULL_NAMES = ("refs/heads/%s", "refs/remotes/%s", "refs/remotes/%s/HEAD", "refs/tags/%s", "refs/%s", "%s")


def add_change_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("changes", "By default, everything on disk that differs from HEAD.")
    group.add_argument("--base", metavar="REV", help="compare with the merge base of REV and HEAD")
    group.add_argument("--release", action="store_true", help="these changes are about to be released")
    group.add_argument(
        "--files-from",
        metavar="FILE",
        help="read the changed files from FILE (- for standard input), one a line or NUL-separated, "
        "relative to the repository's top as `git diff --name-only` prints them",
    )
    group.add_argument("files", nargs="*", metavar="FILE", help="a changed file, relative to this folder")


def resolve_changes(namespace: argparse.Namespace) -> tuple[Path, dict[str, Any]]:
    """The workspace around the current folder, and keyword arguments for `make_plan` or `accept`."""
    root = find_root()
    listed = None
    if namespace.files or namespace.files_from is not None:
        listed = [_from_top(root, Path.cwd(), os.fsencode(name)) for name in namespace.files]
        if namespace.files_from is not None:
            names = _names_in(root, read_input(namespace.files_from))
            listed += [
                _from_top(root, root, name) if _MAY_LEAVE(name) else disk.to_text(name) for name in names
            ]
    base = None if namespace.base is None else disk.to_text(os.fsencode(namespace.base))
    if base is not None:
        refuse_ambiguous(root, base)
    return root, {"base": base, "changed_files": listed, "release": namespace.release}


def refuse_ambiguous(root: Path, base: str) -> None:
    """Git prefers a tag to a branch, and a branch to a remote's. Whoever typed the name may not."""
    # Git's own warning finds the name wherever it stands, as in `main~1` or `main^{commit}`.
    question = ("-c", "core.warnAmbiguousRefs=true", "merge-base", "--", disk.to_bytes(base), "HEAD")
    warned = _AMBIGUOUS.findall(git.start_git(root, *question).communicate()[1])
    name = next((name for name in map(disk.to_text, warned) if name in base), None)
    if name is None:
        return
    full_names = [form % name for form in _FULL_NAMES]
    listing = git.run_git(root, "for-each-ref", "--format=%(refname)", "--", *map(disk.to_bytes, full_names))
    refs = [ref for ref in full_names if disk.to_bytes(ref) in listing.splitlines()]
    offers = [f"--base {shlex.quote(base.replace(name, ref, 1))}" for ref in refs if ref != name]
    if len(offers) < 2:  # The other meaning is a commit's short id, or a name such as HEAD.
        offers.append("a full commit id")
    raise Refusal("unknown_base", f"the base {values.shown(base)} is ambiguous: give {' or '.join(offers)}")


def find_root() -> Path:
    """The nearest git work tree's top; outside git, the nearest folder with a policy; else this folder."""
    here = Path.cwd()
    for marker in (".git", POLICY_PATH):
        for folder in (here, *here.parents):
            if os.path.lexists(folder / marker):
                return folder
    return here


def read_input(name: str) -> bytes:
    """The content of a file named on the command line, where `-` is standard input."""
    try:
        with open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-") as file:
            content = file.read(MAX_INPUT_BYTES + 1)
    except OSError as error:
        raise Refusal("invalid_request", f"{name} cannot be read: {error.strerror}") from None
    if len(content) > MAX_INPUT_BYTES:
        raise Refusal("invalid_request", f"{name} is larger than 64 MiB")
    return content


def _names_in(root: Path, content: bytes) -> list[bytes]:
    # UTF-16 is full of NULs, and would pass for a list of one-letter names.
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Refusal("invalid_request", "the list of files is UTF-16; save it as UTF-8")
    content = content.removeprefix(codecs.BOM_UTF8)
    if b"\0" in content:
        return [name for name in content.split(b"\0") if name.strip(b"\r\n")]
    lines = content.splitlines()
    if b'"' not in content and lines == content.split():  # No quotes, spaces or blank lines to deal with.
        return lines
    return [_unquoted(_trimmed(root, line)) for line in lines if line.strip()]


def _trimmed(root: Path, line: bytes) -> bytes:
    """Spaces around a name are a slip, unless a file really has them: git does not quote those."""
    padded = line != line.strip()
    return line.strip() if padded and not os.path.lexists(disk.locate(root, disk.to_text(line))) else line


def _unquoted(line: bytes) -> bytes:
    """Git puts a name with unusual bytes in quotes, with C's escapes."""
    quoted = _GIT_QUOTED.fullmatch(line)
    return quoted[1].decode("unicode_escape").encode("latin-1") if quoted else line


def _from_top(root: Path, folder: Path, name: bytes) -> str:
    """A name typed in `folder`, as an entry relative to `root`. The planner refuses one that is outside."""
    entry = disk.to_text(name)
    if not entry or re.match(r"[A-Za-z]:[/\\]", entry):
        return entry
    location = folder / os.fsdecode(name.replace(b"\\", b"/"))
    if os.path.isabs(name) or b".." in name:
        location = Path(os.path.normpath(location))
        # The way to the workspace may lead through symbolic links. Those inside it are not followed.
        for above in reversed(location.parents):
            if b"\0" not in name and os.path.realpath(above) == str(root):
                return disk.to_text(os.fsencode(location.relative_to(above)))
    if not location.is_relative_to(root):
        raise Refusal("invalid_path", f"{entry} is outside the workspace {root}")
    return disk.to_text(os.fsencode(location.relative_to(root)))
