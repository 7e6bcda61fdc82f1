"""What a supplied analysis says about a set of changes: who is required, who is uncertain, what is mapped."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

Edge = dict[str, Any]


class Graph:
    def __init__(self, analysis: dict[str, Any], changed: frozenset[str], tests: frozenset[str]) -> None:
        self._changed = changed
        self.links = [edge for edge in analysis["edges"] if edge["type"] != "related"]
        self.dependencies = {edge["id"]: edge for edge in self.links if edge["basis"] != "name_heuristic"}
        dependencies = self.dependencies.values()
        self._inward, outward = _by("to", self.links), _by("from", self.links)

        owners = {edge["from"] for edge in dependencies if edge["type"] == "owns" and edge["to"] in changed}
        self.required = {
            test: "exact" if test in changed else "ownership" if test in owners else "structural"
            for test in tests.intersection(_walk(changed, self._inward, "from", guesses=False))
        }
        self.accounted = changed.intersection(_walk(tests, outward, "to", guesses=False))
        self.unmapped = changed - self.accounted

        limited = {limitation["path"] for limitation in analysis["limitations"]}
        self.uncertain = tests.intersection(_walk(changed | limited, self._inward, "from", guesses=True))
        linked_from_tests = _walk(tests, outward, "to", guesses=True)
        self.limitations = {
            (entry["path"], entry["kind"])
            for entry in analysis["limitations"]
            if entry["path"] in linked_from_tests
        }
        self.neighbours = {(entry["path"], entry["neighbour"]) for entry in analysis["neighbours"]}

    def shortest_chain(self, test: str) -> list[Edge]:
        """From a required test to a changed file, for showing to a person."""
        onward = _walk(self._changed, self._inward, "from", guesses=False)
        chain: list[Edge] = []
        while edge := onward[chain[-1]["to"] if chain else test]:
            chain.append(edge)
        return chain


def _by(end: str, edges: list[Edge]) -> dict[str, list[Edge]]:
    grouped = defaultdict(list)
    for edge in edges:
        grouped[edge[end]].append(edge)
    return grouped


def _walk(
    starts: Iterable[str], leaving: dict[str, list[Edge]], far: str, *, guesses: bool
) -> dict[str, Edge | None]:
    """The starts and every file that they lead to, each with the edge by which it was first met."""
    met: dict[str, Edge | None] = dict.fromkeys(sorted(starts))
    queue = list(met)
    for path in queue:
        for edge in leaving.get(path, ()):
            if edge[far] not in met and (guesses or edge["basis"] != "name_heuristic"):
                met[edge[far]] = edge
                queue.append(edge[far])
    return met
