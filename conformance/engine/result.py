"""The result of one case: its history, and how the rules and the previous build judged that."""

from dataclasses import dataclass, field
from pathlib import Path

from conformance.model import steps as s
from conformance.model.case import Case
from conformance.rules import Finding, Judgement
from conformance.rules.history import History
from conformance.transport.concealment import NO_SECRETS, Secrets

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
