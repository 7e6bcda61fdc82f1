"""A copy of the user's project, as a repository of its own that nothing ties to the original."""

import contextlib
import os
import re
import shutil
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from conformance import limits
from conformance.errors import Blocked, UsageError
from conformance.model.witnesses import GITIGNORE
from conformance.workspace.scratch import git, remove

# Without `.git`, a linked worktree or a submodule is a plain folder, and leads nowhere.
_NOT_COPIED = {".git", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox"}
_IDENTITY = ("-c", "user.name=audit", "-c", "user.email=audit@example.invalid")
# Git must put back the very bytes that it was given, whatever the project's own attributes say.
_ATTRIBUTES = "* -text -filter -ident -working-tree-encoding\n"


class File(NamedTuple):
    content: bytes
    mode: str | None = None
    """As git spells it. None keeps the file's own."""


class Entry(NamedTuple):
    mode: str
    object_id: str


Edits = Mapping[str, File | None]
"""None deletes."""


class Copy:
    def __init__(self, original: Path, top: Path) -> None:
        self.original, self.top = original, top
        self.on_change: Callable[[str], None] = lambda _: None

    def make(self, without: Collection[str] = ()) -> None:
        """Commits the project as it is on disk. Ignored files come too, since tests may need them."""
        if self.top.is_relative_to(self.original):
            raise UsageError(f"the copy would be made inside {self.original}: set TMPDIR to another folder")
        entries = _within_limits(_walk(self.original, {*_NOT_COPIED, *without}))
        self.top.mkdir(parents=True)
        for source, mode in entries:
            copied = self.top / source.relative_to(self.original)
            if stat.S_ISDIR(mode):
                copied.mkdir()
            elif stat.S_ISREG(mode):
                shutil.copy2(source, copied)
            elif stat.S_ISLNK(mode) and (target := self._link_target(source, os.readlink(source))):
                copied.symlink_to(target)
        self._git("init", "--initial-branch=main", "--template=")
        (self.top / ".git/info").mkdir()
        (self.top / ".git/info/exclude").write_text(GITIGNORE)
        (self.top / ".git/info/attributes").write_text(_ATTRIBUTES)
        self._git("add", "--all")
        # A project may track a file that its own rules would ignore.
        listing = ("-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--ignored")
        tracked = _paths(git(self.original, *listing, "--exclude-standard").stdout)
        self.commit(*(path for path in tracked if (self.top / path).is_file()))

    def _link_target(self, link: Path, text: str) -> str | None:
        """What the copy has in place of a link in the original, be it of today or of an earlier commit.

        One into the original leads to the same place in the copy. One to above it has no target.
        """
        # Where `..` follows a name, the way depends on other links, which differ from commit to commit.
        spelled = os.path.normpath(link.parent.relative_to(self.original) / text)
        is_direct = ".." not in re.sub(r"\A(\.\.?(/|\Z))*", "", text).split("/")
        if is_direct and spelled.partition("/")[0] not in ("", ".."):
            return text
        end = Path(os.path.realpath(link.parent / text))
        if end.is_relative_to(self.original):
            return os.path.relpath(end, link.parent)
        return None if self.original.is_relative_to(end) else str(end)

    def commit(self, *paths: str, removed: Sequence[str] = ()) -> None:
        for option, names in (("--force-remove", removed), ("--add", paths)):
            for start in range(0, len(names), 500):
                self._git("update-index", option, "--", *names[start : start + 500])
        self._git(*_IDENTITY, "commit", "--allow-empty", "--message=Audit")

    def tree(self) -> str:
        return self._git("rev-parse", "HEAD^{tree}").decode().strip()

    def files(self) -> list[str]:
        """The committed files, without links."""
        return [path for path in _paths(self._git("ls-files", "-z")) if not (self.top / path).is_symlink()]

    def entries(self) -> dict[str, Entry]:
        return entries_in(self._git("ls-files", "-z", "--stage"))

    def untracked(self, *, whole_folders: bool = False) -> list[str]:
        """Ignored or not."""
        return _paths(self._git("ls-files", "-z", "--others", *["--directory"] * whole_folders))

    def keep(self, paths: Iterable[str]) -> None:
        """Has git ignore these, so that they are no change, and `restore` leaves them."""
        with (self.top / ".git/info/exclude").open("ab") as rules:
            for path in paths:
                rules.write(os.fsencode("/" + re.sub(r"[\\\[*?\s]", "?", path) + "\n"))

    def apply(self, edits: Edits) -> None:
        # Deletions come first, since a folder may turn into a file.
        for path, file in sorted(edits.items(), key=lambda edit: edit[1] is not None):
            self.write(path, *file or (None,))

    def write(self, path: str, content: bytes | None, mode: str | None = None) -> None:
        """None deletes. Nothing is ever written through a link, at the path or above it."""
        self.on_change(path)
        file = self.top / path
        for folder in reversed(Path(path).parents[:-1]):
            if (self.top / folder).is_symlink() or not (self.top / folder).is_dir():
                if content is None:
                    return
                remove(self.top / folder)
                (self.top / folder).mkdir()
        is_executable = mode == "100755" if mode else file.is_file() and file.stat().st_mode & stat.S_IXUSR
        remove(file)
        if content is None:
            with contextlib.suppress(OSError):
                os.removedirs(file.parent)  # Python would import an empty folder.
        elif mode == "120000":
            file.symlink_to(self._link_target(self.original / path, os.fsdecode(content)) or os.devnull)
        else:
            file.write_bytes(content)
            file.chmod(0o755 if is_executable else 0o644)

    def restore(self) -> None:
        """Undoes a change, and whatever the tests wrote that git does not ignore."""
        self._git("reset", "--hard")
        self._git("clean", "-ffd")

    def _git(self, *arguments: str) -> bytes:
        # With its folder named, git cannot fall back on a repository further up.
        done = git(self.top, "-c", "gc.auto=0", *arguments, GIT_DIR=".git", GIT_WORK_TREE=".")
        if done.returncode:
            raise Blocked(f"git failed in the copy: {done.stderr.decode(errors='replace').strip()[-300:]}")
        return done.stdout


def _paths(listing: bytes) -> list[str]:
    return os.fsdecode(listing).split("\0")[:-1]


def entries_in(listing: bytes) -> dict[str, Entry]:
    """From `ls-files --stage` or `ls-tree`."""
    records = re.findall(r"(\d+) (?:[a-z]+ )?(\w+)(?: \d)?\t([^\0]+)\0", os.fsdecode(listing))
    return {path: Entry(mode, object_id) for mode, object_id, path in records}


def _walk(top: Path, skipped: Collection[str]) -> Iterator[tuple[Path, os.stat_result]]:
    folders = [top]
    for folder in folders:
        for path in folder.iterdir():
            if path.name not in skipped:
                status = path.lstat()
                if stat.S_ISDIR(status.st_mode):
                    if (path / "pyvenv.cfg").exists() or (path / "conda-meta").exists():
                        continue  # An environment is used where it is.
                    folders.append(path)
                yield path, status


def _within_limits(entries: Iterator[tuple[Path, os.stat_result]]) -> list[tuple[Path, int]]:
    listed, size = [], 0
    for path, status in entries:
        listed.append((path, status.st_mode))
        size += status.st_size
        if len(listed) > limits.AUDIT_FILES or size > limits.AUDIT_BYTES:
            most = f"{limits.AUDIT_FILES:,} files or {limits.AUDIT_BYTES // limits.MIB:,} MiB"
            raise UsageError(
                f"the project holds more than {most}, ignored files included: audit a fresh clone"
            )
    return listed
