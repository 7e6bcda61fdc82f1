"""A plan's or an acceptance's `reasons`, which must be every one that applies and no other."""

from collections.abc import Collection, Sequence
from typing import Any

from conformance.rules.rule import Check, Verdicts, check, named


def reason_checks(reasons: Sequence[str], essential: Collection[str] = ()) -> dict[str, Check]:
    checks = {"reasons-malformed": Check()}
    for reason in reasons:
        for suffix, clause in (("missing", "where it applies"), ("unfounded", "only where it applies")):
            name = named(reason, suffix)
            checks[name] = Check(f"{reason} is given {clause}.", name in essential)
    return checks


def reason_verdicts(known: Sequence[str], wanted: dict[str, Any], found: dict[str, Any]) -> Verdicts:
    due, given = wanted["reasons"], found["reasons"] if isinstance(found["reasons"], list) else []
    for reason in known:
        if reason in due:
            fault = reason not in given and f"reasons lacks {reason}."
            yield check(named(reason, "missing"), fault, wanted, found)
        else:
            fault = reason in given and f"reasons holds {reason}, which does not apply."
            yield check(named(reason, "unfounded"), fault, wanted, found)
    if found["reasons"] != sorted(reason for reason in known if reason in given):
        fact = "reasons is not a sorted list of the contract's reasons."
        yield check("reasons-malformed", fact, wanted, found)
