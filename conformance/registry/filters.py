"""The profile, the rules and the kinds of dependency that a user names."""

from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase

from conformance.errors import UsageError
from conformance.registry.model import Registry
from conformance.registry.problems import unknown


def require_profile(registry: Registry, profile: str) -> None:
    if profile not in registry.profiles:
        raise UsageError(f"there is no profile {profile!r}; there are {', '.join(registry.profiles)}")


def selected_rules(
    registry: Registry, names: Collection[str], min_confidence: float | None
) -> frozenset[str]:
    """A name is a rule's id, or a pattern such as `plan.*`."""
    rules = registry.rules
    named = _matching("rule", names or ["*"], {rule: [rule] for rule in rules})
    selected = frozenset(
        rule for rule in named if rules[rule].requirement.confidence >= (min_confidence or 0)
    )
    if not selected:
        raise UsageError("--rule and --min-confidence leave no rule to judge")
    return selected


def selected_kinds(registry: Registry, names: Collection[str]) -> tuple[str, ...]:
    """A name is a kind's with or without its ecosystem, or a family's, or a pattern for these."""
    spellings = {
        state: [state, registry.states[state].parameters.get("kind", state), family]
        for state, family in registry.kinds.items()
    }
    return tuple(sorted(_matching("kind of dependency", names, spellings)))


def _matching(noun: str, patterns: Collection[str], spellings: Mapping[str, list[str]]) -> set[str]:
    """The keys with a spelling that matches a pattern. Each pattern must match one."""
    selected: set[str] = set()
    for pattern in patterns:
        found = {key for key, own in spellings.items() if any(fnmatchcase(each, pattern) for each in own)}
        if not found:
            raise UsageError(unknown(noun, pattern, {each for own in spellings.values() for each in own}))
        selected |= found
    return selected
