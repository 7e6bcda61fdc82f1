"""The rules about which files a plan lists. Each wrong path is put down to what the case did to it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from conformance.model.expected.changes import Tree, find_base, found_changes
from conformance.model.expected.common import Doubt, same
from conformance.model.revisions import nested_commit
from conformance.model.world import World
from conformance.rules.history import Call, History
from conformance.rules.plans import MISSING, Plan, facts_of, files_of, plans_of, same_requests
from conformance.rules.refusing import refusal_checks, refusal_verdicts, unexplained_refusal
from conformance.rules.rule import Check, Verdicts, check, faults_only, rule, show
from conformance.transport import Result

UNTRACKED_MISSING = "plan.exact-changes/untracked-file-missing"
PATH_CHECKS = {
    "edited-file-missing": Check("An edited file is listed."),
    "added-file-missing": Check("A file that was added to git is listed."),
    "untracked-file-missing": Check("An untracked file is listed."),
    "deleted-file-missing": Check("A deleted file is listed."),
    "unchanged-file-listed": Check("A file that has not changed is not listed."),
    "ignored-file-listed": Check("An untracked file that git ignores is not listed."),
}
_ENTRY_CHECKS = {
    "wrong-mode": Check("Each file has its mode."),
    "wrong-digest": Check("Each file has its digest."),
    "not-sorted": Check("The files are sorted by code point, once each."),
    "unknown-changes-listed": Check("Changes that cannot be listed exactly are called unknown."),
    "known-changes-not-listed": Check(),
    "plan-malformed": Check(),
}


def path_verdicts(world: World, base: Tree, due: Collection[str], listed: Collection[str]) -> Verdicts:
    """For a request without a list."""
    by_check = defaultdict(list)
    for path in due:
        by_check[_way_of_change(world, base, path)].append(path)
    for name, paths in by_check.items():
        missing = [path for path in paths if path not in listed]
        yield check(name, missing and f"The plan lacks {show(missing)}.", sorted(due), sorted(listed))
    extra = {path for path in listed if path not in due}
    ignored = {path for path in world.disk.keys() - world.index.keys() - base.keys() if world.ignores(path)}
    # A name that is misspelled is both missing and extra, and that is one fault.
    lacking = [f"plan.exact-changes/{name}" for name, paths in by_check.items() if {*paths} - {*listed}]
    for name, wrong, at_risk in (
        ("ignored-file-listed", extra & ignored, ignored),
        ("unchanged-file-listed", extra - ignored, base.keys() - {*due}),
    ):
        if wrong or at_risk:
            follows = [*lacking, *_if_untracked(world, wrong - ignored)]
            fault = wrong and f"The plan should not list {show(wrong)}."
            yield check(name, fault, sorted(due), sorted(listed), follows)


def _way_of_change(world: World, base: Tree, path: str) -> str:
    if path not in world.disk:
        return "deleted-file-missing"
    if path not in world.index:
        return "untracked-file-missing"
    if path not in base:
        return "added-file-missing"
    is_mode_alone = (now := world.as_git_reads(path)) and now.content == base[path].content
    return "mode-change-missing" if is_mode_alone else "edited-file-missing"


def _if_untracked(world: World, paths: Collection[str]) -> list[str]:
    are_untracked = paths and all(path in world.disk and path not in world.index for path in paths)
    return [UNTRACKED_MISSING] if are_untracked else []


def _base_of(call: Call) -> Tree:
    base = find_base(call.world, call.params.get("base"))
    return base.tree if base else {}


def _hides_untracked(call: Call) -> bool:
    """Whether the changes are unknown only because of something that git does not track."""
    world = call.world
    known = set(world.index)
    for top, number in sorted(world.nested.items()):
        known |= {f"{top}/{name}" for name in nested_commit(number).tree if top in known}
    nested = {top: number for top, number in world.nested.items() if top in known}
    tracked = {path: file for path, file in world.disk.items() if path in known}
    try:
        return found_changes(replace(world, disk=tracked, nested=nested), _base_of(call)) is not None
    except Doubt:
        return False


def file_verdicts(call: Call, right: Plan, given: Plan) -> Verdicts:
    wanted, found, is_listed = files_of(right), files_of(given), "changed_files" in call.params
    shown = facts_of(right), facts_of(given)
    if not isinstance(found, list) or not all(isinstance(f, dict) and type(f["path"]) is str for f in found):
        yield check("plan-malformed", "changed_files is not a list of files.", *shown)
        return
    if "changes_unknown" in right["reasons"]:
        is_wrong = found or (given.get("base_tree") is not None and not _says_unknown(given))
        fact = "The changes cannot be listed exactly, so there is no base_tree and changed_files is empty."
        follows = [UNTRACKED_MISSING] if is_wrong and not is_listed and _hides_untracked(call) else []
        yield check("unknown-changes-listed", is_wrong and fact, *shown, follows)
        return
    if _says_unknown(given) and not same(*shown):
        fact = "The changes can be listed, but the plan calls them unknown."
        yield check("known-changes-not-listed", fact, *shown)
        return
    due, listed = ({file["path"]: file for file in files} for files in (wanted, found))
    if not is_listed:
        yield from path_verdicts(call.world, _base_of(call), due, listed)
    elif due or listed:
        missing, extra = due.keys() - listed.keys(), listed.keys() - due.keys()
        yield check("listed-file-missing", missing and f"The plan lacks {show(missing)}.", [*due], [*listed])
        fault = extra and f"The plan should not list {show(extra)}."
        follows = ["plan.explicit-list/listed-file-missing"] if missing else []
        yield check("unlisted-file-added", fault, [*due], [*listed], follows)
    yield from _entry_verdicts(call, due, listed)
    if len(paths := [file["path"] for file in found]) > 1:
        fault_of_order = paths != sorted(listed) and "changed_files is not sorted by code point, once each."
        yield check("not-sorted", fault_of_order, sorted(listed), paths)


def _entry_verdicts(call: Call, due: dict[str, Any], listed: dict[str, Any]) -> Verdicts:
    both = [path for path in due if path in listed]
    for key in ("mode", "digest") if both else ():
        wrong = [path for path in both if due[path][key] != listed[path][key]]
        follows = [f"plan.exact-changes/wrong-{key}"] if "changed_files" in call.params else []
        follows += _if_untracked(call.world, [path for path in wrong if listed[path][key] is None])
        wanted, found = ({path: files[path][key] for path in wrong} for files in (due, listed))
        fault = wrong and f"The {key} of {show(wrong)} is wrong."
        yield check(f"wrong-{key}", fault, wanted, found, follows)


def _says_unknown(plan: Plan) -> bool:
    return isinstance(plan.get("reasons"), list) and "changes_unknown" in plan["reasons"]


def _no_plan(call: Call) -> Verdicts:
    if call.expected.plan and isinstance(call.answer, Result):
        yield check("plan-malformed", "The result is not an object.")
    is_misplaced = call.refused_as("invalid_path") and "changed_files" not in call.params
    yield from unexplained_refusal(
        call, "invalid_policy", "unknown_base", *["invalid_path"] * (not is_misplaced)
    )


@rule(
    "plan.exact-changes",
    "plan",
    checks={
        **PATH_CHECKS,
        "mode-change-missing": Check("A file whose mode alone has changed is listed."),
        **_ENTRY_CHECKS,
        "wrong-base-tree": Check("base_tree is the tree of HEAD, or of the merge base."),
        **refusal_checks("unknown_base"),
    },
)
def exact_changes(call: Call, history: History) -> Verdicts:
    if call.side == "exposed" or not isinstance(call.params, dict):
        return
    is_listed = "changed_files" in call.params
    yield from refusal_verdicts(call, history, "unknown_base")
    if not (plans := plans_of(call)):
        yield from () if is_listed else _no_plan(call)
        return
    right, given = plans
    verdicts = list(file_verdicts(call, right, given))
    wanted, found = ({"base_tree": plan.get("base_tree", MISSING)} for plan in plans)
    is_wrong = wanted != found and not any(v.fact for v in verdicts if "known-changes" in v.check)
    base = check("wrong-base-tree", is_wrong and "base_tree is wrong.", wanted, found)
    if is_listed:
        yield from faults_only([base])
        return
    yield base
    # Against another base, other files differ.
    cause = ("plan.exact-changes/wrong-base-tree",) if is_wrong else ()
    yield from (replace(verdict, follows=verdict.follows + cause) for verdict in verdicts)


@rule(
    "plan.explicit-list",
    "plan",
    checks={
        "listed-file-missing": Check("Each entry of the list is in the plan, in its normal form."),
        "unlisted-file-added": Check("Nothing but the list's entries is in the plan."),
        **_ENTRY_CHECKS,
        "differs-from-no-list": Check("Listing exactly git's changes gives the same plan as no list."),
        **refusal_checks("invalid_path"),
    },
)
def explicit_list(call: Call, history: History) -> Verdicts:
    if call.side == "exposed" or not isinstance(call.params, dict):
        return
    is_listed, plans = "changed_files" in call.params, plans_of(call)
    if is_listed:
        yield from refusal_verdicts(call, history, "invalid_path")
        yield from file_verdicts(call, *plans) if plans else _no_plan(call)
    if not plans or not same(*map(facts_of, plans)):
        return
    for other in same_requests(call, history, listed=not is_listed):
        is_alike = bool(other.params.get("release")) == bool(call.params.get("release"))
        if is_alike and other.result and same(facts_of(other.result), facts_of(plans[0])):
            fact = "Listing exactly git's changes gives another plan than no list."
            fault = not same(other.result, plans[1]) and fact
            follows = ["plan.hash-deterministic/varies-by-itself"]
            yield check("differs-from-no-list", fault, other.result, plans[1], follows)
