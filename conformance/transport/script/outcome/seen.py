"""A runtime's outcomes for the probes, beside what really happened in each."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from conformance.model.naming import path_named
from conformance.transport.script.binding import search
from conformance.transport.script.outcome.words import says_something, spelled
from conformance.transport.script.places import is_scalar, leaves, literal
from conformance.transport.script.seen import Seen, Unlearned, quoted

_ENVELOPE = re.compile(
    r"^(keys\()?((job|task|run|result|report|outcome|output|data|response|body|payload)\.)+"
)
_TOLD = re.compile(r"policy|config\w*|settings|options|request|arguments|params")
_ENTRY_KEYS = re.compile(r"(test )?(path|file|file ?name|name|id|node ?id|test|target|module)s?")
_UNFINISHED = re.compile(r"\b(queued|pending|running|waiting|working|accepted|started|submitted|progress)\b")


@dataclass(frozen=True)
class Probe:
    """One outcome, with what the case did and the witnesses saw."""

    output: Any
    plan: Any
    is_error: bool
    """By the exit code, the HTTP status or MCP's `isError`."""
    changed: frozenset[str]
    tests: frozenset[str]
    ran: frozenset[str]
    broken: frozenset[str]

    def path(self, text: Any) -> str | None:
        return path_named(text, self.changed | self.tests)


class Signal(NamedTuple):
    """A word or a boolean that an outcome has in some probes, and never for a plain change."""

    place: str
    value: str | bool
    test: str
    """An expression that holds where the outcome has it."""
    probes: frozenset[str]

    @property
    def said(self) -> str:
        return f"{words(self.place)} {spelled(self.value) if isinstance(self.value, str) else ''}".strip()


def is_unfinished(document: Any) -> bool:
    """Whether it looks like the state of a job that is under way."""
    said = (
        value for place, value in leaves(document, lambda _: False) if is_scalar(place) and is_word(value)
    )
    return any(_UNFINISHED.search(spelled(word)) for word in said)


def unlearned(what: str, example: str, probe: Probe) -> Unlearned:
    is_job = not probe.ran and (is_unfinished(probe.output) or re.search("ticket|job", quoted(probe.output)))
    advice = "If the call only starts a job, give it `poll` and `until` instead. " if is_job else ""
    change = "a change that breaks a test" if probe.broken else "a harmless change"
    return Unlearned(
        "outcome", what, example, f"{advice}For {change}, the outcome was {quoted(probe.output)}"
    )


def words(place: str) -> str:
    """Its keys, without those that only wrap the outcome."""
    return spelled(re.sub(r"^keys\(", "", _ENVELOPE.sub("", place)))


def last_key(place: str) -> str:
    """The last that says what the place is about: in `selected[].path`, that is `selected`."""
    keys = [key for key in map(spelled, place.removeprefix("keys(").split(".")) if key] or [""]
    is_in_entry = len(keys) > 1 and not is_scalar(place.rpartition(".")[0])
    return keys[-2] if is_in_entry and _ENTRY_KEYS.fullmatch(keys[-1]) else keys[-1]


def is_word(value: Any) -> bool:
    """One out of a fixed few, as opposed to a sentence, a path or an id."""
    return isinstance(value, str) and bool(re.fullmatch(r"[A-Za-z_-]+( [A-Za-z]+)?", value))


class Outcomes(Seen):
    def __init__(self, probes: Mapping[str, Probe]) -> None:
        super().__init__({name: p.output for name, p in probes.items()}, lambda name, v: probes[name].path(v))
        self.probes = probes
        self.places = sorted(filter(self._is_own, self.places), key=lambda place: place.count("."))
        narrowed = [
            name for name in ("edit", "several") if name in probes and probes[name].ran != probes[name].tests
        ]
        self.plain = narrowed or ["edit"]
        """The probes that give a runtime no cause to fail or to fall back."""
        self.plain_runs = {(name, test) for name in self.plain for test in probes[name].ran}

    def _is_own(self, place: str) -> bool:
        """An outcome may repeat the plan, whose words are not the runtime's claims."""
        keys, probes = place.split("."), self.probes.values()
        starts = [0, *(position + 1 for position, key in enumerate(keys[:-1]) if "plan" in key.lower())]
        for inner in (".".join(keys[start:]) for start in starts if "(" not in place):
            pairs = [(search(place, probe.output), search(inner, probe.plan)) for probe in probes]
            if all(own == told for own, told in pairs) and any(own is not None for own, _ in pairs):
                return False
        # What is null or empty in one outcome may have places of its own in another.
        inside = (f"{place}.", f"{place}[", f"keys({place})")
        is_holder = not self.values(place) and any(other.startswith(inside) for other in self._values)
        return not (is_holder or any(_TOLD.fullmatch(spelled(key)) for key in keys[:-1]))

    def sources(self, place: str) -> set[tuple[str, str]]:
        return {(name, path) for name, path in self.held(place) if path not in self.probes[name].tests}

    def says(self, expression: str, *probes: str) -> bool:
        return any(says_something(self.at(expression, name)) for name in probes)

    def is_calm(self, expression: str) -> bool:
        return not self.says(expression, *self.plain)

    def is_raised(self, expression: str, *probes: str) -> bool:
        return self.is_calm(expression) and self.says(expression, *probes)

    @cached_property
    def signals(self) -> list[Signal]:
        """Those that an outcome has once, or in one list of words."""
        found = []
        for place in (place for place in self.places if is_scalar(place.removesuffix("[]"))):
            usual = self.values(place, *self.plain)
            for value in dict.fromkeys(self.values(place)):
                if value not in usual and (is_word(value) or isinstance(value, bool)):
                    probes = frozenset(name for name in self.probes if value in self.values(place, name))
                    found.append(Signal(place, value, showing(place, value), probes))
        return found


def showing(place: str, value: str | bool) -> str:
    """An expression that holds where the place has the value."""
    if place.endswith("[]"):
        return f"contains({place}, {literal(value)})"
    return place if value is True else f"{place} == {literal(value)}"
