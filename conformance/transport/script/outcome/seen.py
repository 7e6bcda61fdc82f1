"""A runtime's outcomes for the probes, by place."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from conformance.errors import Blocked
from conformance.model.naming import path_named
from conformance.transport.script.binding import search
from conformance.transport.script.outcome.words import says_something, spelled
from conformance.transport.script.places import entries_at, is_scalar, leaves, step

_ENVELOPE = re.compile(
    r"^(keys\()?((job|task|run|result|report|outcome|output|data|response|body|payload)\.)+"
)
_TOLD = re.compile(r"policy|config\w*|settings|options|request|arguments|params")
_ENTRY_KEYS = re.compile(r"(test )?(path|file|file ?name|name|id|node ?id|test|target|module)s?")
_UNFINISHED = re.compile(r"\b(queued|pending|running|accepted|started|submitted|progress|ticket|job)\b")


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


class Unlearned(Blocked):
    def __init__(self, what: str, example: str, probe: Probe) -> None:
        text = json.dumps(probe.output, ensure_ascii=False)
        advice = f"Put it in [outcome] in conformance.toml, as JMESPath, such as: {example}."
        if not probe.ran and _UNFINISHED.search(spelled(text)):
            advice += " If the call only starts a job, give it `poll` and `until` instead."
        change = "a change that breaks a test" if probe.broken else "a harmless change"
        super().__init__(f"cannot tell {what}. {advice} For {change}, the outcome was {text[:1000]}")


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


def literal(text: str) -> str:
    return (
        f"'{text}'" if re.fullmatch(r"[\w .-]+", text) else "`" + json.dumps(text).replace("`", "\\`") + "`"
    )


class Seen:
    def __init__(self, probes: Mapping[str, Probe]) -> None:
        self.probes = probes
        self._values: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for name, probe in probes.items():
            for place, value in leaves(probe.output, probe.path):
                self._values[place or "@"][name] += [] if value is None else [value]
        self.places = sorted(filter(self._is_own, self._values), key=lambda place: place.count("."))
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

    def at(self, expression: str, probe: str) -> Any:
        return search(expression, self.probes[probe].output) if probe in self.probes else None

    def values(self, place: str, *probes: str) -> list[Any]:
        """In these probes, or in all."""
        return [
            value for name in probes or self.probes for value in self._values.get(place, {}).get(name, ())
        ]

    def held(self, place: str) -> set[tuple[str, str]]:
        """Each probe with each of its changed files and tests that the place holds."""
        found = (
            (name, probe.path(v)) for name, probe in self.probes.items() for v in self.values(place, name)
        )
        return {(name, path) for name, path in found if path}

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

    def fields(self, place: str, *probes: str) -> dict[str, list[tuple[str, Any]]]:
        """For a place that holds paths: by how a condition refers to a field, each path with its value."""
        fields: dict[str, list[tuple[str, Any]]] = defaultdict(list)
        has_entries = re.fullmatch(r"keys\([^\[*]*\)|[^\[*]*\[\]\.[^\[*.(]+", place)
        for name in (probes or self.probes) if has_entries else ():
            entries = self.at(entries_at(place)[0], name) or ()
            for path, entry in zip(self.at(place, name) or (), entries, strict=False):
                for key, value in entry.items() if isinstance(entry, dict) else [(None, entry)]:
                    fields["@" if key is None else step("@", key)].append((str(path), value))
        return fields


def showing(place: str, value: str | bool) -> str:
    """An expression that holds where the place has the value."""
    text = literal(value) if isinstance(value, str) else f"`{json.dumps(value)}`"
    if place.endswith("[]"):
        return f"contains({place}, {text})"
    return place if value is True else f"{place} == {text}"
