"""The facts that a state may claim in `setupEvidence`, each with the probe that confirms it."""

import re
from collections.abc import Callable
from pathlib import Path

from conformance.model.settings import REPOSITORY_VARIABLE
from conformance.model.world import World
from conformance.workspace.scratch import git, git_in_workspace

Probe = Callable[[Path, World], bool]


def _output(top: Path, arguments: str) -> bytes:
    return git_in_workspace(top, *arguments.split()).stdout


def _git_prints(arguments: str, expected: str) -> Probe:
    return lambda top, _: bool(re.search(expected.encode(), _output(top, arguments), re.MULTILINE))


def _git_fails(arguments: str) -> Probe:
    return lambda top, _: git_in_workspace(top, *arguments.split()).returncode != 0


def _index_holds(signature: bytes) -> Probe:
    def probe(top: Path, _: World) -> bool:
        index = top / _output(top, "rev-parse --git-path index").decode().strip()
        return signature in index.read_bytes()

    return probe


def _remote_answers(top: Path, world: World) -> bool:
    if "origin" not in world.remotes:
        return False  # Git would take the name for a folder in the workspace.
    # The user's proxy for git:// is not in force, since their configuration is not read.
    return git_in_workspace(top, "ls-remote", "origin", GIT_ALLOW_PROTOCOL="file:git").returncode == 0


def _has_repository_above(top: Path, _: World) -> bool:
    return not (top / ".git").exists() and git(top.parent, "rev-parse", "--show-cdup").returncode == 0


FACTS: dict[str, Probe] = {
    "has-commit": _git_prints("rev-parse --verify HEAD^{commit}", "^[0-9a-f]+$"),
    "no-remote": _git_fails("config --get-regexp ^remote"),
    "remote-answers": _remote_answers,
    "remote-does-not-answer": lambda top, world: bool(world.remotes) and not _remote_answers(top, world),
    "upstream-diverged": _git_prints("rev-list --left-right --count HEAD...@{upstream}", r"^[1-9]\d*\t[1-9]"),
    "promisor-remote": _git_prints("config remote.origin.promisor", "^true$"),
    "blobs-missing": _git_prints("rev-list --objects --all --missing=print", r"^\?"),
    "no-commit": _git_prints("status --porcelain=v2 --branch", r"^# branch.oid \(initial\)"),
    "head-detached": _git_prints("rev-parse --symbolic-full-name HEAD", "^HEAD$"),
    "ahead-of-main": _git_prints("rev-list --count refs/heads/main..HEAD", "^[1-9]"),
    "shallow": _git_prints("rev-parse --is-shallow-repository", "^true$"),
    "linked-worktree": _git_prints("rev-parse --git-dir", "/worktrees/"),
    "files-left-out": _git_prints("ls-files -t", "^S "),
    "unmerged-paths": _git_prints("ls-files --unmerged", " [123]\t"),
    "submodule": _git_prints("ls-files --stage", "^160000 "),
    "nested-repository": _git_prints("ls-files --others", '/"?$'),
    "sha256": _git_prints("rev-parse --show-object-format", "^sha256$"),
    "packed": _git_prints("count-objects -v", "^packs: [1-9]"),
    "separate-git-dir": lambda top, world: (top / ".git").is_file() and not world.linked,
    "borrowed-objects": _git_prints("count-objects -v", "^alternate: "),
    "tree-cache": _index_holds(b"TREE"),
    "index-v4": _index_holds(b"DIRC\0\0\0\4"),
    "split-index": _git_prints("rev-parse --shared-index-path", "sharedindex"),
    "untracked-cache": _index_holds(b"UNTR"),
    "sparse-index": _index_holds(b"sdir"),
    "merging": _git_prints("rev-parse --verify -q MERGE_HEAD", "."),
    "rebasing": _git_prints("rev-parse --verify -q REBASE_HEAD", "."),
    "cherry-picking": _git_prints("rev-parse --verify -q CHERRY_PICK_HEAD", "."),
    "remote-head": _git_prints("symbolic-ref -q refs/remotes/origin/HEAD", "."),
    "ambiguous-name": _git_prints("for-each-ref --format=%(refname:short)", "^tags/"),
    "nested-submodule": _git_prints("submodule foreach --quiet git ls-files --stage", "^160000 "),
    "filtered": _git_prints("ls-files :(attr:filter=lowercase)", "."),
    "not-git": lambda top, _: not (top / ".git").exists(),
    "repository-above": _has_repository_above,
    "display-settings": _git_prints("config --local --get-regexp ^(color|status|diff)", "."),
    "line-endings-converted": _git_prints("ls-files --eol", "^i/lf +w/crlf"),
    "quoted-names": _git_prints("-c core.quotepath=true ls-files --cached --others", '^"'),
    "ci-variables": lambda _, world: bool(world.ci),
    "repository-variables": lambda _, world: any(map(REPOSITORY_VARIABLE.fullmatch, world.environment)),
    "analysis-withheld": lambda _, world: world.analyser.withheld,
    "analysis-unavailable": lambda _, world: world.analyser.status == "unavailable",
    "analysis-degraded": lambda _, world: world.analyser.status == "degraded",
    "analysis-miscounted": lambda _, world: world.analyser.miscount != 0,
    "analysis-stale": lambda _, world: world.analyser.fingerprint != "current",
    "analysis-malformed": lambda _, world: bool(world.analyser.edits),
}
