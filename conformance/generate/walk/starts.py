"""The committed project that a case begins with. Each of these actions enters the registry's state."""

import json
from typing import Any

from conformance.generate.values import contents, git, patterns, policies
from conformance.generate.values import dictionaries as d
from conformance.generate.values.basic import PLAIN_WORDS, sizes
from conformance.generate.walk.choices import new_path
from conformance.generate.walk.state import Group, Walk
from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE

ROOMY = {"enabled": True, "max_changed_files": 1000}


def project(w: Walk, policy: dict[str, Any] | str | None = None) -> None:
    """A policy as text is the whole file."""
    draw = w.draw
    # The empty tree has another id there, and no case of a covering array starts without a commit.
    if s.Reshape("unborn") in draw.context.setup and not draw.has("core") and draw.one_in("sha256", 4):
        w.do(s.Reshape("sha256"))
    for _ in range(draw.between(1, 3)):
        w.do(w.fill(new_path(draw)))
    w.do(w.edit("main.py"), w.edit(f"{draw.pick(d.FOLDERS[:12])}/module.py"))
    if not draw.has("core") and draw.chance(45):
        w.do(s.Write("run.sh", "#!/bin/sh\n", 0o755), s.Link("latest", draw.pick(["run.sh", "nowhere"])))
    if draw.has("core") or draw.chance(50):
        w.do(s.Write(".gitignore", "# made by tools\n*.log\n!keep.log\n/out/\n"))
    if draw.chance(20):
        w.do(s.Write(".gitattributes", draw(git.ATTRIBUTE_RULES)))
    if draw.chance(10):
        w.do(*(s.Write(name, "*\n") for name in d.OTHER_IGNORE_FILES))
    if isinstance(policy, dict):
        # The file is the whole plugin's, and not the planner's alone.
        w.policy, others = policy, {"project": "shop"} if draw.chance(30) else {}
        policy = json.dumps({**others, "verification": {"test_scope": policy}}, indent=draw.pick([None, 2]))
    if policy is not None:
        w.do(s.Write(POLICY_FILE, policy))
    # What the rules ignore is committed too, as it is in real repositories.
    w.do(*(s.Stage(path) for path in w.files() if w.world.ignores(path)))
    w.do(s.Commit(message=draw(git.MESSAGES) if draw.chance(30) else ""))
    draw.enter_state()


def _plain(w: Walk) -> None:
    limit = {"neighbour_limit": 2} if w.draw.chance(50) else {}
    project(w, ROOMY | limit if w.draw.has("core") else {"enabled": True} if w.draw.chance(93) else None)


def _any_policy(w: Walk) -> None:
    """The order of a set can show only where there are several reasons."""
    section = w.draw(policies.SECTIONS) if w.draw.chance(50) else {}
    has_reasons = w.draw.one_in("reasons", 4)
    section |= {"max_changed_files": 1, "full_suite_triggers": ["release"]} if has_reasons else {}
    project(w, section | {"enabled": not has_reasons})
    w.changes = s.Changes(release=has_reasons or None)


def _around_changes(w: Walk) -> None:
    """The policy is drawn around the changes, so that each reason is only just met or only just missed."""
    draw = w.draw
    for _ in range(draw.between(1, 4)):
        w.do(w.edit(path := new_path(draw).replace("\n", "n").replace("\r", "r")))
        w.subjects.append(path)
    w.do(*(s.Delete(path) for path in w.subjects if draw.chance(20)))
    count = draw.rotate("count", [50, 51, *[len(w.subjects)] * 38])
    chances: dict[str, tuple[int, Any]] = {
        "core_paths": (75, [draw(patterns.near(path)) for path in draw.some(w.subjects, 1, 2)]),
        "full_suite_triggers": (55, draw.some(policies.TRIGGERS, 0, 3)),
        "max_changed_files": (40 * (count < 50), max(1, count + draw.pick([-1, 0, 0, 1]))),
        "neighbour_limit": (30, draw(sizes(0, 1000))),
    }
    if draw.chance(8):
        w.do(s.Exclude(draw.pick([".prd_plugin/", "config.json"])))
    section = {key: value for key, (chance, value) in chances.items() if draw.chance(chance)}
    project(w, section | {"enabled": draw.chance(88)})
    for path in w.subjects:
        draw.do_one_of(*[w.edit(path)] * 4, s.Delete(path), s.Move(path, f"moved/{path}"))
    w.do(*(s.Write(f"many/{number}.py") for number in range(count - len(w.subjects))))


def _for_hashes(w: Walk) -> None:
    """The subjects are changed: code, and then files that a planner may tidy or leave out of its hash."""
    draw, word = w.draw, w.draw(PLAIN_WORDS)
    first = f"{word}/first.py"
    other = f"{word}/other" + draw.rotate("other", [".json", ".js", ".md", ".json", ".yml"])
    folder, suffix = draw.rotate("folder", d.COMMON_FOLDERS), draw.rotate("suffix", d.COMMON_SUFFIXES)
    w.subjects = [first, f"zz/caf\u00e9_{word}.py", other, f"{folder}/{word}.py", f"{word}/file{suffix}"]
    w.do(*map(w.edit, ("gone.py", "also-gone.py", *w.subjects * draw.chance(67))))
    if draw.has("core"):
        project(w, ROOMY | {"core_paths": [first] if draw.one_in("core", 6) else []})
    else:
        # An ignored policy is in neither the base tree nor the changes, so it can differ on its own.
        w.do(*[s.Exclude(".prd_plugin/")] * draw.in_order([1] * len(policies.EDGE_VALUES) + [0, 0]))
        project(w, {"enabled": draw.chance(70)})
        w.do(s.Delete("gone.py"))
    w.do(
        *(s.Write(path, draw(contents.sources(path))) for path in w.subjects), *[s.Stage()] * draw.chance(25)
    )
    w.do(*(s.Write(f"0/{number}.py") for number in range(draw.rotate("others", [0, 0, 0, 0, 12, 70]))))


def _for_evidence(w: Walk) -> None:
    own = {"test_patterns": w.pick([["checks/"], ["check_*.py", "*.test.js"]])} if w.draw.chance(25) else {}
    w.do(s.Write("tests/test_old.py", "old\n"))
    project(w, {"enabled": w.draw.chance(92)} | own)


START: Group = {
    # For a scenario with one case for each thing that it tries, where a state of git might hide that thing.
    "unmixed": lambda w: w.draw.values.clear(),
    "project": _plain,
    "any-policy": _any_policy,
    "around-changes": _around_changes,
    "for-hashes": _for_hashes,
    "for-evidence": _for_evidence,
}
