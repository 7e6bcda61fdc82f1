"""The `parameters` that each strategy reads. A scenario gives them, and its state adds to them."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from conformance.ecosystems.language import languages
from conformance.generate.projects.histories import histories_of
from conformance.registry.problems import unknown

_Events = Annotated[int, Meta(ge=0, le=1000)]
_TYPES: dict[str, Any] = {
    "ecosystem": str,
    "events": tuple[_Events, _Events],
    "kind": str,
    "own": bool,
    "scoped": bool,
    "size": Annotated[int, Meta(ge=2, le=20_000)],
}
_OPTIONAL = {
    "histories": ("events",),
    "large-graph": ("size",),
    "large-workspace": ("size",),
    "selection": ("own",),
    "test-runs": ("scoped",),
}
_REQUIRED = {
    "breaking-changes": ("ecosystem", "kind"),
    "breaking-histories": ("ecosystem", "kind"),
    "everyday": ("ecosystem", "own"),
    "mixed-changes": ("ecosystem",),
}


def parameter_problem(name: str, value: Any, strategy: str | None = None) -> str | None:
    """A state's parameters are checked without a strategy, since it may be paired with any."""
    known = _TYPES if strategy is None else _OPTIONAL.get(strategy, ()) + _REQUIRED.get(strategy, ())
    if name not in known:
        return unknown("parameter" if strategy is None else f"{strategy} parameter", name, known)
    try:
        msgspec.convert(value, _TYPES[name])
    except msgspec.ValidationError as error:
        return str(error).partition(" - at ")[0]
    if name == "ecosystem" and value not in languages():
        return unknown("ecosystem", value, languages())
    return "the least must come before the most" if name == "events" and value[0] > value[1] else None


def pairing_problem(strategy: str, parameters: dict[str, Any]) -> str | None:
    """For the parameters of a scenario and a state together, each of which is sound by itself."""
    required = _REQUIRED.get(strategy, ())
    if missing := [name for name in required if name not in parameters]:
        return f"the strategy {strategy} needs the parameter {missing[0]}, which neither of them gives"
    if "kind" not in required:
        return None
    language = languages()[parameters["ecosystem"]]
    kinds = histories_of(language) if strategy == "breaking-histories" else language.kinds
    return None if parameters["kind"] in kinds else unknown(f"{strategy} kind", parameters["kind"], kinds)
