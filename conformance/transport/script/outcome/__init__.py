"""The table `[outcome]` of conformance.toml: how a runtime's outcome is read."""

import json
import re
from typing import Any

import msgspec

from conformance.transport.script.binding import (
    Words,
    checking,
    converted,
    each,
    require_expression,
    search,
    texts,
    toml,
    usual_meaning,
)
from conformance.transport.script.outcome import reservations
from conformance.transport.script.outcome.words import says_something, usual_status

Value = str | bool | int
CLAIMS = ("tests", "full", "accounted", "unmapped", "degraded", "reason")
_BY_WORD = re.compile(r"\[\?contains\(.*\)\]")
"""An entry with a word that is not listed neither accounts for its file nor leaves it out."""
_GRAVEST_FIRST = ("failed", "refused", "unknown", "passed", "idle")


class OutcomeBinding(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """None stands for what is still to be learned or, after that, for what the outcome does not show."""

    status: str | None = None
    """An expression that finds whether the tests passed, as a word, a boolean or an exit code."""
    passed: Value | tuple[Value, ...] | None = None
    """The value, or list of values, of the status that means a pass. `true`, `0` and the usual words need no
    entry."""
    failed: Value | tuple[Value, ...] | None = None
    """The value, or list of values, of the status that means a failure. The usual ones need no entry."""
    tests: Words | None = None
    """Finds the tests that ran, as paths, node ids, modules or a command line."""
    full: Words | None = None
    """Finds something true if the whole test suite ran."""
    accounted: Words | None = None
    """Finds the changed files that are accounted for."""
    unmapped: Words | None = None
    """Finds something true, or not empty, if a changed file maps to no test."""
    degraded: Words | None = None
    """Finds something true, or not empty, if the runtime calls its analysis degraded."""
    reason: Words | None = None
    """Finds the reason why the runtime fell back."""

    def lines(self) -> dict[str, str]:
        """As TOML, by key."""
        given = {key: value for key, value in msgspec.structs.asdict(self).items() if value is not None}
        return {key: f"outcome.{key} = {toml(value)}" for key, value in given.items()}

    def meaning_of(self, status: Any) -> str | None:
        """`passed`, `failed`, `refused`, `idle` (nothing to run) or `unknown`. None if there is no status."""
        if isinstance(status, list):  # One for each test or command.
            return min(filter(None, map(self.meaning_of, status)), key=_GRAVEST_FIRST.index, default=None)
        if status is None:
            return None
        for meaning, given in (("passed", self.passed), ("failed", self.failed)):
            # As JSON, since Python takes false for 0.
            if json.dumps(status) in map(json.dumps, given if isinstance(given, tuple) else [given]):
                return meaning
        if isinstance(status, bool | int):
            return "passed" if self.passed is None and json.dumps(status) in ("true", "0") else "failed"
        return usual_status(status) or "unknown"

    def read(self, document: Any) -> dict[str, Any]:
        """The claims, as far as the core looks at them. One that the outcome does not show is left out."""
        claims: dict[str, Any] = {}
        for key in ("full", "unmapped", "degraded", "reason"):
            if expressions := each(getattr(self, key)):
                claims[key] = any(says_something(search(one, document)) for one in expressions)
        if self.tests:
            lines = (line for text in texts(self.tests, document) for line in re.split("[\n\0]", text))
            claims["tests"] = [line.strip() for line in lines if line.strip()]
            claims["not_run"] = reservations.not_run(document)
            claims["called_passed"] = reservations.called_passed(document)
            claims |= {"full": True} if "full" in map(usual_meaning, claims["tests"]) else {}
        if self.accounted:
            listed, is_literal = texts(self.accounted, document), "account" in str(self.accounted).lower()
            is_sure = is_literal and claims.get("unmapped") is False and not claims.get("degraded")
            unfiltered = tuple(_BY_WORD.sub("[*]", expression) for expression in each(self.accounted))
            is_sure |= unfiltered != each(self.accounted)
            claims["accounted"] = [path for path in listed if reservations.stands(path, document, is_sure)]
            # A map from files to their tests need not hold a changed test, which is selected for itself.
            tests = () if is_literal else claims.get("tests", ())
            considered = {*texts(unfiltered, document), *tests, *reservations.set_aside(document)}
            claims["considered"] = sorted(considered)
        return claims


def parse(table: Any) -> OutcomeBinding:
    binding = converted(table, OutcomeBinding, "outcome")
    for key in ("status", *CLAIMS):
        for text in each(getattr(binding, key)):
            with checking("outcome", key):
                require_expression(text)
    return binding
