"""What a program printed for the probes, by place. Plans and outcomes are both learned from it."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from conformance.errors import Blocked
from conformance.transport.script.binding import search
from conformance.transport.script.places import entries_at, is_scalar, leaves, step


class Unlearned(Blocked):
    """`evidence` ends the message with what was printed."""

    def __init__(self, table: str, what: str, example: str, evidence: str) -> None:
        advice = f"Put it in [{table}] in conformance.toml, as JMESPath, such as: {example}"
        super().__init__(f"cannot tell {what}. {advice}. {evidence}")


def quoted(document: Any) -> str:
    return json.dumps(document, ensure_ascii=False)[:1000]


class Seen:
    def __init__(self, documents: Mapping[str, Any], path: Callable[[str, Any], str | None]) -> None:
        """`path` gives the file of a probe that a value stands for."""
        self.documents, self._path = documents, path
        self._values: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for name, document in documents.items():
            for place, value in leaves(document, partial(path, name)):
                self._values[place or "@"][name] += [] if value is None else [value]
        self.places = list(self._values)

    def at(self, expression: str | None, probe: str) -> Any:
        return search(expression, self.documents.get(probe))

    def finds_nothing(self, expression: str) -> bool:
        return all(self.at(expression, name) is None for name in self.documents)

    def values(self, place: str, *probes: str) -> list[Any]:
        """In these probes, or in all."""
        by_probe = self._values.get(place, {})
        return [value for name in probes or self.documents for value in by_probe.get(name, ())]

    def scalars(self) -> dict[str, dict[str, Any]]:
        """By place and probe, what a document has once, and not for each file."""
        return {
            place: {name: values[0] for name, values in self._values[place].items() if values}
            for place in self.places
            if is_scalar(place) and self.values(place)
        }

    def held(self, place: str) -> set[tuple[str, str]]:
        """Each probe with each of its files that the place holds."""
        found = ((name, self._path(name, v)) for name in self.documents for v in self.values(place, name))
        return {(name, path) for name, path in found if path}

    def fields(self, place: str, *probes: str) -> dict[str, list[tuple[str, Any]]]:
        """For a place that holds paths: by how a condition refers to a field, each path with its value."""
        fields: dict[str, list[tuple[str, Any]]] = defaultdict(list)
        has_entries = re.fullmatch(r"keys\([^\[*]*\)|[^\[*]*\[\]\.[^\[*.(]+", place)
        for name in (probes or self.documents) if has_entries else ():
            entries = self.at(entries_at(place)[0], name) or ()
            for path, entry in zip(self.at(place, name) or (), entries, strict=False):
                for key, value in entry.items() if isinstance(entry, dict) else [(None, entry)]:
                    fields["@" if key is None else step("@", key)].append((str(path), value))
        return fields
