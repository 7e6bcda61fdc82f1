"""The structured contract: the registry and the schemas, in a layout that other tools already read."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from conformance import contract
from conformance.certificate import passport
from conformance.exports.schemas import bundled_openapi, inlined
from conformance.registry.model import Registry, Rule

TARGET = "test-scope"
# Any other rule is behavioral.
_CATEGORIES = {
    "type_check": ("protocol.handshake", "plan.instructions", "execute.outcome-shape"),
    "range_check": ("policy.validation",),
    "state_check": (
        *("protocol.workspace", "protocol.read-only", "plan.hash-deterministic", "plan.remote-neutral"),
        *("execute.fallback", "execute.remote-neutral", "accept.current-evidence"),
    ),
}
# The documents whose fields give constraints: the method, the schema, and the rule that judges it.
_DOCUMENTS = (
    ("handshake", "handshake", "protocol.handshake"),
    ("plan", "plan-params", "protocol.refusals"),
    ("plan", "policy", "policy.validation"),
    ("plan", "plan", "plan.instructions"),
    ("execute", "execute-params", "protocol.refusals"),
    ("execute", "outcome", "execute.outcome-shape"),
    ("accept", "accept-params", "protocol.refusals"),
    ("accept", "acceptance", "accept.current-evidence"),
)
_KEYWORDS = {
    "type": ("type", "anyOf"),
    "range": ("enum", "const", "pattern", "minimum", "maximum", "minLength", "minItems"),
}


def structured_contract(registry: Registry) -> dict[str, Any]:
    rules, endpoints = registry.rules.values(), _endpoints()
    constraints = _constraints(registry)
    content = {
        "format_version": 1,
        "target": TARGET,
        "version": contract.VERSION,
        "sdk": {},
        "docker": {},
        "api_endpoints": endpoints,
        "data_types": [
            {
                "name": file.removesuffix(".json"),
                "description": schema["description"],
                "schema": _schema(file),
            }
            for file, schema in contract.schemas().items()
            if "type" in schema
        ],
        "constraints": constraints,
        "assertions": [
            {
                "assertion_id": f"{rule.id}@{method}" if len(_methods(rule, registry)) > 1 else rule.id,
                "rule": rule.id,
                "endpoint": f"/v1/{method}",
                "description": f"{rule.surface.title}: {rule.requirement.id}",
                "category": next((c for c, ids in _CATEGORIES.items() if rule.id in ids), "behavioral"),
                "expected_behavior": rule.requirement.description,
                "confidence": rule.requirement.confidence,
                "traces": list(rule.requirement.traces),
            }
            for rule in rules
            for method in _methods(rule, registry)
        ],
        "behavioral_contracts": [
            {"contract_id": each.id, "description": each.title, "rules": list(each.proves)}
            for each in registry.scenarios.values()
        ],
        "state_invariants": [
            {"invariant_id": rule.id, "description": rule.requirement.description, "assertion": _proven(rule)}
            for rule in rules
            if rule.id in _CATEGORIES["state_check"]
        ],
    }
    # No run stands behind the contract itself, so a rule counts if a scenario is there to prove it.
    provable = len({rule for scenario in registry.scenarios.values() for rule in scenario.proves})
    return passport.stamped(
        content,
        endpoints=len(endpoints),
        constraints=sum(map(len, constraints.values())),
        coverage=provable / len(rules),
        is_verified=provable == len(rules),
    )


def _schema(file: str) -> Any:
    return inlined(contract.schemas()[file], file)


def _methods(rule: Rule, registry: Registry) -> list[str]:
    if rule.id == "protocol.handshake":
        return ["handshake"]
    return [registry.roles[role].method for role in rule.surface.process_roles]


def _endpoints() -> list[dict[str, Any]]:
    return [
        {
            "path": path,
            "method": verb.upper(),
            "category": contract.ROLE_OF_METHOD.get(operation["operationId"], "protocol"),
            "description": operation["summary"],
            "parameters": _parameters(_schema(f"{operation['operationId']}-params.json")),
        }
        for path, operations in bundled_openapi()["paths"].items()
        for verb, operation in operations.items()
    ]


def _parameters(schema: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {"name": name, "required": name in schema["required"]}
        | {key: field[key] for key in ("type", "description", "default") if key in field}
        for name, field in schema.get("properties", {}).items()
    ]


def _constraints(registry: Registry) -> dict[str, list[dict[str, Any]]]:
    found: dict[str, list[dict[str, Any]]] = {
        f"{kind}_constraints": [] for kind in ("type", "range", "state")
    }
    counters = Counter[tuple[str, str]]()
    for kind, method, rule, subject, description, assertion in _facts(registry):
        counters[kind, method] += 1
        found[f"{kind}_constraints"].append(
            {
                "constraint_id": f"{TARGET}_{kind}_{method}_{counters[kind, method]:03}",
                "endpoint": f"/v1/{method}",
                "description": description,
                "subject": subject,
                "assertion": assertion,
                "type": f"{kind}_constraint",
                "confidence": rule.requirement.confidence,
            }
        )
    return found


def _facts(registry: Registry) -> Iterator[tuple[str, str, Rule, str, str, str]]:
    """Each assertion is the text of a JSON Schema, which the document named as its subject satisfies."""
    rules = registry.rules
    for method, document, rule_id in _DOCUMENTS:
        for name, field in _schema(f"{document}.json")["properties"].items():
            for kind, keywords in _KEYWORDS.items():
                if part := {key: field[key] for key in keywords if key in field}:
                    description = (
                        f"The {kind} of {name} in {document}. {field.get('description', '')}".strip()
                    )
                    assertion = json.dumps({"properties": {name: part}})
                    yield kind, method, rules[rule_id], document, description, assertion
    for rule in map(rules.__getitem__, _CATEGORIES["state_check"]):
        for method in _methods(rule, registry):
            yield "state", method, rule, "report", rule.requirement.description, _proven(rule)


def _proven(rule: Rule) -> str:
    """No single message shows that such a rule holds, but a report does."""
    entry = {"properties": {"id": {"const": rule.id}, "status": {"const": "proven"}}}
    return json.dumps({"properties": {"rules": {"contains": entry}}})
