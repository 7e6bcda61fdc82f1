"""`prd-test-scope accept`"""

import argparse
from pathlib import Path

from reference_planner import accept, values
from reference_planner.changes import find_changes
from reference_planner.cli.arguments import add_change_arguments, read_input, resolve_changes
from reference_planner.cli.terminal import counted, say, say_json, some
from reference_planner.plan import Json, make_plan
from reference_planner.refusal import Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "outcome", metavar="OUTCOME.json", help="an executor's outcome (- for standard input)"
    )
    parser.add_argument("--json", action="store_true", help="print exactly the verdict")
    add_change_arguments(parser)


def run(namespace: argparse.Namespace) -> int:
    if namespace.outcome == namespace.files_from == "-":
        raise Refusal("invalid_request", "standard input cannot hold both the outcome and the list of files")
    root, request = resolve_changes(namespace)
    try:
        outcome = values.parse_json(read_input(namespace.outcome))
    except ValueError as error:
        raise Refusal("invalid_request", f"{namespace.outcome} is not valid JSON: {error}") from None
    verdict = accept.accept(root, outcome, **request)
    if namespace.json:
        say_json(verdict)
    elif verdict["accepted"]:
        say(f"Accepted: {_evidence(outcome)}.")
    else:
        say("Not accepted:")
        plan = make_plan(root, **request)
        for reason in verdict["reasons"]:
            say(f"  {reason}: {_cause(reason, root, request, outcome, plan)}")
        if _is_a_change(Path(namespace.outcome), root, plan):
            say(f"{namespace.outcome} is itself a changed file. Keep outcomes where git ignores them.")
    return 0 if verdict["accepted"] else 1


def _evidence(outcome: Json) -> str:
    if outcome["strategy"] == "none":
        return "nothing changed, so nothing had to run"
    ran = (
        "everything"
        if outcome["strategy"] == "full"
        else counted(len(outcome["selected_tests"]), "test file")
    )
    return f"{ran} passed for the changes as they stand"


def _cause(reason: str, root: Path, request: Json, outcome: Json, plan: Json) -> str:
    match reason:
        case "changes_unknown":
            unknown = find_changes(root, request["base"], request["changed_files"]).unknown
            return f"{unknown}; only a full run that you have just watched can be trusted"
        case "not_passed" if outcome["status"] != "passed":
            return f"its status is {outcome['status']}"
        case "not_passed":
            return "a command did not exit with 0" if outcome["commands"] else "it ran no command"
        case "partial_list":
            actual = find_changes(root, request["base"], None)
            if actual.unknown:
                return f"the list cannot be shown to be complete: {actual.unknown}"
            return f"the list omits {some(sorted(accept.omitted_files(actual, plan)))}"
        case "stale" if "stale_plan" in outcome["fallback_reasons"]:
            return "files changed between planning and running; verify again"
        case "stale" if outcome["change_fingerprint"] != plan["change_fingerprint"]:
            return "it is for other changes or another base; verify again"
        case "stale":
            return "it is for these changes, but under another policy or --release setting; verify again"
        case "too_narrow":
            why = f" ({', '.join(plan['reasons'])})" if plan["reasons"] else ""
            return f"it is {outcome['strategy']}, and these changes need {plan['strategy']}{why}"
        case _:
            return f"no selected test covers {some(sorted(accept.unaccounted_files(outcome, plan)))}"


def _is_a_change(file: Path, root: Path, plan: Json) -> bool:
    location = file.resolve()
    return any(root / changed["path"] == location for changed in plan["changed_files"])
