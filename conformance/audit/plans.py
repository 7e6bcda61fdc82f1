"""The policy that the copy is audited under, and the plans that follow from it."""

import json
import os
import re
import stat
from collections.abc import Iterable
from typing import Any

from conformance.audit.copy import Copy
from conformance.errors import UsageError
from conformance.model import effects
from conformance.model.expected.common import Doubt, digest
from conformance.model.expected.plan import assemble
from conformance.model.expected.policy import InvalidPolicy, effective_policy
from conformance.model.paths import POLICY_FILE, is_utf8, matches
from conformance.model.steps import Write
from conformance.model.world import World

Json = dict[str, Any]


def read_policy(copy: Copy) -> Json:
    file, world = copy.top / POLICY_FILE, World()
    if file.is_symlink() or file.parent.is_symlink() or file.parent.is_file() or file.is_dir():
        raise UsageError(f"{POLICY_FILE} must be a plain file in a plain folder")
    if file.exists():
        effects.apply(world, Write(POLICY_FILE, file.read_bytes().decode("utf-8", "surrogateescape")))
    try:
        policy = effective_policy(world)
    except Doubt as doubt:
        raise UsageError(f"{POLICY_FILE}: {doubt}") from doubt
    if isinstance(policy, InvalidPolicy):
        fault = f"{policy.keys[0]} is invalid" if policy.keys else "it is not a JSON object in UTF-8"
        raise UsageError(f"{POLICY_FILE}: {fault}")
    return policy


def commit_policy(copy: Copy, policy: Json, test_files: Iterable[str]) -> Json:
    """An enabled policy stands. Any other is turned on, and told of the test files that it lacks."""
    if not policy["enabled"]:
        unknown = (
            path for path in test_files if not matches(policy["test_patterns"], path) and is_utf8(path)
        )
        # `?` stands in for a character that a pattern cannot hold as itself.
        added = ("/" + re.sub(r"[\\\[\]*\x00-\x1f\x7f]| $", "?", path) for path in unknown)
        policy = policy | {"enabled": True, "test_patterns": sorted({*policy["test_patterns"], *added})}
        file = copy.top / POLICY_FILE
        document = json.loads(file.read_bytes()) if file.exists() else {}
        document.setdefault("verification", {})["test_scope"] = policy
        file.parent.mkdir(exist_ok=True)
        copy.write(POLICY_FILE, json.dumps(document, indent=2).encode())
    copy.commit(POLICY_FILE)
    return policy


def baseline_plan(tree: str, policy: Json) -> Json:
    triggers = sorted({*policy["full_suite_triggers"], "release"})
    return assemble(tree, [], policy | {"fallback": "full", "full_suite_triggers": triggers}, ["release"])


def plan_for(copy: Copy, tree: str, policy: Json, *paths: str) -> Json:
    """The plan of a copy in which only these files have changed."""
    files = [_entry(copy, path) for path in sorted(paths) if is_utf8(path)]
    if len(files) < len(paths):
        return assemble(None, [], policy, ["changes_unknown"])
    applies = {
        "core_path": any(matches(policy["core_paths"], path) for path in paths),
        "deletion": any(file["mode"] is None for file in files),
    }
    reasons = {why for why in policy["full_suite_triggers"] if applies.get(why)}
    reasons |= {"too_many_files"} if len(files) > policy["max_changed_files"] else set()
    return assemble(tree, files, policy, sorted(reasons))


def _entry(copy: Copy, path: str) -> Json:
    file = copy.top / path
    if file.parent.resolve() != file.parent or not (file.is_symlink() or file.is_file()):
        return {"path": path, "mode": None, "digest": None}
    if file.is_symlink():
        return {"path": path, "mode": "symlink", "digest": digest(os.readlink(os.fsencode(file)))}
    mode = "executable" if file.stat().st_mode & stat.S_IXUSR else "file"
    return {"path": path, "mode": mode, "digest": digest(file.read_bytes())}
