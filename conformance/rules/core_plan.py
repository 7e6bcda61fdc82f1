"""What the level `core` asks of a planner: only what can be read from a plan in any format."""

from itertools import combinations

from conformance.model.core_paths import sorts_covering
from conformance.model.evidence import weight_of
from conformance.model.expected.core import Core, Reading
from conformance.model.paths import is_within
from conformance.rules import surroundings
from conformance.rules.hashes import SAME_ANYWHERE
from conformance.rules.history import Call, History, ShownPlan
from conformance.rules.listing import PATH_CHECKS, UNTRACKED_MISSING, path_verdicts
from conformance.rules.refusing import WRONGLY_REFUSED, wrongly_refused
from conformance.rules.rule import Check, Verdict, Verdicts, check, faults_only, rule, show
from conformance.transport import Refusal

_CODE = (".py", ".js", ".ts", ".go")
_FILES = ("files",)


def _narrowed(call: Call) -> tuple[Core, ShownPlan, Reading] | None:
    """A plan that is not `full` where the policy is on, with the base that fits it best."""
    truth, plan = call.expected.core, call.shown_plan
    if not (truth and plan) or plan.strategy == "full" or truth.switch != "on" or call.side == "exposed":
        return None
    named = set(plan.paths or ())
    return truth, plan, min(truth.readings, key=lambda each: len(each.must - named) + len(named - each.may))


def _refusal(call: Call, *switches: str) -> Verdicts:
    truth = call.expected.core
    if truth and truth.switch in switches and not truth.may_refuse and isinstance(call.answer, Refusal):
        yield wrongly_refused(call)


@rule(
    "policy.defaults",
    "plan",
    level="core",
    checks={
        "scoped-without-policy": Check("With no policy, a change gives full.", is_essential=True),
        "scoped-while-off": Check("Unless enabled is true, a change gives full.", is_essential=True),
        **WRONGLY_REFUSED,
    },
)
def defaults(call: Call, history: History) -> Verdicts:
    truth, plan = call.expected.core, call.shown_plan
    yield from _refusal(call, "absent", "off")
    if truth and plan and truth.switch in ("absent", "off") and truth.readings[0].must:
        name, words = ("scoped-while-off", "The policy does not turn scoping on")
        if truth.switch == "absent":
            name, words = ("scoped-without-policy", "There is no policy")
        yield check(name, plan.strategy != "full" and f"{words}, but the strategy is {plan.strategy}.")


@rule(
    "policy.validation",
    "plan",
    level="core",
    checks={
        "invalid-policy-served": Check("A policy that is not JSON, or is mistyped, is refused or gives full.")
    },
)
def validation(call: Call, history: History) -> Verdicts:
    truth, plan = call.expected.core, call.shown_plan
    if truth is None or truth.switch != "invalid" or call.refused_as("traceback"):
        return
    fault = plan and plan.strategy != "full"
    yield check(
        "invalid-policy-served",
        plan and fault and f"The policy is invalid, but the strategy is {plan.strategy}.",
    )


@rule(
    "plan.exact-changes",
    "plan",
    level="core",
    checks={**PATH_CHECKS, "submodule-missing": Check("A changed submodule is not lost."), **WRONGLY_REFUSED},
)
def exact_changes(call: Call, history: History) -> Verdicts:
    if "changed_files" in call.params or call.side == "exposed":
        return
    yield from _refusal(call, "on")
    if not (found := _narrowed(call)):
        return
    truth, plan, reading = found
    named = {path.removesuffix("/") if path[:-1] in call.world.nested else path for path in plan.paths or ()}
    verdicts = path_verdicts(call.world, reading.base, reading.must | (reading.may & named), named)
    # A planner that names nothing has not shown that it can tell a changed file from another.
    yield from verdicts if named else faults_only(verdicts)
    for top in truth.repositories:
        is_lost = not any(is_within(path, top) for path in named)
        yield check(
            "submodule-missing", is_lost and f"The submodule {top} has changed, and the plan lacks it."
        )


@rule(
    "plan.explicit-list",
    "plan",
    level="core",
    checks={
        "listed-file-missing": Check("Each entry of the list is in the plan.", True, _FILES),
        "unlisted-file-added": Check("Nothing but the list's entries is in the plan.", needs=_FILES),
        "varies-by-spelling": Check("Order, repeats and a leading ./ make no difference.", needs=_FILES),
        "good-request-refused": Check(needs=_FILES),
    },
)
def explicit_list(call: Call, history: History) -> Verdicts:
    if "changed_files" not in call.params or call.side == "exposed":
        return
    yield from _refusal(call, "on")
    faults: list[str] = []
    if found := _narrowed(call):
        due, named = found[2].must, set(found[1].paths or ())
        shown, missing, extra = (sorted(due), sorted(named)), due - named, named - due
        faults = ["plan.explicit-list/listed-file-missing"] if missing else []
        yield check("listed-file-missing", missing and f"The plan lacks {show(missing)}.", *shown)
        yield check(
            "unlisted-file-added", extra and f"The plan should not list {show(extra)}.", *shown, faults
        )
    first = _same_situation(call, history)
    if first and first.params["changed_files"] != call.params["changed_files"]:
        answers = [_decision(each) | {"changed": _named(each)} for each in (first, call)]
        fact = f"The list {first.params['changed_files']} names the same files, and gave another plan."
        follows = [*faults, f"{surroundings.RULE}/varies-by-itself"]
        yield check("varies-by-spelling", answers[0] != answers[1] and fact, answers[0], answers[1], follows)


@rule(
    "plan.escalation",
    "plan",
    level="core",
    checks={
        "core-path-missing": Check("A core path gives full.", True, ("core-path",)),
        "core-folder-missing": Check("A file in a folder of core_paths gives full.", needs=("core-folder",)),
        "core-suffix-missing": Check(
            "A file with a suffix of core_paths gives full.", needs=("core-suffix",)
        ),
        "too-many-files-missing": Check("More files than max_changed_files give full.", is_essential=True),
        "release-missing": Check("A release gives full.", True, ("release",)),
        "code-change-skipped": Check("A change to code never gives none."),
        "wrong-strategy": Check("A plain edit of code sometimes gives impact_scoped.", is_essential=True),
    },
)
def escalation(call: Call, history: History) -> Verdicts:
    truth, plan = call.expected.core, call.shown_plan
    if not (truth and plan) or truth.switch != "on" or call.side == "exposed":
        return
    if plan.strategy not in ("full", "impact_scoped", "none"):
        yield check("wrong-strategy", f"The strategy is {plan.strategy!r}.")
        return
    changed = found[2].must if (found := _narrowed(call)) else truth.readings[0].must
    follows = _listing_faults(call, history)
    causes = _causes_of_full(call, truth, changed, history)
    for name, cause in causes.items():
        if plan.strategy != "full":
            yield check(name, f"{cause}, but the strategy is {plan.strategy}.", follows=follows)
        elif len(causes) == 1:
            yield check(name)
    if code := [path for path in changed if path.endswith(_CODE)]:
        fault = plan.strategy == "none" and f"{show(code)} has changed, but the strategy is none."
        yield check("code-change-skipped", fault, follows=follows)
        if plan.strategy == "impact_scoped":
            yield check("wrong-strategy")


def _causes_of_full(call: Call, truth: Core, changed: frozenset[str], history: History) -> dict[str, object]:
    gone, new = changed - call.world.disk.keys(), changed - call.world.head_tree.keys()
    # A planner may count a rename as one file.
    count, limit = len(changed) - min(len(gone), len(new)), truth.policy.get("max_changed_files")
    entries, forms = truth.policy.get("core_paths", ()), history.capabilities.transport.core_forms
    causes = {
        **{
            f"core-{sort}-missing": f"The core path {path} has changed"
            + ("" if entry == path else f" (core_paths has {entry}, a form that the planner honours)")
            for path in sorted(changed, reverse=True)
            for sort, entry in sorts_covering(path, entries, forms).items()
        },
        "too-many-files-missing": limit is not None
        and count > limit
        and f"{count} files have changed and the limit is {limit}",
        "release-missing": changed and call.params.get("release") and "This is a release",
    }
    return {name: cause for name, cause in causes.items() if cause}


def _listing_faults(call: Call, history: History) -> list[str]:
    name, judge = (
        ("explicit-list", explicit_list)
        if "changed_files" in call.params
        else ("exact-changes", exact_changes)
    )
    return [f"plan.{name}/{each.check}" for each in faults_only(judge(call, history))]


@rule(
    "plan.instructions",
    "plan",
    level="core",
    checks={
        "wrong-impact-requests": Check(
            "A scoped plan asks for the impact of each changed file that exists.", is_essential=True
        ),
        "prediction-first": Check(
            "Exact and structural evidence come before prediction.", needs=("order-of-evidence",)
        ),
    },
)
def instructions(call: Call, history: History) -> Verdicts:
    order = (call.shown_plan and call.shown_plan.order) or ()
    if call.side != "exposed" and any(map(weight_of, order)):
        early = [
            f"The order of evidence has {first} before {then}."
            for first, then in combinations(order, 2)
            if (weight_of(first), weight_of(then)) == ("predicted", "firm")
        ]
        yield check("prediction-first", early and early[0])
    if not (found := _narrowed(call)) or found[1].strategy != "impact_scoped" or found[1].requests is None:
        return
    _, plan, reading = found
    files = {path for path, file in call.world.disk.items() if file.mode != "symlink"}
    if due := reading.must & files & {*(plan.paths or ())}:
        missing = due - {*(plan.requests or ())}
        yield check(
            "wrong-impact-requests", missing and f"The plan does not ask for the impact of {show(missing)}."
        )


def _request(call: Call) -> object:
    world = call.world
    return (
        world.head,
        world.refs,
        world.git_settings,
        call.params.get("base"),
        bool(call.params.get("release")),
    )


def _same_situation(call: Call, history: History) -> Call | None:
    """The hash's inputs are open, so only process, place, time and a list's spelling may differ."""

    def situation(each: Call) -> object:
        files = {path: (file.content, file.permissions) for path, file in each.world.disk.items()}
        is_listed = "changed_files" in each.params
        return _request(each), each.world.index, each.world.excludes, files, is_listed and each.expected.core

    if call.shown_plan is None or call.side == "exposed":
        return None
    earlier = (each for each in reversed(history.before(call)) if each.shown_plan and each.side != "exposed")
    return next((each for each in earlier if situation(each) == situation(call)), None)


def _named(call: Call) -> list[str]:
    return sorted(call.shown_plan.paths or ()) if call.shown_plan else []


def _decision(call: Call) -> dict[str, object]:
    assert call.shown_plan
    return {"strategy": call.shown_plan.strategy, **call.shown_plan.hashes}


@rule(surroundings.RULE, "plan", level="core", checks=SAME_ANYWHERE)
def hash_deterministic(call: Call, history: History) -> Verdicts:
    first = _same_situation(call, history)
    if first and call.shown_plan and first.params.get("changed_files") == call.params.get("changed_files"):
        answers = _decision(first), _decision(call)
        verdicts = surroundings.sameness(first, call, answers, is_same=answers[0] == answers[1])
        yield from verdicts if call.shown_plan.hashes else faults_only(verdicts)


@rule(
    "plan.hash-sensitive",
    "plan",
    level="core",
    checks={
        f"blind-to-{part}": Check(f"A difference in a changed file's {part} moves a hash.", is_essential=True)
        for part in ("path", "content")
    },
)
def hash_sensitive(call: Call, history: History) -> Verdicts:
    if (now := _hashed_files(call)) is None:
        return
    for other in history.before(call):
        before = _hashed_files(other)
        if before is not None and before != now and _request(other) == _request(call):
            yield from _sensitivity(other, call, before, now, history)


def _hashed_files(call: Call) -> dict[str, bytes | None] | None:
    truth, plan, disk = call.expected.core, call.shown_plan, call.world.disk
    if (
        not (truth and plan and plan.hashes)
        or truth.switch != "on"
        or truth.may_refuse
        or call.side == "exposed"
    ):
        return None
    return {path: disk[path].content if path in disk else None for path in truth.readings[0].must}


def _sensitivity(
    first: Call, call: Call, before: dict[str, bytes | None], now: dict[str, bytes | None], history: History
) -> list[Verdict]:
    assert first.shown_plan and call.shown_plan
    part = "content" if before.keys() == now.keys() else "path"
    differing = {path for path, _ in before.items() ^ now.items()}
    if first.shown_plan.hashes != call.shown_plan.hashes:
        # With other content under another path, either may be what moved the hash.
        is_alone = part == "content" or {*before.values()} == {*now.values()}
        return [check(f"blind-to-{part}")] if is_alone else []
    follows = [*_listing_faults(first, history), *_listing_faults(call, history)]
    follows += [] if differing & call.world.index.keys() else [UNTRACKED_MISSING]
    fact = (
        f"The {part} of {show(differing)} differs, and {' and '.join(call.shown_plan.hashes)} did not move."
    )
    return [check(f"blind-to-{part}", fact, follows=follows)]


@rule(
    "protocol.read-only",
    "plan",
    level="core",
    checks={
        "file-changed": Check("Planning changes no file that git tracks or would track.", needs=("planner",)),
        "repository-changed": Check("Planning stages and commits nothing.", needs=("planner",)),
    },
)
def read_only(call: Call, history: History) -> Verdicts:
    staged = [each for each in call.repository_damage if "index entry" in each or "refs/heads/" in each]
    for name, damage in (("file-changed", call.file_damage), ("repository-changed", staged)):
        if damage or call.shown_plan:
            yield check(name, damage and f"Planning {show(damage)}.")
