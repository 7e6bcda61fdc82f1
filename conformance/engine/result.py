"""Plays one case and judges it."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from conformance.engine.harness import Harness
from conformance.engine.previous import compare
from conformance.engine.runner import Runner
from conformance.engine.workspaces import Workspaces
from conformance.model import steps as s
from conformance.model.capabilities import Capabilities
from conformance.model.case import Case
from conformance.rules import Finding, Judgement, judge, judge_alone
from conformance.rules.history import Call, History
from conformance.transport.concealment import NO_SECRETS, Secrets
from conformance.workspace.scratch import require_room

_ASKING = s.Request | s.Send | s.Overlap


@dataclass(frozen=True)
class CaseResult:
    case: Case
    history: History
    judgement: Judgement
    kept: Path | None = None
    had_second_opinion: bool = False
    secrets: Secrets = NO_SECRETS
    """The history holds answers as they came. Whatever shows or saves a part of it conceals these."""
    differences: dict[str, Finding] = field(default_factory=dict)
    """From the previous build, by name."""
    compared_calls: int = 0

    @property
    def findings(self) -> dict[str, Finding]:
        return self.judgement.findings | self.differences

    def why_unplayed(self) -> str | None:
        """Why the case was not played as it was written, up to the request that it was saved for."""
        history, steps = self.history, self.case.steps
        if any(finding.is_death for finding in self.judgement.findings.values()):
            return None
        if history.timed_out:
            return f"a call outlasted --timeout in {history.timed_out}"
        asks = (n for n, step in enumerate(steps) if isinstance(step, _ASKING) and getattr(step, "ask", True))
        if history.calls and history.calls[-1].step >= max(asks, default=0) and not history.lacks_steps:
            return None
        if history.not_covered:
            return f"it needs {'; '.join(sorted(history.not_covered))}"
        if history.doubts:
            return f"the contract does not settle the answer: {history.doubts[-1]}"
        return "it has a call that this implementation cannot be asked"


def run_case(
    case: Case,
    harness: Harness,
    capabilities: Capabilities,
    *,
    second_opinion: bool = True,
    keep: Path | None = None,
    confirms: bool = False,
) -> CaseResult:
    """A second opinion tells a stale cache from other faults, at the price of a fresh process.

    If it `confirms`, a difference from the previous build counts only if it shows again and again.
    """
    runner = Runner(harness, capabilities)
    try:
        history = runner.play(case)
        judgement = judge(history)
        if judgement.findings:
            require_room(harness.target.workspaces or harness.folder)
        first = next((finding.call for finding in judgement.findings.values()), None)
        kept = keep and runner.workspaces.keep(first.world if first else history.world, keep)
    finally:
        runner.workspaces.clear()
    suspect = next(filter(_may_be_remembered, (found.call for found in judgement.findings.values())), None)
    result = CaseResult(case, history, judgement, kept, secrets=harness.target.secrets)
    if second_opinion and suspect and capabilities.level == "wire":
        suspect.right_elsewhere = _is_right_elsewhere(suspect, harness, history)
        result = replace(result, judgement=judge(history), had_second_opinion=True)
    if harness.previous:
        calls, differences = compare(case, history, harness, confirms=confirms)
        return replace(result, differences=differences, compared_calls=calls)
    return result


def _may_be_remembered(call: Call) -> bool:
    # In own mode, a new workspace would lack the runs that the executor has learnt from.
    is_own_mode = call.expected.execution is not None and call.expected.execution.mode == "own"
    return call.follows_other_content and not is_own_mode and call.side != "exposed"


def _is_right_elsewhere(call: Call, harness: Harness, history: History) -> bool:
    # A rule that compares two calls finds nothing in one, so that would be no sign of a cache.
    if not judge_alone(call, history).findings:
        return False
    harness.restart(call.world)
    workspaces = Workspaces(harness, call.world.place)
    try:
        message = replace(call.message, params=call.params | {"workspace_id": workspaces.current.id})
        again = workspaces.call(call.step, message, call.world, call.expected)
    finally:
        workspaces.clear()
    return not judge_alone(again, history).findings
