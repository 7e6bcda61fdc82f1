"""Shell commands that take a folder from what it held before to what it holds now.

They follow from the disk and not from a case's steps, so a new kind of step needs nothing here. Files,
git's objects and its index are spelled out where that is exact and short. The rest goes as an archive.
"""

import base64
import io
import os
import re
import stat
import tarfile
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from conformance.model.witnesses import EXECUTOR_FOLDERS
from conformance.repro.shell import escaped, word
from conformance.workspace.scratch import git

_MOST_SPELLED_OUT = 200
_LONGEST_SPELLED_OUT = 16 * 1024
_RECENT_SECONDS = 300
_FAN_OUT = re.compile(rb".*\.git/objects/[0-9a-f]{2}", re.DOTALL)
_LOOSE_OBJECT = re.compile(rb"(.*)/objects/[0-9a-f]{2}/([0-9a-f]{38,62})", re.DOTALL)

FUNCTIONS = r"""
tab=$(printf '\t')
git() { GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_ALLOW_PROTOCOL= command git "$@"; }
list() { [ $# = 0 ] || printf '%s\0' "$@"; }
put() { # PATH MODE TEXT
  [ -f "$1" ] && [ ! -L "$1" ] && [ -w "$1" ] || rm -rf "$1"
  printf %b "$3" > "$1"; chmod "$2" "$1"
}
object() { printf %b "$3" | git --git-dir="$1" hash-object -w --literally -t "$2" --stdin > /dev/null; }
tree() { at=$1; shift; list "$@" | git --git-dir="$at" mktree -z --missing > /dev/null; }
index() { at=$1; shift; list "$@" | git -C "$at" -c core.protectNTFS=false update-index -z --index-info; }
refresh() { # TOP [PATH...]: git takes note of each file's times, except for these
  at=$1; shift
  list "$@" | git -C "$at" update-index --assume-unchanged -z --stdin
  git -C "$at" update-index -q --unmerged --ignore-submodules --refresh
  list "$@" | git -C "$at" update-index --no-assume-unchanged -z --stdin
}
"""
WITNESSES = r"""
witnesses() { # FILE
  [ -d "$1.d" ] && ls "$1.d" >> "$1" && rm -r "$1.d"
  [ -f "$1" ] || { say "No test and no fallback command left a witness."; return; }
  awk -v hex=0123456789abcdef '{ printf "%s ", $1
    for (i = 1; i < length($2); i += 2) {
      code = 16 * index(hex, substr($2, i, 1)) + index(hex, substr($2, i + 1, 1)) - 17
      printf "%c", (code == 0 ? 32 : code < 32 || code > 126 ? 63 : code) }
    print "" }' "$1" | sort | note ran 'Ran '
  sed "s/ /$tab/" "$1" | sort -u >> "$call.facts"; rm "$1"
}"""
CONTACTS = r"""
contacts() {
  for log in "$1"/*.contacts; do [ -f "$log" ] && rm "$log" && echo "A remote was contacted."; done |
    note contacted
}"""
STATE = r"""
state() (
  cd "$1" && { git ls-files --stage; git for-each-ref; git config --local --list
    find . \( -path '*.git/objects' IGNORED \) -prune -o \
      -type f ! -name index -exec cksum {} + -perm -100 -print
  } 2>&1 | sort
)""".replace("IGNORED", " ".join(f"-o -name {name}" for name in EXECUTOR_FOLDERS))


class _Entry(NamedTuple):
    mode: int
    modified_ns: int = 0
    content: bytes = b""


class Mirror:
    def __init__(self, folder: Path, variable: str) -> None:
        """The script has the folder's place in `variable`."""
        self._folder, self._variable = os.fsencode(folder), variable
        self._entries: dict[bytes, _Entry] = {}

    def holds(self, text: bytes) -> bool:
        return self._folder in text

    def placed(self, text: bytes, spell: Callable[[bytes], str] = word) -> str:
        """One word, with the script's folder wherever the text names this one."""
        return f'"${self._variable}"'.join(spell(part) if part else "" for part in text.split(self._folder))

    def catch_up(self) -> list[str]:
        before, now = self._entries, dict(self._scan(b"."))
        self._entries = now
        changed = {path: entry for path, entry in now.items() if before.get(path) != entry}
        gone = {p for p in before if p not in now or stat.S_IFMT(before[p].mode) != stat.S_IFMT(now[p].mode)}
        # An earlier run of the script may have left a workspace of this name.
        gone |= {path for path in changed if path not in before and path.count(b"/") == 1}
        lines = _for_each("rm -rf", sorted(path for path in gone if os.path.dirname(path) not in gone))
        lines += self._write(changed)
        return [f'cd "${self._variable}" || exit 125', *lines, 'cd "$start" || exit 125'] if lines else []

    def _scan(self, folder: bytes) -> Iterator[tuple[bytes, _Entry]]:
        for name in sorted(os.listdir(self._locate(folder))):
            path = folder + b"/" + name
            status = os.lstat(location := self._locate(path))
            if stat.S_ISDIR(status.st_mode):
                yield path, _Entry(stat.S_IFDIR)
                yield from self._scan(path)
            else:
                content = os.readlink(location) if stat.S_ISLNK(status.st_mode) else _read(location)
                yield path, _Entry(status.st_mode, status.st_mtime_ns, content)

    def _locate(self, path: bytes) -> bytes:
        return self._folder + path[1:]

    def _write(self, changed: dict[bytes, _Entry]) -> list[str]:
        is_short = len(changed) <= _MOST_SPELLED_OUT
        indexes = self._work_trees(changed)
        folders, files, objects, staging, archived = [], [], [], [], []
        for path, entry in changed.items():
            is_text = len(entry.content) <= _LONGEST_SPELLED_OUT and b"\0" not in entry.content
            if path in indexes:
                entries = is_short and self._index(path, indexes[path])
                staging += [*(entries or []), self._refresh(indexes[path])]
                archived += [] if entries else [path]
            elif self.holds(entry.content) and stat.S_ISREG(entry.mode):
                files.append(
                    f"put {word(path)} {stat.S_IMODE(entry.mode):o} {self.placed(entry.content, escaped)}"
                )
            elif not is_short:
                archived.append(path)
            elif stat.S_ISDIR(entry.mode):
                folders += [] if _FAN_OUT.fullmatch(path) else [path]
            elif stat.S_ISLNK(entry.mode):
                files.append(f"rm -rf {word(path)}; ln -s -- {self.placed(entry.content)} {word(path)}")
            elif line := self._object(path, entry.content):
                objects.append(line)
            elif is_text and not _LOOSE_OBJECT.fullmatch(path):
                files.append(f"put {word(path)} {stat.S_IMODE(entry.mode):o} {escaped(entry.content)}")
            else:
                archived.append(path)
        leaves = sorted({*folders} - {*map(os.path.dirname, folders)})
        aging = _aging(changed)
        return [*_for_each("mkdir -p", leaves), *self._archive(archived), *files, *objects, *aging, *staging]

    def _object(self, path: bytes, stored: bytes) -> str | None:
        named = _LOOSE_OBJECT.fullmatch(path)
        config = named and self._entries.get(named[1] + b"/config")
        # In a partial clone, git would ask the remote for what a tree names.
        if not (named and config) or b"promisor" in config.content:
            return None
        head, _, body = zlib.decompress(stored).partition(b"\0")
        if len(body) > _LONGEST_SPELLED_OUT:
            return None
        if not head.startswith(b"tree "):
            return f"object {word(named[1])} {head.split()[0].decode()} {escaped(body)}"
        object_id = os.fsdecode(path[len(named[1]) + len("/objects/") :].replace(b"/", b""))
        listing = self._git(b".", f"--git-dir={os.fsdecode(named[1])}", "ls-tree", "-z", object_id)
        return _command(f"tree {word(named[1])}", listing, _row)

    def _work_trees(self, changed: dict[bytes, _Entry]) -> dict[bytes, bytes]:
        """The top of each repository whose index has changed, by that index."""
        found = {}
        for path, entry in self._entries.items():
            if path.endswith(b"/.git"):
                top, link = os.path.dirname(path), entry.content.removeprefix(b"gitdir: ").rstrip(b"\n")
                folder = os.path.join(self._locate(top), link or b".git")
                found[b"./" + os.path.relpath(folder + b"/index", self._folder)] = top
        return {index: top for index, top in found.items() if index in changed}

    def _index(self, path: bytes, top: bytes) -> list[str] | None:
        """None if it has more to it than a list of entries."""
        content, rows = self._entries[path].content, self._git(top, "ls-files", "-z", "-v", "--stage")
        is_split = any(b"/sharedindex." in other for other in self._entries)
        if is_split or content[7] != 2 or not rows or any(row[:1] not in b"HM" for row in rows):
            return None
        return [f"rm -f {word(path)}", _command(f"index {word(top)}", (row[2:] for row in rows), _row)]

    def _refresh(self, top: bytes) -> str:
        """A file that was saved again after it was staged must look so, even if its content is the same."""
        saved = self._git(top, "diff-files", "-z", "--name-only", "--ignore-submodules", "--diff-filter=M")
        unmerged = self._git(top, "diff-files", "-z", "--name-only", "--diff-filter=U")
        return _command(f"refresh {word(top)}", (path for path in saved if path not in unmerged))

    def _git(self, folder: bytes, *arguments: str) -> list[bytes]:
        return git(Path(os.fsdecode(self._locate(folder))), *arguments).stdout.split(b"\0")[:-1]

    def _archive(self, paths: list[bytes]) -> list[str]:
        if not paths:
            return []
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz", format=tarfile.GNU_FORMAT, compresslevel=6) as archive:
            for path in paths:
                location, name = os.fsdecode(self._locate(path)), os.fsdecode(path)
                archive.add(location, name, recursive=False, filter=_anonymous)
        return ["base64 -d <<'END.' | tar -xzpmof -", base64.encodebytes(packed.getvalue()).decode() + "END."]


def _read(location: bytes) -> bytes:
    with open(location, "rb") as file:
        return file.read()


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def _aging(changed: dict[bytes, _Entry]) -> list[str]:
    """For the files that the case gave a time other than now."""
    by_time = defaultdict(list)
    for path, entry in changed.items():
        if entry.modified_ns and abs(time.time() - (seconds := entry.modified_ns / 1e9)) > _RECENT_SECONDS:
            by_time[time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))].append(path)
    return [line for when, paths in by_time.items() for line in _for_each(f"touch -h -d {when}", paths)]


def _row(row: bytes) -> str:
    """Git's form for an entry, whose tab would not survive being pasted."""
    fields, _, path = row.partition(b"\t")
    return f'"{fields.decode()}$tab"{word(path)}'


def _command(head: str, items: Iterable[bytes], spell: Callable[[bytes], str] = word) -> str:
    return " \\\n  ".join([head, *map(spell, items)])


def _for_each(command: str, paths: list[bytes]) -> list[str]:
    if len(paths) > _MOST_SPELLED_OUT:  # More than one command may take.
        return [f"{_command('list', paths)} | xargs -0 {command}"]
    return [" ".join([command, *map(word, paths)])] if paths else []
