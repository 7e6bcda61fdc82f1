"""Warnings about a valid policy that does not fit its repository."""

import difflib
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from reference_planner import changes, disk, git, patterns, policy, values
from reference_planner.plan import Json

_TEST_NAME = re.compile(
    r"(?:^|/)(?:test_[^/]*|[^/]*_tests?|tests)\.py$"
    r"|(?:[._-](?:test|spec)|(?:^|/)__tests__/[^/]*)\.[cm]?[jt]sx?$"
    r"|_test\.go$|_(?:spec|test)\.rb$"
)
_PYTHON_IN_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|testing)/(?:.*/)?(?!conftest\.py)[^/]*\.py$")
_TEST_FUNCTION = re.compile(rb"^[ \t]*(?:async )?def test_", re.MULTILINE)
_SNIFFED_BYTES = 64 * 1024
_MISSED_SHOWN = 5
_NOT_THE_PROJECTS = (".git", ".venv", ".tox", "node_modules", "__pycache__")


def warnings_for(root: Path, effective: Json) -> list[str]:
    repository = git.open_repository(root)
    paths = _paths_in(root, repository)
    return [
        *_misplaced_section(policy.read_config(root)),
        *_uncommitted_policy(repository),
        *_unusable_fallback(root, effective["fallback"]),
        *_idle_patterns(effective, paths),
        *_missed_tests(root, effective, paths),
    ]


def _paths_in(root: Path, repository: git.Repository | None) -> list[str]:
    if repository:
        names = git.run_git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split(b"\0")
        return sorted({disk.to_text(name) for name in names if name})
    paths = []
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = [name for name in subfolders if name not in _NOT_THE_PROJECTS]
        paths += [disk.to_text(os.fsencode(Path(folder, name).relative_to(root))) for name in files]
    return sorted(paths)


def _misplaced_section(config: Json) -> Iterator[str]:
    """Keys outside the section are ignored, so a slip there silently leaves scoping off."""
    verification = config.get("verification", {})
    if "test_scope" in verification:
        return
    known = ["verification", "test_scope", *policy.defaults()]
    for prefix, keys in (("", config.keys() - {"verification"}), ("verification.", verification)):
        for key in sorted(keys):
            if difflib.get_close_matches(key.lower(), known, cutoff=0.8):
                yield f"{values.shown(prefix + key)} is ignored: the policy is at verification.test_scope"


def _uncommitted_policy(repository: git.Repository | None) -> Iterator[str]:
    if repository is None:
        yield "this is not the top of a git work tree, so every plan is full unless you list the files"
    elif changes.policy_differs(repository, repository.head_tree):
        ignored = git.run_git(
            repository.root,
            "ls-files",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--",
            policy.POLICY_PATH,
        )
        fix = "git ignores it, so commit it with `git add -f`" if ignored else "commit it"
        yield f"every plan is full while {policy.POLICY_PATH} differs from HEAD: {fix}"


def _unusable_fallback(root: Path, fallback: str | list[str]) -> Iterator[str]:
    if fallback == "full":
        return
    program = fallback[0]
    if "\0" in program or not shutil.which(root / program if "/" in program else program):
        hint = "; it runs without a shell, so give each word as its own string" if " " in program else ""
        yield f"the fallback program {values.shown(program)} was not found{hint}"


def _idle_patterns(effective: Json, paths: list[str]) -> Iterator[str]:
    # The default patterns cover several languages, and few repositories use them all.
    defaults = policy.defaults()
    for key in ("core_paths", "test_patterns"):
        for pattern in effective[key]:
            if pattern not in defaults[key] and not any(map(patterns.matcher([pattern]), paths)):
                hint = "; leave out the ./" if pattern.startswith("./") else ""
                yield f"the pattern {values.shown(pattern)} in {key} matches no file{hint}"
    if not any(map(patterns.matcher(effective["test_patterns"]), paths)):
        yield "test_patterns matches no file, so no change can be scoped"


def _missed_tests(root: Path, effective: Json, paths: list[str]) -> Iterator[str]:
    is_test = patterns.matcher(effective["test_patterns"])
    missed = [path for path in paths if _looks_like_test(root, path) and not is_test(path)]
    for path in missed[:_MISSED_SHOWN]:
        yield f"{path} looks like a test, but test_patterns misses it, so it is never selected"
    if len(missed) > _MISSED_SHOWN:
        yield f"test_patterns misses {len(missed) - _MISSED_SHOWN:,} more likely tests"


def _looks_like_test(root: Path, path: str) -> bool:
    named = bool(_TEST_NAME.search(path))
    if not (named or _PYTHON_IN_TEST_FOLDER.search(path)):
        return False
    if disk.mode_of(root, path) not in ("file", "executable"):
        return False
    if named:
        return True
    with open(disk.locate(root, path), "rb") as file:
        return bool(_TEST_FUNCTION.search(file.read(_SNIFFED_BYTES)))
