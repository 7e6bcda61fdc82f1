"""`prd-test-scope validate`"""

import argparse

from reference_planner.cli.arguments import find_root
from reference_planner.cli.delivery.advice import warnings_for
from reference_planner.cli.terminal import say, say_json
from reference_planner.policy import POLICY_PATH, load_policy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the effective policy and the warnings")


def run(namespace: argparse.Namespace) -> int:
    root = find_root()
    policy = load_policy(root)
    warnings = warnings_for(root, policy)
    if namespace.json:
        say_json({"policy": policy, "warnings": warnings})
        return 0
    if (root / POLICY_PATH).is_file():
        say(f"{POLICY_PATH} is valid. Scoping is {'on' if policy['enabled'] else 'off'}.")
    else:
        say(f"There is no {POLICY_PATH}, so scoping is off. `prd-test-scope install` adds it.")
    for warning in warnings:
        say(f"warning: {warning}")
    return 0
