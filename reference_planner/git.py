"""Running git so that it writes nothing, contacts nobody, and looks at this workspace only."""

import os
import shlex
import subprocess
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple

OLDEST_GIT = "2.25"  # The first with `rev-parse --show-object-format`.
# These say where git and the user's own settings are. Any other GIT_* could point at another repository.
_INHERITED = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_SYSTEM", "GIT_EXEC_PATH")
_SETTINGS = (
    # Each of these could hide an edit.
    "core.fsmonitor=",  # Before git 2.36, `false` would be the name of a program.
    "core.ignoreCase=false",
    "core.checkStat=default",
    # Hash large files as a stream, and do not compress what is not stored.
    "core.bigFileThreshold=32m",
    "pack.compression=0",
)
_ASKED_FOR = r"^(core\.(filemode|symlinks|ignorecase)|filter\..*\.(clean|process))$"

Filters = tuple[tuple[str, str], ...]  # Each setting that names a clean filter, and its command.


class GitError(Exception):
    """Git could not be started, or failed. `status` is its exit status, if it ran."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Repository(NamedTuple):
    root: Path
    object_format: str
    head_tree: str | None  # None before the first commit.
    keeps_modes: bool = True
    keeps_links: bool = True
    ignores_case: bool = False
    filters: Filters = ()


def safe_environment() -> dict[str, str]:
    kept = {name: text for name, text in os.environ.items() if name[:4] != "GIT_" or name in _INHERITED}
    trusted = _safe_directories()
    for number, folder in enumerate(trusted):
        kept |= {f"GIT_CONFIG_KEY_{number}": "safe.directory", f"GIT_CONFIG_VALUE_{number}": folder}
    return kept | {
        "GIT_CONFIG_COUNT": str(len(trusted)),
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_ALLOW_PROTOCOL": "",
        "GIT_LITERAL_PATHSPECS": "1",
        "LC_ALL": "C",
    }


def _safe_directories() -> list[str]:
    """The one setting that is taken from variables: a container needs it, and it cannot change a plan."""
    count, settings = os.environ.get("GIT_CONFIG_COUNT", ""), []
    for number in range(min(int(count), len(os.environ)) if count.isdecimal() else 0):
        key, value = (os.environ.get(f"GIT_CONFIG_{part}_{number}", "") for part in ("KEY", "VALUE"))
        settings.append(f"{key}={value}")
    with suppress(ValueError):  # This is how `git -c` hands settings to a hook or an alias.
        settings += shlex.split(os.environ.get("GIT_CONFIG_PARAMETERS", ""))
    return [each.partition("=")[2] for each in settings if each.lower().startswith("safe.directory=")]


def start_git(
    root: Path,
    *args: str | bytes,
    stdout: IO[bytes] | int = subprocess.PIPE,
    overrides: tuple[str, ...] = _SETTINGS,
) -> subprocess.Popen[bytes]:
    command: list[str | bytes | Path] = [
        "git",
        "-C",
        root,
        *(word for setting in overrides for word in ("-c", setting)),
        *args,
    ]
    try:
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=stdout, stderr=subprocess.PIPE, env=safe_environment()
        )
    except OSError as error:
        raise GitError(f"git cannot be started: {error.strerror}") from None


def output_of(process: subprocess.Popen[bytes], stdin: bytes | None = None) -> bytes:
    output, errors = process.communicate(stdin)
    # Git only warns about a folder that it cannot read, and lists the rest as if that were all.
    if process.returncode or b"could not open directory" in errors:
        raise GitError(_complaint(errors), process.returncode)
    return output


def run_git(root: Path, *args: str | bytes, stdin: bytes | None = None) -> bytes:
    """Git's standard output. Raises GitError if it fails."""
    return output_of(start_git(root, *args), stdin)


@lru_cache(maxsize=64)
def ask_about_object(root: Path, *args: str | bytes) -> bytes:
    """For a question that names its object by id. An id names content, so the answer never changes."""
    return run_git(root, *args)


def open_repository(root: Path) -> Repository | None:
    """The repository whose work tree has `root` as its top, if there is one."""
    if not os.path.lexists(root / ".git"):
        return None
    with start_git(root, "config", "-z", "--get-regexp", _ASKED_FOR, overrides=()) as asked:
        if not (answers := _format_and_head_tree(root)):
            return None
        settings = _settings_from(asked)
    object_format, *head_tree = answers
    return Repository(
        root,
        object_format,
        head_tree[0] if head_tree else None,
        keeps_modes=_is_on(settings.get("core.filemode", "true")),
        keeps_links=_is_on(settings.get("core.symlinks", "true")),
        ignores_case=_is_on(settings.get("core.ignorecase", "false")),
        filters=_filters_in(settings),
    )


def _format_and_head_tree(root: Path) -> list[str]:
    """Neither if `root` is not the top of a work tree, and no tree before the first commit."""
    questions = ("--is-inside-work-tree", "--show-cdup", "--show-object-format")
    process = start_git(root, "rev-parse", *questions, "--verify", "--quiet", "HEAD^{tree}")
    output, errors = process.communicate()
    if process.returncode not in (0, 1) and b"not a git repository" not in errors:
        raise GitError(_complaint(errors), process.returncode)
    answers = output.decode().split()[1:] if output.startswith(b"true\n\n") else []
    if answers and answers[0] in questions:  # Git repeats an option that it does not know.
        found = run_git(root, "version").decode(errors="replace").strip()
        raise GitError(f"git {OLDEST_GIT} or later is needed, and this is {found}")
    return answers


def _settings_from(asked: subprocess.Popen[bytes]) -> dict[str, str]:
    records = (record.partition("\n") for record in os.fsdecode(asked.communicate()[0]).split("\0")[:-1])
    return {key: value if has_value else "true" for key, has_value, value in records}


def _filters_in(settings: dict[str, str]) -> Filters:
    return tuple((key, command) for key, command in settings.items() if key.startswith("filter.") and command)


def _is_on(value: str) -> bool:
    return value.lower() not in ("", "0", "false", "no", "off")


def is_git_workspace(root: Path) -> bool:
    return os.path.lexists(root / ".git") and bool(_format_and_head_tree(root))


def _complaint(errors: bytes) -> str:
    return "git failed: " + " ".join(errors.decode("utf-8", "replace").split())[:500]
