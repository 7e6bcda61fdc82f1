"""What a run has shown of each rule, and what it would take to show the rest."""

from msgspec.structs import replace

from conformance.contract import ROLE_OF_METHOD
from conformance.engine.causes import OWN_RULE
from conformance.engine.coverage import Coverage
from conformance.engine.run import Findings
from conformance.model.capabilities import Capabilities
from conformance.registry.model import Rule
from conformance.report.model import Clause
from conformance.rules.rule import checks_of
from conformance.rules.selection import SCOPED_RULES

_BINDING_KEYS = {
    "plan.instructions": "impact",
    "plan.hash-deterministic": "hashes",
    "plan.hash-sensitive": "hashes",
}
_CLAIM_KEYS = {
    "execute.really-runs": "tests",
    "execute.accounting": "accounted",
    "execute.true-reasons": "reason",
}
# A filter can leave an ecosystem a case or two, in which a right executor may well run everything. The cases
# of OWN_RULE always give it enough plain ones.
_FAIR_CHANCES = 4


def applies(rule: Rule, capabilities: Capabilities) -> bool:
    has_role = any(map(capabilities.has, rule.surface.process_roles)) or rule.id == "protocol.handshake"
    has_needs = all(map(capabilities.has, rule.requirement.needs))
    return has_role and has_needs and bool(checks_of(rule.id, capabilities))


def clauses_of(rule: Rule, findings: Findings) -> tuple[Clause, ...]:
    return tuple(
        Clause(name, each.clause, sum(findings.coverage.checks.get(name, {}).values()), each.is_essential)
        for short, each in checks_of(rule.id, findings.capabilities).items()
        if each.clause and (name := f"{rule.id}/{short}")
    )


def missing_proof(rule: Rule, findings: Findings) -> str | None:
    """None if the rule is proven, should nothing have broken it."""
    capabilities, coverage = findings.capabilities, findings.coverage
    if rule.id in SCOPED_RULES and (gap := _never_narrowed(rule, capabilities, coverage)):
        return gap
    key, transport = _BINDING_KEYS.get(rule.id), capabilities.transport
    if key and not (transport.speaks_wire or any(line.startswith(key) for line in transport.binding)):
        return (
            "Nothing of the kind was found in the script's output. "
            f'If it is there, add {key} = "<JMESPath>" to [script] in conformance.toml.'
        )
    key, lines = _CLAIM_KEYS.get(rule.id), transport.binding
    if key and capabilities.has("outcome") and not any(line.startswith(f"outcome.{key} ") for line in lines):
        return (
            f"The outcome was not found to show its claim `{key}`. "
            f'If it does, add {key} = "<JMESPath>" to [outcome] in conformance.toml.'
        )
    # The whole suite every time is the same anywhere.
    if rule.id == "execute.remote-neutral" and (gap := _unused_chances(coverage, "any mode", None)):
        return gap
    clauses = clauses_of(rule, findings)
    if essential := [each.text for each in clauses if each.is_essential and not each.cases]:
        return f"No case showed this: {' '.join(essential)} {rule.requirement.hint}".strip()
    if not any(each.cases for each in clauses):
        return rule.requirement.hint or "No case exercised it."
    return _unreached_surface(rule, findings)


def out_of_reach(rule: Rule, capabilities: Capabilities) -> str | None:
    """What the rule asks of this implementation, and the way in which it is attached cannot try."""
    way, tried = capabilities.transport, checks_of(rule.id, capabilities)
    remedies = {
        "Attach it with --command, --serve or --mcp, so that the suite starts its process.": replace(
            way, starts_process=True
        ),
        "`conformance init` finds out how the script is told of a release.": replace(
            way, passes=(*way.passes, *["release"] * capabilities.has("planner"))
        ),
    }
    for remedy, abler in remedies.items():
        checks = checks_of(rule.id, replace(capabilities, transport=abler))
        if clauses := [each.clause for name, each in checks.items() if each.clause and name not in tried]:
            return f"This could not be tried: {' '.join(clauses)} {remedy}"
    return None


def _never_narrowed(rule: Rule, capabilities: Capabilities, coverage: Coverage) -> str | None:
    """Running everything breaks no rule, so each pair of a mode and an ecosystem must leave a test out."""
    prefix = "breaking_" if rule.id == OWN_RULE and capabilities.transport.speaks_wire else ""
    fair = 1 if rule.id == OWN_RULE else _FAIR_CHANCES
    for mode in rule.requirement.needs or capabilities.modes:
        pairs = ((f"{mode} mode with {name}", f"{mode}/{name}", fair) for name in capabilities.ecosystems)
        for words, place, least in ((f"{mode} mode", mode, 1), *pairs):
            if gap := _unused_chances(coverage, words, place, prefix, least):
                return gap
    lacking = {state.partition("-")[0] for states in coverage.not_covered.values() for state in states}
    for name in capabilities.ecosystems if rule.id == OWN_RULE else ():
        if name in lacking and name not in coverage.tried:
            return f"No case of {name} could be played on this machine."
    return None


def _unused_chances(
    coverage: Coverage, words: str, place: str | None, prefix: str = "", least: int = 1
) -> str | None:
    chances = coverage.selection_total(f"{prefix}chances", place)
    if chances < least or coverage.selection_total(f"{prefix}narrowed", place):
        return None
    return (
        f"In {chances} chances in {words}, no run left a test file out and kept another. "
        "One that does, for a change to a file that is not a test, would prove it."
    )


def _unreached_surface(rule: Rule, findings: Findings) -> str | None:
    """A server that refuses all that Schemathesis draws would otherwise pass its part."""
    if not findings.capabilities.has("http") or rule.id not in ("protocol.handshake", "protocol.refusals"):
        return None
    declared = [method for method, role in ROLE_OF_METHOD.items() if findings.capabilities.has(role)]
    unreached = [
        method for method in declared if not findings.coverage.http_surface.get(method, {}).get("served")
    ]
    if not unreached:
        return None
    return (
        f"No request that Schemathesis drew got a 200 from {', '.join(unreached)}. "
        "One for each declared method, in the scenario http-surface, would prove it."
    )


def untried(findings: Findings, *, is_whole: bool) -> tuple[str, ...]:
    """What the implementation declares, and no case tried. A part of a run answers only for the unknown."""
    declared = findings.capabilities
    known = (("role", declared.roles), ("mode", declared.modes), ("ecosystem", declared.ecosystems))
    idle = (
        f"{kind} {name}" for kind, names in known for name in names if name not in findings.coverage.tried
    )
    return (*(idle if is_whole else ()), *declared.unknown)
