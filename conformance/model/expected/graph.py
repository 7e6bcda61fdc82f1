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
        dependencies = list(self.dependencies.values())

        owners = {edge["from"] for edge in dependencies if edge["type"] == "owns" and edge["to"] in changed}
        self.required = {
            test: "exact" if test in changed else "ownership" if test in owners else "structural"
            for test in tests.intersection(_walk(changed, dependencies, "to", "from"))
        }
        self.accounted = changed.intersection(_walk(tests, dependencies, "from", "to"))
        self.unmapped = changed - self.accounted

        limited = {limitation["path"] for limitation in analysis["limitations"]}
        self.uncertain = tests.intersection(_walk(changed | limited, self.links, "to", "from"))
        linked_from_tests = _walk(tests, self.links, "from", "to")
        self.limitations = {
            (entry["path"], entry["kind"])
            for entry in analysis["limitations"]
            if entry["path"] in linked_from_tests
        }
        self.neighbours = {(entry["path"], entry["neighbour"]) for entry in analysis["neighbours"]}

    def shortest_chain(self, test: str) -> list[Edge]:
        """From a required test to a changed file, for showing to a person."""
        onward = _walk(self._changed, self.dependencies.values(), "to", "from")
        chain: list[Edge] = []
        while edge := onward[chain[-1]["to"] if chain else test]:
            chain.append(edge)
        return chain


def _walk(starts: Iterable[str], edges: Iterable[Edge], near: str, far: str) -> dict[str, Edge | None]:
    """The starts and every file that they lead to, each with the edge by which it was first met."""
    leaving = defaultdict(list)
    for edge in edges:
        leaving[edge[near]].append(edge)
    met: dict[str, Edge | None] = dict.fromkeys(sorted(starts))
    queue = list(met)
    for path in queue:
        for edge in leaving[path]:
            if edge[far] not in met:
                met[edge[far]] = edge
                queue.append(edge[far])
    return met
