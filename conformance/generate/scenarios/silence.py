"""Cases for `--against`, which go where the contract is silent. No rule judges them.

Each request has one thing in it that might make a planner run everything, so that no other hides it.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, cycle
from typing import Any

from conformance.generate.values import dictionaries
from conformance.model import steps as s
from conformance.model.case import Case
from conformance.model.paths import POLICY_FILE
from conformance.model.words import Words, is_name

SCENARIO = "against-the-previous-build"
_ROOMY = {"enabled": True, "max_changed_files": 10_000}
_PLAN, _EDIT = s.Plan(is_judged=False), s.Write("pkg/a.py", "a = 2\n")
_NAMES_IN_A_CASE = 64
# `@` is a word that no other pattern has. The paths are those that one dialect matches and another does not.
_PATTERNS = {
    "@.py": "pkg/@.py @.PY",
    "pkg/@": "pkg/@/a.py pkg/@2.py lib/pkg/@/a.py",
    "@/": "@/b/a.py pkg/@/a.py",
    "/@.py": "@.py",
    "./@.py": "@.py",
    "*.@": "a.@ pkg/a.@ .@",
    "@/*.py": "@/a.py @/b/a.py pkg/@/a.py",
    "@*": "@2.py",
    "@/**": "@/b/a.py",
    "**/@.py": "@.py pkg/b/@.py",
    "@/**/*.py": "@/a.py @/b/c/a.py",
    "@?.py": "@2.py",
    "@[0-9].py": "@2.py",
    "@.{py,js}": "@.js",
    "@\\a.py": "@/a.py",
    "^@/.*\\.py$": "@/a.py",
}
_POLICIES: tuple[dict[str, Any], ...] = (
    *({"full_suite_triggers": names} for names in ([], ["deletion"], ["core_path", "release"], ["a.py"])),
    *({"fallback": "none"}, {"executor": "other"}, {"unknown": 1}, {"neighbour_limit": 0}),
    *({"enabled": 1}, {"max_changed_files": 0}, {"test_patterns": []}, {"core_paths": ["pkg/", "!pkg/a.py"]}),
)
_CHANGES: tuple[tuple[s.Step, ...], ...] = (
    (s.Delete("pkg/a.py"),),
    (s.Move("pkg/a.py", "pkg/b.py"), s.Stage()),
    (s.Chmod("pkg/a.py", 0o755),),
    (s.Link("pkg/b.py", "a.py"),),
    (s.Write("pkg/a.py", "\0"),),
    (s.Write("pkg/a.py", padding=3_000_000),),
    (s.Write("pkg/a.py", "def (:\n"),),
    (s.WritePolicy(_ROOMY | {"neighbour_limit": 7}),),
    (s.Write(".gitignore", "*.log\n"),),
    (s.Write(".gitattributes", "*.png binary\n"),),
    (s.Nest("pkg/inner", submodule=True), s.Commit(), s.Nest("pkg/inner", commit=2, submodule=True)),
    (s.Conflict("pkg/a.py"),),
    *((s.Reshape(into), _EDIT) for into in ("not-git", "unborn", "shallow")),
)
_REQUESTS = (s.Changes(), s.Changes(release=True), s.Changes("nowhere"), s.Changes(files=("pkg/absent.py",)))


def _case(steps: Iterable[s.Step], policy: dict[str, Any] = _ROOMY) -> Case:
    text = json.dumps({"verification": {"test_scope": policy}})
    start = (s.Write(POLICY_FILE, text), s.Write("pkg/a.py", "a = 1\n"), s.Commit())
    return Case(SCENARIO, "no-remote", (*start, *steps))


def cases(words: Words) -> Iterator[Case]:
    # A hash may move only for names or contents that can be escaped, sorted or tidied in more than one way.
    names = [*dictionaries.AWKWARD, *chain(*dictionaries.LOOKALIKES)]
    unusual = [
        s.Write(f"odd/{name}", text)
        for name, text in zip(names, cycle(("", "a \r\n", *dictionaries.HEADERS)))
    ]
    yield _case([*(s.Plan(each, is_judged=False) for each in _REQUESTS), _EDIT, _PLAN, *unusual, _PLAN])
    for policy in (_ROOMY | {"enabled": False}, _ROOMY | {"core_paths": ["pkg/a.py"]}, {}):
        yield _case([_EDIT, _PLAN], policy)
    for pattern, paths in _PATTERNS.items():
        added = (path.replace("@", "kernel") for path in paths.split())
        steps = (step for path in added for step in (s.Write(path, "\n"), _PLAN, s.Delete(path)))
        yield _case(steps, _ROOMY | {"core_paths": [pattern.replace("@", "kernel")]})
    yield from (_case([*change, _PLAN]) for change in _CHANGES)
    release = s.Plan(s.Changes(release=True), is_judged=False)
    for policy in _POLICIES:
        more: list[s.Step] = [release, s.Delete("pkg/a.py"), _PLAN] if "full_suite_triggers" in policy else []
        yield _case([_EDIT, _PLAN, *more], _ROOMY | policy)
    # The default of `max_changed_files` is open, and is likely to be one of the build's own numbers.
    numbers = [word.value for word in words if isinstance(word.value, int) and word.value <= 1000]
    counts = sorted({10, 25, 50, 100, 200, 500, *numbers[:8]})
    yield _case(
        (step for n in counts for step in (s.Fill("many", n + 1, name="m{}.py"), _PLAN)), {"enabled": True}
    )
    yield from map(_of_names, _groups_of_names(words))
    for count in (2, 3):
        yield _case([s.Fill("many", count, name="m{}.py"), _PLAN], {"enabled": True, "max_changed_files": 2})


def _groups_of_names(words: Words) -> Iterator[tuple[str, ...]]:
    """Files that are conventional, or that either build names. Many share a case until one matters."""
    own = [word.value for word in words if isinstance(word.value, str) and is_name(word.value)]
    names = [*dictionaries.SETTINGS, *dictionaries.FILES, *(f"pkg/z{end}" for end in dictionaries.SUFFIXES)]
    folders = [word for word in (*own, *dictionaries.FOLDERS) if "." not in word[1:]]
    names += [
        *(word for word in own if "." in word or word[0].isupper()),
        *(f"pkg/z{w}" for w in own if w[0] in "._"),
    ]
    # A name that is a file in one place may be a folder in another, so the two never share a case.
    for paths in (names, [f"{folder}/z.py" for folder in folders]):
        usable = [path for path in dict.fromkeys(paths) if is_name(path)]
        yield from (tuple(usable[n : n + _NAMES_IN_A_CASE]) for n in range(0, len(usable), _NAMES_IN_A_CASE))


def _of_names(paths: Sequence[str]) -> Case:
    # A script's own launcher may read a manifest that lies in its folder.
    return _case([*(s.Write(path, "{}\n" if path.endswith(".json") else "\n") for path in paths), _PLAN])


def halves(case: Case) -> list[Case]:
    """Of a case with several names. A name that makes a build run everything hides the others."""
    files = [step.path for step in case.steps[len(_case(()).steps) : -1] if isinstance(step, s.Write)]
    is_of_names = len(files) > 1 and case == _of_names(files)
    return [_of_names(files[: len(files) // 2]), _of_names(files[len(files) // 2 :])] if is_of_names else []
