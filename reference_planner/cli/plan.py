"""`prd-test-scope plan`"""

import argparse
import shlex
from collections.abc import Iterator

from reference_planner.changes import Changes, find_changes
from reference_planner.cli.arguments import add_change_arguments, resolve_changes
from reference_planner.cli.terminal import counted, say, say_json, some
from reference_planner.plan import Json, core_files, deleted_files, plan_for
from reference_planner.policy import POLICY_PATH, load_policy

_FILES_SHOWN = 10
_MEANINGS = {
    "none": "nothing changed",
    "impact_scoped": "only the tests that these changes affect need to run",
    "full": "everything must run",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print exactly the plan")
    add_change_arguments(parser)


def run(namespace: argparse.Namespace) -> int:
    root, request = resolve_changes(namespace)
    policy = load_policy(root)
    changes = find_changes(root, request["base"], request["changed_files"])
    plan = plan_for(changes, policy, request["release"])
    if namespace.json:
        say_json(plan)
    else:
        for line in _explanation(plan, changes):
            say(line)
        say(f"Next: {_next_step(plan, namespace)}")
    return 0


def _explanation(plan: Json, changes: Changes) -> Iterator[str]:
    yield f"Strategy: {plan['strategy']} ({_MEANINGS[plan['strategy']]})"
    for reason in plan["reasons"]:
        yield f"  {reason}: {_cause(reason, changes, plan['policy'])}"
    if changes.files:
        yield f"{counted(len(changes.files), 'changed file')}:"
    for file in changes.files[:_FILES_SHOWN]:
        yield f"  {file['path']}{'' if file['mode'] else ' (does not exist)'}"
    if len(changes.files) > _FILES_SHOWN:
        yield f"  and {len(changes.files) - _FILES_SHOWN:,} more"


def _cause(reason: str, changes: Changes, policy: Json) -> str:
    match reason:
        case "changes_unknown":
            return str(changes.unknown)
        case "core_path":
            return f"core_paths matches {some(core_files(changes.files, policy))}"
        case "deletion":
            return f"full_suite_triggers lists deletion; gone: {some(deleted_files(changes.files))}"
        case "disabled":
            return f"scoping is off until verification.test_scope.enabled is true in {POLICY_PATH}"
        case "policy_changed" if changes.policy_differs:
            return f"{POLICY_PATH} differs from the base, and only a committed policy narrows tests"
        case "policy_changed":
            return f"{POLICY_PATH} is among the changed files"
        case "release":
            return "--release was given, and full_suite_triggers lists release"
        case _:
            limit = policy["max_changed_files"]
            return f"{len(changes.files):,} files changed, and max_changed_files is {limit:,}"


def _next_step(plan: Json, namespace: argparse.Namespace) -> str:
    listed = namespace.files or namespace.files_from is not None
    if plan["strategy"] == "none":
        hint = (
            ""
            if listed or namespace.base
            else " To cover committed work, pass --base with the branch it left."
        )
        return f"there is nothing to test.{hint}"
    words = ["reference-executor", "verify"]
    words += [f"--base={namespace.base}"] if namespace.base else []
    words += ["--release"] if namespace.release else []
    verify = f"`{shlex.join(words)}`{' with the same files' if listed else ''}"
    if plan["strategy"] == "impact_scoped":
        return f"run {verify}, or give `plan --json` to your executor and its outcome to `accept`."
    fallback = plan["policy"]["fallback"]
    # A changed policy does not get to name the command that judges it.
    whole_suite = fallback == "full" or "policy_changed" in plan["reasons"]
    return f"run {'the whole test suite' if whole_suite else f'`{shlex.join(fallback)}`'}, or {verify}."
