"""What a rule is: a pure function that reads one call of a history, and judges each check in play.

A check is one way in which the rule can break. Its name is stable, since users excuse checks by name. A rule
says nothing of a check unless a wrong answer was possible, so a check that holds is proof of its clause.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from conformance.model.capabilities import Capabilities, Level
from conformance.rules.history import Call, History

NO_ANSWER = ("crash", "hang")
"""Checks of every rule, which no known failure excuses."""


@dataclass(frozen=True)
class Check:
    clause: str = ""
    """What holds if the check does. A check without one can only break, and proves nothing."""
    is_essential: bool = False
    """The rule is unproven until a case reaches it. Not for a clause that one may rightly avoid."""
    needs: tuple[str, ...] = ()
    is_core: bool = False
    """A check of a `wire` rule that the level `core` makes as well."""


@dataclass(frozen=True)
class Verdict:
    check: str
    fact: str | None = None
    """What is wrong. None if the check holds."""
    expected: Any = None
    actual: Any = None
    follows: tuple[str, ...] = ()
    """The ids of checks whose fault, if the implementation has it, would explain this one too."""


Verdicts = Iterator[Verdict]
Function = Callable[[Call, History], Verdicts]


@dataclass(frozen=True)
class Reader:
    rule: str
    methods: tuple[str, ...]
    """Those whose calls it reads. If there are none, it reads all calls."""
    function: Function
    checks: Mapping[str, Check]


READERS: dict[Level, list[Reader]] = {"wire": [], "core": []}


def rule(
    rule_id: str, *methods: str, checks: Mapping[str, Check], level: Level = "wire"
) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        READERS[level].append(Reader(rule_id, methods, function, checks))
        if level == "wire" and (shared := {name: each for name, each in checks.items() if each.is_core}):
            READERS["core"].append(Reader(rule_id, methods, function, shared))
        return function

    return register


def checks_of(rule_id: str, capabilities: Capabilities | None = None) -> dict[str, Check]:
    """Those that apply to this implementation at its level or, without one, all."""
    levels = [capabilities.level] if capabilities else list(reversed(READERS))
    return {
        name: each
        for level in levels
        for reader in READERS[level]
        if reader.rule == rule_id
        for name, each in reader.checks.items()
        if capabilities is None or all(map(capabilities.has, each.needs))
    }


def check(
    name: str, fault: object = None, expected: Any = None, actual: Any = None, follows: Iterable[str] = ()
) -> Verdict:
    """`fault` says what is wrong, or is anything false: `missing and f"It lacks {missing}."`"""
    return Verdict(name, str(fault), expected, actual, tuple(follows)) if fault else Verdict(name)


def faults_only(verdicts: Iterable[Verdict]) -> Verdicts:
    return (verdict for verdict in verdicts if verdict.fact)


def named(reason: str, suffix: str) -> str:
    return f"{reason.replace('_', '-')}-{suffix}"


def show(paths: Iterable[Any], most: int = 3) -> str:
    names = sorted(map(str, paths))
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
