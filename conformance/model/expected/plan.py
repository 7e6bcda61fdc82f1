"""The right plan for a request, or the reasons for which it must be refused."""

from dataclasses import dataclass
from typing import Any

from conformance.model.expected import changes
from conformance.model.expected.common import Doubt, describe, hash_of, surely_matches
from conformance.model.expected.policy import InvalidPolicy, effective_policy
from conformance.model.paths import POLICY_FILE, is_utf8
from conformance.model.revisions import Revision
from conformance.model.world import World

FIXED_INSTRUCTIONS: dict[str, Any] = {
    "schema_version": "1.0",
    "artifact_type": "verification_plan",
    "requires": {"structural_expansion": True, "test_mapping": True},
    "evidence_precedence": ["exact", "ownership", "structural", "predicted"],
    "fallback_conditions": [
        *("analysis_degraded", "analysis_stale", "analysis_unavailable"),
        *("stale_plan", "unmapped_change"),
    ],
}


@dataclass(frozen=True)
class Refused:
    reasons: frozenset[str]
    policy_keys: tuple[str, ...] = ()


@dataclass(frozen=True)
class Substance:
    """A right plan, short of its digests and hashes."""

    policy: dict[str, Any]
    base: Revision | None
    paths: list[str]
    reasons: list[str]


def right_plan(world: World, params: dict[str, Any]) -> dict[str, Any] | Refused:
    """`params` has the right shape; only `base`, `changed_files` and `release` are read."""
    entries = params.get("changed_files")
    key = ("plan", params.get("base"), params.get("release", False), None if entries is None else (*entries,))
    if key not in world.known:
        world.known[key] = _right_plan(world, params)
    plan: dict[str, Any] | Refused = world.known[key]
    return plan


def _right_plan(world: World, params: dict[str, Any]) -> dict[str, Any] | Refused:
    found = right_substance(world, params)
    if isinstance(found, Refused):
        return found
    base_tree = found.base.stored(world.object_format).tree_id.decode() if found.base else None
    return assemble(base_tree, [describe(world, path) for path in found.paths], found.policy, found.reasons)


def right_substance(world: World, params: dict[str, Any]) -> Substance | Refused:
    entries = params.get("changed_files")
    if not all(map(is_utf8, [*(entries or ()), params.get("base", "")])):
        raise Doubt("the request holds a lone surrogate")
    policy = effective_policy(world)
    base = changes.find_base(world, params.get("base"))
    listed = [changes.normalise(entry) for entry in entries or ()]
    if isinstance(policy, InvalidPolicy) or base is None or None in listed:
        applies = {
            "invalid_policy": isinstance(policy, InvalidPolicy),
            "unknown_base": base is None,
            "invalid_path": None in listed,
        }
        keys = policy.keys if isinstance(policy, InvalidPolicy) else ()
        return Refused(frozenset(reason for reason in applies if applies[reason]), keys)

    if not base.is_related:
        changed = None
    elif entries is None:
        changed = changes.found_changes(world, base.tree)
    else:
        changed = changes.listed_changes(world, set(filter(None, listed)))
    reasons = _reasons(world, policy, base, changed, release=params.get("release", False))
    return Substance(policy, None if changed is None else base.commit, sorted(changed or ()), reasons)


def _reasons(
    world: World, policy: dict[str, Any], base: changes.Base, changed: set[str] | None, *, release: bool
) -> list[str]:
    paths, triggers = sorted(changed or ()), policy["full_suite_triggers"]
    applies = {
        "changes_unknown": changed is None,
        "core_path": "core_path" in triggers and any(surely_matches(policy["core_paths"], p) for p in paths),
        "deletion": "deletion" in triggers and any(path not in world.disk for path in paths),
        "disabled": not policy["enabled"],
        "policy_changed": POLICY_FILE in paths or changes.policy_differs(world, base),
        "release": "release" in triggers and release,
        "too_many_files": len(paths) > policy["max_changed_files"],
    }
    return sorted(reason for reason in applies if applies[reason])


def strategy_for(reasons: list[Any], changed_files: list[Any]) -> str:
    return "full" if reasons else "impact_scoped" if changed_files else "none"


def impact_requests(paths: list[Any], limit: Any) -> list[dict[str, Any]]:
    return [{"path": path, "axes": ["causal", "semantic"], "limit": limit} for path in paths]


def assemble(
    base_tree: str | None, files: list[dict[str, Any]], policy: dict[str, Any], reasons: list[str]
) -> dict[str, Any]:
    strategy = strategy_for(reasons, files)
    facts = {"base_tree": base_tree, "changed_files": files}
    requested = [file["path"] for file in files] if strategy == "impact_scoped" else []
    plan = {
        **FIXED_INSTRUCTIONS,
        "strategy": strategy,
        "reasons": reasons,
        **facts,
        "change_fingerprint": None if "changes_unknown" in reasons else hash_of(facts),
        "policy": policy,
        "impact_requests": impact_requests(requested, policy["neighbour_limit"]),
    }
    return plan | {"plan_hash": hash_of(plan)}
