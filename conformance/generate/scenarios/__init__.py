"""The strategies that a scenario in the registry can name."""

from conformance.generate.draw import Strategy
from conformance.generate.projects import everyday
from conformance.generate.projects import histories as project_histories
from conformance.generate.projects import strategies as projects
from conformance.generate.scenarios import (
    consumer,
    differences,
    executor,
    hashes,
    histories,
    lists,
    over_http,
    patterns,
    planner,
    policies,
    refusals,
    runs,
    scale,
    tampering,
)

STRATEGIES: dict[str, Strategy] = {
    "handshake": refusals.handshake,
    "bad-requests": refusals.bad_requests,
    over_http.SURFACE: over_http.surface,
    "overlap": over_http.overlap,
    "valid-policies": policies.valid_policies,
    "invalid-policies": policies.invalid_policies,
    "local-changes": planner.local_changes,
    "bases": planner.bases,
    "escalation": planner.escalation,
    "core-patterns": patterns.core_patterns,
    "executor-patterns": patterns.patterns_for_executors,
    "consumer-patterns": patterns.patterns_for_consumers,
    "listed-changes": lists.listed_changes,
    "same-plan": hashes.same_plan,
    "different-plans": hashes.different_plans,
    "selection": executor.selection,
    "accounting": executor.accounting,
    "stale-plans": executor.stale_plans,
    "unscoped-plans": executor.unscoped_plans,
    "tampered-plans": tampering.tampered_plans,
    "test-runs": runs.real_runs,
    "fallback-commands": runs.fallback_commands,
    "breaking-changes": projects.one_kind,
    "mixed-changes": projects.mixed_kinds,
    "breaking-histories": project_histories.one_history,
    everyday.EVERYDAY: everyday.everyday,
    "evidence": consumer.evidence,
    "listed-evidence": consumer.listed_evidence,
    "histories": histories.long_history,
    "one-difference": differences.one_difference,
    "replacement": histories.replacement,
    "large-workspace": scale.large_workspace,
    "large-graph": scale.large_graph,
}
