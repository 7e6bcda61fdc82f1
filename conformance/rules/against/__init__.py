"""Differences: where a build answers a case otherwise than the previous build did.

These are no rules of the contract. They judge what it leaves open, by what the last release settled. A
difference is a finding like any other, so it is shrunk, saved and accepted in the same way. Its check is
named for its likeliest cause, and it follows from each of the others.
"""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from conformance.rules import Finding
from conformance.rules.against.causes import causes_of_outcome, causes_of_plan, changed_paths, slug
from conformance.rules.against.documents import Place, differing_places, document_of, leaves, without
from conformance.rules.history import Call, History, ShownPlan
from conformance.rules.rule import Verdict, show
from conformance.transport import Death, Refusal


class Kind(NamedTuple):
    description: str
    fails: bool = True


KINDS = {
    "against.lost-trigger": Kind("A build narrows only where the previous one did."),
    "against.lost-file": Kind("A plan names every file that the previous build's plan named."),
    "against.lost-test": Kind("An executor selects every test that the previous build selected."),
    "against.lost-answer": Kind("A build answers wherever the previous one did."),
    "against.moved-hash": Kind("The same input gives the same hash, unless the plan states a new version."),
    "against.more-cautious": Kind("The build is more cautious than the previous one.", fails=False),
    "against.other-format": Kind("The build decides as the previous one did, and answers otherwise.", False),
}
_BREADTH = {"none": 0, "impact_scoped": 1, "full": 2}
_VERSION = re.compile(r"version|schema|^(format|v|rev(ision)?)$", re.I)
_OF_THE_PROGRAM = re.compile("tool|planner|script|generator|producer|app|build|plugin|git|python|node", re.I)


class Difference(NamedTuple):
    kind: str
    causes: list[str]
    fact: str


def is_difference(name: str) -> bool:
    return name.partition("/")[0] in KINDS


def is_harmless(name: str) -> bool:
    """Such a difference is listed, and fails nothing."""
    return is_difference(name) and not KINDS[name.partition("/")[0]].fails


def pairs(old: History, new: History) -> Iterator[tuple[Call, Call]]:
    """The last call of each step in both histories, which in a contrast is one with the remotes."""
    earlier, later = (
        {
            (call.step, call.method): call
            for call in each.calls
            if call.side != "neutral" and is_compared(call)
        }
        for each in (old, new)
    )
    return ((earlier[key], later[key]) for key in later if key in earlier)


def is_compared(call: Call) -> bool:
    """The contract leaves no choice about a request that must be refused."""
    is_request = call.method in ("plan", "execute", "accept") and not call.is_overlapped
    return is_request and not call.expected.must_refuse


def noise_between(one: History, other: History) -> set[Place]:
    """The fields that differ between two plays by one build, although it decided the same."""
    alike = ((a, b) for a, b in pairs(one, other) if a.result and b.result and _decision(a) == _decision(b))
    return {place for a, b in alike for place in differing_places(document_of(a), document_of(b), a.world)}


def differences(old: History, new: History, noise: Collection[Place]) -> dict[str, Finding]:
    """By name, each with the call that has the fewest other causes."""
    found: dict[str, Finding] = {}
    for before, now in pairs(old, new):
        was, is_ = (without(document_of(call), noise, call.world) for call in (before, now))
        if was == is_ and _decision(before) == _decision(now):
            continue
        for kind, causes, fact in _compare(before, now, was, is_):
            name, *follows = (f"against.{kind}/{cause}" for cause in dict.fromkeys(causes))
            if name not in found or len(follows) < len(found[name].verdict.follows):
                verdict = Verdict(causes[0], fact, was, is_, tuple(follows))
                found[name] = Finding(f"against.{kind}", now, verdict)
    return found


def _decision(call: Call) -> object:
    plan, status = call.shown_plan, call.shown_outcome and call.shown_outcome.status
    return (plan.strategy, {*(plan.paths or ())}) if plan else (call.selection, call.exit_code, status)


def _compare(before: Call, now: Call, was: Any, is_: Any) -> Iterator[Difference]:
    if isinstance(before.answer, Death) or before.refused_as("traceback"):
        return  # To mend a crash is not to narrow.
    if isinstance(now.answer, Death):
        # Where a call is judged, a rule has said so already.
        fact = f"The previous build answered, but {now.answer.cause}"
        yield from () if now.is_judged else [Difference("lost-answer", causes_of_plan(now), fact)]
        return
    decided = list(_of_plans(before, now) if now.method == "plan" else _of_other_answers(before, now))
    yield from decided
    if decided or not (before.result and now.result):
        return
    places = differing_places(was, is_, now.world)
    if before.shown_plan and (moved := _moved_hashes(before.shown_plan, was, is_)):
        others = [place for place in places if not {*moved} & {*_texts_at(was, place)}]
        # One more reason to run everything is more caution, and it rightly moves the hash.
        has_two_reasons = before.shown_plan.strategy == "full" and others and _has_two_causes(now)
        if has_two_reasons:
            return
        if _stated_versions(was) == _stated_versions(is_):
            for name in moved.values():
                fact = f"For the same changes and policy, {name} moved, and the plan states no new version."
                yield Difference("moved-hash", [slug(name)], fact)
            places = others
    for place in places:
        field = ".".join(place[:2]) or "answer"
        yield Difference("other-format", [slug(field)], f"The decision is the same, and {field} differs.")


def _has_two_causes(call: Call) -> bool:
    """Apart from an edit of code, which every plan needs."""
    edits = {slug(path) for path in changed_paths(call) if path.endswith((".py", ".js", ".ts", ".go"))}
    return len({*causes_of_plan(call)} - edits) > 1 or (call.is_judged and bool(edits))


def _of_plans(before: Call, now: Call) -> Iterator[Difference]:
    old, new = before.shown_plan, now.shown_plan
    # A refusal stops a release as surely as a full run does.
    was, is_ = (_BREADTH.get(str(plan.strategy), 2) if plan else 3 for plan in (old, new))
    lost = _named(old) - _named(new) if was < 2 and is_ < 2 else set()
    if lost:
        paths = {path for _, path in lost}
        what = "name" if any(part == "paths" for part, _ in lost) else "ask for the impact of"
        yield Difference("lost-file", causes_of_plan(now, paths), f"The plan does not {what} {show(paths)}.")
    elif was != is_:
        subject = f"With {show(changed)} changed" if (changed := changed_paths(now)) else "With no change"
        fact = f"{subject}, the previous build {_did(before)}, and this one {_did(now)}."
        if is_ > was or is_ < 2:
            yield Difference("more-cautious" if is_ > was else "lost-trigger", causes_of_plan(now), fact)
        else:
            yield Difference("other-format", ["refusal"], fact)
    elif was < 2 and (paths := {path for _, path in _named(new) - _named(old)}):
        yield Difference("more-cautious", causes_of_plan(now, paths), f"The plan now names {show(paths)}.")


def _named(plan: ShownPlan | None) -> set[tuple[str, str]]:
    return {(part, path) for part in ("paths", "requests") for path in getattr(plan, part, None) or ()}


def _did(call: Call) -> str:
    if isinstance(call.answer, Refusal):
        return "refused"
    if call.shown_plan:
        return f"planned {call.shown_plan.strategy}"
    if call.method == "accept":
        return "accepted" if (call.result or {}).get("accepted") else "did not accept"
    if call.selection:
        return "chose every test" if call.selection.strategy == "full" else "chose some tests"
    return "failed"


def _of_other_answers(before: Call, now: Call) -> Iterator[Difference]:
    fact = f"The previous build {_did(before)}, and this one {_did(now)}."
    if now.method == "accept":
        if _did(before) != _did(now) and "accepted" in (_did(before), _did(now)):
            yield Difference(
                "lost-trigger" if _did(now) == "accepted" else "more-cautious", ["evidence"], fact
            )
    elif before.selection and now.selection and (truth := now.expected.execution):
        was, is_ = (
            truth.tests if c.strategy == "full" else c.tests for c in (before.selection, now.selection)
        )
        changed = f"With {show(truth.changed)} changed"
        if lost := was - is_:
            fact = f"{changed}, the previous build chose {show(lost)}, and this one does not."
            yield Difference("lost-test", causes_of_outcome(before, lost), fact)
        elif added := is_ - was:
            fact = f"{changed}, this build also chooses {show(added)}."
            yield Difference("more-cautious", causes_of_outcome(now, added), fact)
    elif before.selection or now.selection:
        yield Difference("more-cautious" if before.selection else "lost-test", ["verdict"], fact)


def _moved_hashes(old: ShownPlan, was: Any, is_: Any) -> dict[Any, str]:
    """By value, the names of the old plan's hashes that the new one has nowhere. A renamed key moves none."""
    steady, present = ({str(value) for _, value in leaves(document)} for document in (was, is_))
    return {str(value): name for name, value in old.hashes.items() if str(value) in steady - present}


def _texts_at(document: Any, place: Place) -> list[str]:
    return [str(value) for where, value in leaves(document) if where == place]


def _stated_versions(document: Any) -> set[str]:
    """Those of the plan's form. The program's own version moves with every release, and excuses nothing."""
    return {
        str(value)
        for place, value in leaves(document)
        if place and _VERSION.search(place[-1]) and not _OF_THE_PROGRAM.search(".".join(place))
    }
