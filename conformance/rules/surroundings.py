"""What differs between two calls that must get the same plan, in words and as the checks of that rule."""

from collections.abc import Mapping

from conformance.model.settings import REPOSITORY_VARIABLE
from conformance.rules.history import Call
from conformance.rules.rule import Verdict, check, show
from conformance.transport import Refusal

RULE = "plan.hash-deterministic"


def suspects(call: Call) -> list[str]:
    """The checks that would explain any wrong answer to this call, by its unusual surroundings."""
    world = call.world
    unusual = _of_variables({}, world.environment) | {"varies-by-git-settings": world.git_settings}
    return [f"{RULE}/{name}" for name in unusual if unusual[name]]


def _differing(one: Mapping[str, str], other: Mapping[str, str]) -> list[str]:
    return [
        f"{name}={other.get(name, '(unset)')}" for name in {*one, *other} if one.get(name) != other.get(name)
    ]


def _of_variables(one: Mapping[str, str], other: Mapping[str, str]) -> dict[str, object]:
    differing = _differing(one, other)
    of_git = [text for text in differing if REPOSITORY_VARIABLE.fullmatch(text.partition("=")[0])]
    rest = [text for text in differing if text not in of_git]
    return {
        "varies-by-git-variables": of_git and f"the variable {show(of_git, 6)}",
        "varies-by-environment": rest and f"the variable {show(rest, 6)}",
    }


def differences(first: Call, second: Call) -> dict[str, object]:
    one, other = first.world, second.world
    settings = _differing(one.git_settings, other.git_settings)
    stored = [
        (world.index, world.head, world.head_commit, world.linked, world.packed) for world in (one, other)
    ]
    found = _of_variables(one.environment, other.environment) | {
        "varies-by-git-settings": settings and f"git's setting {show(settings, 6)}",
        "varies-by-place": first.params["workspace_id"] != second.params["workspace_id"]
        and "the workspace's place on disk",
        "varies-by-git-state": stored[0] != stored[1]
        and "what is staged, the branch, or how git stores them",
        "varies-by-spelling": first.params.get("changed_files") != second.params.get("changed_files")
        and "the list's order or spelling",
    }
    return {name: words for name, words in found.items() if words}


def sameness(first: Call, second: Call, answers: tuple[object, object], *, is_same: bool) -> list[Verdict]:
    """Agreement proves each thing that differed harmless. A disagreement may come from any of them."""
    found = differences(first, second)
    names = [*found, "varies-by-itself"]
    if is_same:
        return [check(name) for name in names]
    what = "; ".join(map(str, found.values()))
    cause = f"What differs: {what}" if found else "Nothing differs but the time"
    fact = f"The same changes and policy gave another plan. {cause}."
    follows = [f"{RULE}/{name}" for name in names[1:]]
    if refusal := refusal_among(first, second):
        return [check(names[0], f"{fact} {refusal}", follows=follows)]
    return [check(names[0], fact, *answers, follows)]


def refusal_among(first: Call, second: Call) -> str:
    for which, call in (("second", second), ("first", first)):
        if isinstance(call.answer, Refusal):
            return f"The {which} request was refused as {call.answer.reason}: {call.answer.message}"
    return ""
