"""The strategies that a scenario in the registry can name."""

from conformance.generate.draw import Strategy
from conformance.generate.projects import everyday
from conformance.generate.projects import histories as project_histories
from conformance.generate.projects import strategies as projects
from conformance.generate.scenarios import arrays, repository, runtimes, scale, weights, words
from conformance.generate.scenarios.core_paths import core_path_forms

STRATEGIES: dict[str, Strategy] = {
    **weights.WIRE,
    **weights.CORE,
    **words.STRATEGIES,
    "breaking-changes": projects.one_kind,
    "mixed-changes": projects.mixed_kinds,
    "breaking-histories": project_histories.one_history,
    everyday.EVERYDAY: everyday.everyday,
    "core-runs": runtimes.runs,
    "core-path-forms": core_path_forms,
    "core-claims": runtimes.claims,
    "core-full-plans": runtimes.full_plans,
    "core-stale-plans": runtimes.stale_plans,
    "crowded-changes": runtimes.crowds,
    **dict.fromkeys(("some-pairs", "every-pair", "every-triple"), arrays.one_combination),
    "two-states": arrays.two_states,
    "greatest-sizes": arrays.greatest_size,
    "sizes-at-core": scale.size_at_core,
    repository.STRATEGY: repository.on_repository,
    "project-in-states": scale.project_in_states,
    "large-project": scale.large_project,
    "large-workspace": scale.large_workspace,
    "large-graph": scale.large_graph,
}
