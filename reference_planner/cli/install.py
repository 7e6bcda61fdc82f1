"""`prd-test-scope install`"""

import argparse

from reference_planner.cli.arguments import find_root
from reference_planner.cli.delivery import instructions
from reference_planner.cli.delivery.hosts import HOSTS, hosts_in_use
from reference_planner.cli.delivery.install import Step, apply, steps_for
from reference_planner.cli.terminal import say
from reference_planner.policy import POLICY_PATH, load_policy

_DONE = {"create": "created", "update": "updated"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host",
        action="append",
        choices=HOSTS,
        help="a coding agent that gets the method; repeat it for several (default: those already in use)",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--dry-run", action="store_true", help="say what would change, and write nothing")
    mode.add_argument(
        "--check", action="store_true", help="write nothing; exit with 1 unless all is up to date"
    )
    parser.add_argument("--force", action="store_true", help="replace an edited script, skill or block")
    parser.add_argument(
        "--rewrite-instructions",
        action="store_true",
        help="reword instructions that always demand the full suite, so that they follow the plan",
    )


def run(namespace: argparse.Namespace) -> int:
    root = find_root()
    enabled = load_policy(root)["enabled"]
    hosts = namespace.host or hosts_in_use(root)
    demands = instructions.demands_in(root)
    steps = steps_for(
        root, hosts, force=namespace.force, rewrite=demands if namespace.rewrite_instructions else []
    )
    writing = not (namespace.dry_run or namespace.check)
    for step in steps:
        if writing:
            apply(root, step)
        say(_line_for(step, writing))
    if not hosts:
        say(f"No coding agent was found, so no skill is added. Name one with --host ({', '.join(HOSTS)}).")
    _report_demands(demands, namespace.rewrite_instructions, writing)
    if writing and not enabled:
        say(f'Next: set "enabled" to true in {POLICY_PATH}, run `prd-test-scope validate`, and commit.')
    failing = ("edited", "create", "update") if namespace.check else ("edited",)
    return 1 if any(step.action in failing for step in steps) else 0


def _line_for(step: Step, writing: bool) -> str:
    if step.action == "edited":
        return f"{'kept':<13}{step.path} (it was edited; --force replaces it)"
    if step.action == "skipped":
        return f"{'skipped':<13}{step.why_skipped}"
    if step.action == "unchanged":
        return f"{'unchanged':<13}{step.path}"
    return f"{_DONE[step.action] if writing else f'would {step.action}':<13}{step.path}"


def _report_demands(demands: list[instructions.Demand], rewrite: bool, writing: bool) -> None:
    if not demands:
        return
    if not rewrite:
        say("These instructions always demand the full suite. --rewrite-instructions rewords them:")
    else:
        say("Reworded:" if writing else "Would reword:")
    for demand in demands:
        say(f"  {demand.path}:{demand.number}: {(demand.reworded if rewrite else demand.line).strip()[:200]}")
