"""The machine under the workspaces: where they go, what its file system can hold, and what it lacks."""

import errno
import locale
import os
import shutil
import subprocess
import tempfile
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path

from conformance import limits
from conformance.errors import Blocked, NotCovered
from conformance.git import git_environment
from conformance.model.ecosystem import ecosystems
from conformance.model.expected.running import ecosystem_of
from conformance.model.paths import is_utf8, to_bytes
from conformance.model.world import World

PREFIX = "conformance-"
_MEMORY = Path("/dev/shm")
_ROOM_TO_ANSWER = limits.MIB
_ROOM_NEEDED = 512 * limits.MIB


def make_scratch(parent: Path | None = None) -> Path:
    if parent is None and "TMPDIR" not in os.environ and os.access(_MEMORY, os.W_OK):
        # Containers often mount it small or with noexec, and fallback commands are executed in place.
        runs_programs = not os.statvfs(_MEMORY).f_flag & getattr(os, "ST_NOEXEC", 0)
        if runs_programs and shutil.disk_usage(_MEMORY).free > _ROOM_NEEDED:
            parent = _MEMORY
    # Left to itself, tempfile passes over a full TMPDIR, for a folder that the user did not choose.
    chosen = os.environ.get("TMPDIR", "")
    parent = parent or (Path(chosen) if os.path.isdir(chosen) else None)
    return Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent)).resolve()


def require_room(folder: Path) -> None:
    """An implementation that could not write is not to blame for its answer."""
    space = shutil.disk_usage(folder)
    if space.total and space.free < _ROOM_TO_ANSWER:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))


def make_room_for(size: int) -> None:
    """Has this process and its workers use the disk, if shared memory would not hold this many more bytes."""
    if _MEMORY.is_dir() and shutil.disk_usage(_MEMORY).free < _ROOM_NEEDED + size:
        os.environ.setdefault("TMPDIR", tempfile.gettempdir())


def scratch_parents() -> set[Path]:
    """Wherever a run in this environment may have made its scratch folder."""
    parents = [Path(tempfile.gettempdir()), *([] if "TMPDIR" in os.environ else [_MEMORY])]
    return {parent.resolve() for parent in parents}


def remove(path: str | bytes | Path) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path, ignore_errors=True)
    elif os.path.lexists(path):
        os.unlink(path)


def git(folder: Path, *arguments: str, **variables: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=git_environment() | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except OSError as error:
        if not folder.is_dir():  # The implementation may have deleted it.
            return subprocess.CompletedProcess(arguments, 128, b"", b"")
        if not isinstance(error, FileNotFoundError):
            raise
        raise Blocked("git is not on PATH") from error


def git_in_workspace(top: Path, *arguments: str, **variables: str) -> subprocess.CompletedProcess[bytes]:
    """Git is not left to find the repository, since a case can write files that look like one."""
    return git(top, *arguments, GIT_DIR=".git", **variables)


@cache
def _can(folder: Path, feature: str) -> bool:
    with tempfile.TemporaryDirectory(dir=folder, prefix="conformance-probe-") as made:
        probe = os.fsencode(made) + b"/"
        try:
            if feature == "symbolic links":
                os.symlink(b"target", probe + b"link")
                return True
            if feature == "SHA-256 repositories":
                return git(Path(made), "init", "--object-format=sha256").returncode == 0
            if feature == "executable files":
                os.close(os.open(probe + b"plain", os.O_CREAT, 0o644))
                os.close(os.open(probe + b"program", os.O_CREAT, 0o755))
                plain, program = (os.stat(probe + name).st_mode & 0o100 for name in (b"plain", b"program"))
                return bool(program and not plain)
            names = {to_bytes(name) for name in _NAME_PROBES[feature]}
            for name in names:
                os.mkdir(probe + name)
            return set(os.listdir(probe)) == names
        except OSError:
            return False


_NAME_PROBES = {
    "names that are not UTF-8": ["caf\udce9"],
    "names that differ only in case or Unicode form": ["a", "A", "\u00e9", "e\u0301"],
}


def require_toolchain(world: World, declared: Iterable[str]) -> None:
    """Raises NotCovered if the workspace's tests need a program that is not on PATH."""
    if (name := ecosystem_of(world)) and name in declared:
        toolchain = ecosystems()[name].toolchain
        if toolchain and not shutil.which(toolchain.program):
            raise NotCovered(toolchain.gap)


def require_support(folder: Path, world: World, named: Iterable[str] = ()) -> None:
    """Raises NotCovered if the file system or the git here cannot hold the world, or tell its
    paths from those `named` in a request.
    """

    @cache
    def paths() -> set[str]:
        return {*world.disk, *world.all_folders(), *world.index, *world.head_tree, *named}

    def has_lookalikes() -> bool:
        return len({unicodedata.normalize("NFC", path).casefold() for path in paths()}) < len(paths())

    needs: dict[str, Callable[[], bool]] = {
        "symbolic links": lambda: any(file.mode == "symlink" for file in world.disk.values()),
        "executable files": lambda: bool(world.disk),
        "SHA-256 repositories": lambda: world.object_format == "sha256",
        "names that are not UTF-8": lambda: not all(map(is_utf8, paths())),
        "names that differ only in case or Unicode form": has_lookalikes,
    }
    # What the file system can do is asked once, and what the world needs only where it cannot.
    for feature, is_needed in needs.items():
        if not _can(folder, feature) and is_needed():
            raise NotCovered(f"{feature} cannot be made here")


def missing_locales(variables: Mapping[str, str]) -> set[str]:
    """A process that is given a locale which this machine lacks silently takes `C`."""
    named = {value for name, value in variables.items() if name == "LANG" or name.startswith("LC_")}
    return {name for name in named if not _has_locale(name)}


@cache
def _has_locale(name: str) -> bool:
    before = locale.setlocale(locale.LC_COLLATE)
    try:
        locale.setlocale(locale.LC_COLLATE, name)
    except locale.Error:
        return False
    locale.setlocale(locale.LC_COLLATE, before)
    return True
