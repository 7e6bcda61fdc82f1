"""The model of one workspace and its surroundings. Builders copy it to disk; rules read it, never git."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from conformance.model.paths import all_folders_above, folders_above, is_within, may_match_unread, names_entry
from conformance.model.revisions import Entry, File, Revision
from conformance.model.steps import AddRemote, IndexForm, Operation, Place, SpoilAnalysis

FILTER = "lowercase"
"""The one clean filter that a workspace's git knows."""
_Sources = tuple[tuple[str, tuple[str, ...]], ...]


@dataclass
class World:
    disk: dict[str, File] = field(default_factory=dict)
    folders: set[str] = field(default_factory=set)
    """Folders that are there even with no file in them."""
    nested: dict[str, int] = field(default_factory=dict)
    """Repositories inside this one, with the commit number that each has checked out."""

    is_git: bool = True
    object_format: str = "sha1"
    linked: bool = False
    separate_git_dir: bool = False
    packed: bool = False
    borrows_objects: bool = False
    head: str | Revision = "refs/heads/main"
    refs: dict[str, Revision] = field(default_factory=dict)
    former_tips: dict[str, Revision] = field(default_factory=dict)
    """For the reflog: where a branch was before it was last set."""
    annotated: set[str] = field(default_factory=set)
    shallow: frozenset[Revision] = frozenset()
    commits_made: int = 0

    index: dict[str, Entry] = field(default_factory=dict)
    intended: set[str] = field(default_factory=set)
    unmerged: set[str] = field(default_factory=set)
    merging: Revision | None = None
    operation: Operation = "merge"
    """What `merging` is being brought in by."""
    index_form: IndexForm | None = None
    """How real git leaves the index, if it is to have the last word."""
    sparse: tuple[str, ...] = ()
    has_cone: bool = False
    left_out: set[str] = field(default_factory=set)

    is_imported: bool = False
    """Its files are a stranger's, so git is told to convert none, and its ignore rules may have any form."""
    excludes: tuple[str, ...] = ()
    git_settings: dict[str, str] = field(default_factory=dict)
    remotes: dict[str, AddRemote] = field(default_factory=dict)

    place: Place = "home"
    environment: dict[str, str] = field(default_factory=dict)
    ci: dict[str, str] = field(default_factory=dict)
    analyser: SpoilAnalysis = field(default_factory=SpoilAnalysis)
    flakes: bool = False

    known: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)
    """What has been worked out about it since the last step that changed it."""

    def copy(self) -> "World":
        members = vars(self).items()
        copies: dict[str, Any] = {
            name: value.copy() for name, value in members if isinstance(value, dict | set)
        }
        del copies["known"]
        return replace(self, **copies)

    def without_remotes(self) -> "World":
        """The same workspace with no remote, no upstream branch and no CI variable."""
        local = {ref: commit for ref, commit in self.refs.items() if not ref.startswith("refs/remotes/")}
        return replace(self, refs=local, remotes={}, ci={})

    @property
    def head_commit(self) -> Revision | None:
        return self.head if isinstance(self.head, Revision) else self.refs.get(self.head)

    @property
    def head_tree(self) -> dict[str, Entry]:
        return self.head_commit.tree if self.head_commit else {}

    def tips(self) -> list[Revision]:
        return [tip for tip in (self.head_commit, self.merging, *self.refs.values()) if tip]

    def resolve(self, revision: str) -> Revision | None:
        """Reads a name, followed by any number of `^`, `~` and `~N`."""
        parts = re.fullmatch(r"([^~^]+)((?:\^|~\d{0,3})*)", revision)
        if not parts:
            return None
        name = parts[1]
        spellings = (name, *(f"refs/{kind}{name}" for kind in ("", "tags/", "heads/", "remotes/")))
        commit = next((self.refs[ref] for ref in spellings if ref in self.refs), None)
        if name in ("HEAD", "@"):
            commit = self.head_commit
        for _ in range(sum(int(count or 1) for count in re.findall(r"[~^](\d*)", parts[2]))):
            commit = commit.parents[0] if commit and commit.parents and commit not in self.shallow else None
        return commit

    def all_folders(self) -> set[str]:
        explicit = self.folders | set(self.nested)
        return explicit | all_folders_above((*self.disk, *explicit))

    def is_nested(self, path: str) -> bool:
        return bool(self.nested) and any(is_within(path, top) for top in self.nested)

    def ignores(self, path: str, *, is_folder: bool = False) -> bool:
        """What the ignore rules say, whether or not the path is tracked."""
        return _is_ignored(path, is_folder, self._ignore_rules(path))

    def may_misread_rules_for(self, path: str) -> bool:
        """Whether an ignore rule of a form that the model does not read could bear on the path."""
        lines = (line.removeprefix("!") for _, lines in self._ignore_rules(path) for line in lines)
        return any(may_match_unread(line, path) for line in lines)

    def _ignore_rules(self, path: str) -> "_Sources":
        if (key := ("ignore rules", path.rpartition("/")[0])) not in self.known:
            folders = ("", *(above + "/" for above in folders_above(path)))
            files = ((folder, self.lines_of(folder + ".gitignore")) for folder in folders)
            self.known[key] = (("", self.excludes), *files)
        sources: _Sources = self.known[key]
        return sources

    def lines_of(self, path: str) -> tuple[str, ...]:
        """The lines that count in one of git's rule files. One that is left out is read from the index."""
        file = self.index[path] if path in self.left_out else self.disk.get(path)
        return () if file is None or file.mode == "symlink" else _rule_lines(file.content)

    def attributes_of(self, path: str) -> Iterator[list[str]]:
        """What each matching line sets, the weakest first."""
        for name in attribute_files_for(path):
            for pattern, *attributes in map(str.split, self.lines_of(name)):
                if names_entry(pattern, path[name.rfind("/") + 1 :], is_folder=False):
                    yield attributes

    def converts_line_endings(self, path: str) -> bool:
        converts = self.git_settings.get("core.autocrlf") in ("true", "input")
        for attributes in self.attributes_of(path):
            if {"-text", "binary"} & set(attributes):
                converts = False
            elif any(attribute.startswith(("text", "eol=")) for attribute in attributes):
                converts = True
        return converts

    def as_git_reads(self, path: str) -> Entry | None:
        """The entry that `git add` would make for what is at the path now."""
        if path in self.nested:
            return Entry("submodule", b"%d" % self.nested[path])
        file = self.disk.get(path)
        if file is None:
            return None
        if self.is_imported or file.is_inert:
            return file.entry
        content, attributes = file.content, {each for line in self.attributes_of(path) for each in line}
        if f"filter={FILTER}" in attributes:
            content = content.lower()
        if b"\r\n" in content and self.converts_line_endings(path):
            content = content if b"\0" in content else content.replace(b"\r\n", b"\n")
        if "ident" in attributes:
            content = re.sub(rb"\$Id:[^$\n]*\$", b"$Id$", content)
        return file.entry if content is file.content else Entry(file.mode, content, file.test)

    def untracked(self) -> list[str]:
        """Files that git would offer to add."""
        return [p for p in self.disk if p not in self.index and not self.is_nested(p) and not self.ignores(p)]

    def content_key(self) -> object:
        """Equal for two worlds exactly if the workspace has not moved on between them."""
        return (self.disk, self.nested, self.is_git, self.head, self.head_commit, self.index)


def attribute_files_for(path: str) -> list[str]:
    return [".gitattributes", *(f"{folder}/.gitattributes" for folder in folders_above(path))]


@lru_cache(maxsize=256)
def _rule_lines(content: bytes) -> tuple[str, ...]:
    lines = content.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n").split("\n")
    return tuple(line.rstrip(" ") for line in lines if line.strip() and not line.startswith("#"))


@lru_cache(maxsize=4096)
def _is_ignored(path: str, is_folder: bool, sources: _Sources) -> bool:
    """`sources` has each folder's lines, weakest first. Nothing brings back a file in an ignored folder."""
    if "/" in path and _is_ignored(path.rpartition("/")[0], True, sources[:-1]):
        return True
    for folder, lines in reversed(sources):
        for line in reversed(lines):
            if names_entry(line.removeprefix("!"), path[len(folder) :], is_folder=is_folder):
                return not line.startswith("!")
    return False
