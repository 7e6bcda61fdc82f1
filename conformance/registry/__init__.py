"""What runs, declared as JSON: surfaces, states, scenarios, profiles, roles and metrics."""

import hashlib
import json
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from conformance.errors import UsageError
from conformance.files import parse, read_as, read_json
from conformance.registry.kinds import derived_entries
from conformance.registry.model import Metrics, Profile, Registry, Role, Scenario, State, Surface
from conformance.registry.validation import Place, validate

FOLDER = Path(__file__).parent
_SHAPES: dict[str, type[Any]] = {
    "surfaces": Surface,
    "states": State,
    "scenarios": Scenario,
    "profiles": Profile,
    "process-roles": Role,
}
_OPEN_KINDS = ("profiles", "scenarios", "states")


def load(extra: Path | None = None) -> Registry:
    """The bundled registry, with a team's own profiles, scenarios and states from `extra`, validated."""
    if extra:
        _require_additions(extra)
    places: dict[tuple[str, str], Place] = {}
    entries: dict[str, dict[str, Any]] = {kind: {} for kind in _SHAPES}
    states, profiles = derived_entries()
    for kind, derived in (("states", states), ("profiles", profiles)):
        entries[kind] = {entry.id: entry for entry in derived}
        places |= dict.fromkeys(((kind, name) for name in entries[kind]), Place(FOLDER / "kinds.py"))
    for kind, shape in _SHAPES.items():
        paths = _files(FOLDER / kind) + (_files(extra / kind) if extra else [])
        for place, entry in (each for path in paths for each in _entries(path, shape)):
            # Replacing an entry would let a weakened `release` earn a certificate.
            if taken := places.get((kind, entry.id)):
                raise place.error("id", f"{entry.id} is already the id of an entry in {taken.path}")
            entries[kind][entry.id], places[kind, entry.id] = entry, place
    metrics = {metric.id: metric for metric in read_as(FOLDER / "metrics/known.json", Metrics).metrics}
    content = json.dumps(msgspec.to_builtins([*entries.values(), metrics]), sort_keys=True)
    registry = Registry(
        surfaces=entries["surfaces"],
        states=entries["states"],
        scenarios=entries["scenarios"],
        profiles=entries["profiles"],
        roles=entries["process-roles"],
        metrics=metrics,
        hash="sha256:" + hashlib.sha256(content.encode()).hexdigest(),
    )
    _spell_out(registry)
    validate(registry, places)
    return registry


def _spell_out(registry: Registry) -> None:
    """Writes what `provedBy` and a blocking `*` stand for into the scenarios and profiles."""
    rules = registry.rules
    for name, scenario in registry.scenarios.items():
        more = (rule.id for rule in rules.values() if name in rule.requirement.proved_by)
        registry.scenarios[name] = replace(scenario, proves=(*scenario.proves, *more))
    for name, profile in registry.profiles.items():
        if (gated := profile.gate.coverage).blocking == ("*",):
            gated = replace(gated, blocking=tuple(rule for rule in rules if rule not in gated.warning))
            registry.profiles[name] = replace(profile, gate=replace(profile.gate, coverage=gated))


def _entries(path: Path, shape: Any) -> list[tuple[Place, Any]]:
    """A file holds a list of entries, or one that it is named for."""
    if isinstance(document := read_json(path), list):
        return [(Place(path, f"$[{n}]"), each) for n, each in enumerate(parse(document, list[shape], path))]
    if (entry := parse(document, shape, path)).id != path.stem:
        raise Place(path).error("id", f"the file of {entry.id} must be named {entry.id}.json")
    return [(Place(path), entry)]


def _files(folder: Path) -> list[Path]:
    """Without hidden ones, which editors and macOS leave beside the real ones."""
    return sorted((path for path in folder.rglob("*.json") if not path.name.startswith(".")), key=str)


def _require_additions(extra: Path) -> None:
    """An entry in the wrong folder would otherwise be ignored, and its owner believe it in force."""
    places = ", ".join(f"{kind}/" for kind in _OPEN_KINDS)
    for kind in (*_SHAPES, "metrics"):
        if kind not in _OPEN_KINDS and (found := _files(extra / kind)):
            raise UsageError(f"{found[0]}: {kind} belong to the contract; --registry adds only {places}")
    if not any(_files(extra / kind) for kind in _OPEN_KINDS):
        raise UsageError(f"{extra}: there is no JSON file in any of its folders {places}")
