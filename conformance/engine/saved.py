"""A failure as it is stored: the case that replays it, and what was seen."""

import json
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from conformance import limits
from conformance.engine import brief
from conformance.engine.result import CaseResult
from conformance.errors import UsageError
from conformance.files import parse, read_json
from conformance.model import steps as s
from conformance.model.bulk import spelled_out
from conformance.model.case import Case
from conformance.model.ecosystem import ecosystems
from conformance.model.words import Words
from conformance.rules import Finding
from conformance.rules.against import is_difference
from conformance.rules.against.causes import changed_paths
from conformance.rules.history import Call
from conformance.rules.rule import Check, checks_of
from conformance.transport import Death, Refusal, Result
from conformance.transport.concealment import Secrets
from conformance.workspace.evidence import FACTS

FORMAT_VERSION = 1


class Link(Struct, frozen=True):
    source: str
    label: str
    target: str


class Failure(Struct, frozen=True, kw_only=True):
    rule: str
    check: str = ""
    """The way in which the rule broke, as `rule/name`. Failures from before there were checks have none."""
    follows: tuple[str, ...] = ()
    """Checks whose fault, if the implementation has it, would explain this one too."""
    fact: str
    kind: str
    """Two failures of one rule are distinct if this differs."""
    clause: str = ""
    """At the level `core`, which asks less than the rule's description says: what should have held."""
    request: str = ""
    answer: str = ""
    """Like `request`, in one line. The saved case's exchanges have all of both."""
    scenario: str
    state: str
    ending: str | None = None
    """`crash` or `hang`, if the implementation gave no readable answer."""
    expected: Any = None
    actual: Any = None
    stderr: str = ""
    stdout: str = ""
    """Of a command whose answer is its exit code."""
    is_log_merged: bool = False
    """`stderr` holds standard output too."""
    files: int = 0
    changed: tuple[str, ...] = ()
    remotes: int = 0
    graph: tuple[Link, ...] = ()
    """The supplied analysis, if it is small enough to draw."""
    words: Words = ()
    """The implementation's own words without which the case passes."""
    also_breaks: tuple[str, ...] = ()
    after_cases: int = 0
    """How many cases of the run it took to find."""
    is_shrunk: bool = False
    shrinking_ran_out: bool = False
    is_reproduced: bool = True
    """Whether the case failed again in a fresh process."""
    in_previous: Literal["held", "broken", "unknown"] | None = None
    """With --against, how the previous build fares under this rule on the same case."""
    is_further: bool = False
    """In a report: an earlier failure is of the same rule, and has the file that is named for the rule."""

    @property
    def name(self) -> str:
        return self.check or self.rule

    @property
    def file(self) -> str:
        if is_difference(self.rule):
            return f"differences/{self.name.removeprefix('against.').replace('/', '.')}.json"
        return f"failures/{self.name.replace('/', '.') if self.is_further else self.rule}.json"


class SavedCase(Struct, frozen=True, kw_only=True):
    format_version: int
    rule: str
    case: Case
    before: tuple[Case, ...] = ()
    """Cases that the same process has to see first."""
    failure: Failure | None = None
    exchanges: tuple[dict[str, Any], ...] = ()


def read_case(path: Path) -> SavedCase:
    document = read_json(path)
    version = document.get("format_version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise UsageError(f"{path}: its format_version is {version}, which needs a later release of the suite")
    saved = parse(document, SavedCase, path)
    for case in (*saved.before, saved.case):
        for position, step in enumerate(case.steps):
            if isinstance(step, s.Check) and (unknown := set(step.facts) - FACTS.keys()):
                raise UsageError(f"{path}: there is no fact {min(unknown)!r} - at `steps[{position}]`")
            if isinstance(step, s.WriteTest) and step.ecosystem not in ecosystems():
                raise UsageError(f"{path}: the ecosystem {step.ecosystem!r} is not installed")
    return saved


def failure_of(saved: SavedCase) -> Failure:
    assert saved.failure, "only a case that a user wrote lacks one"
    return saved.failure


def annotated(saved: SavedCase, **fields: Any) -> SavedCase:
    return replace(saved, failure=replace(failure_of(saved), **fields))


def save(result: CaseResult, check: str, before: tuple[Case, ...] = ()) -> SavedCase:
    finding = result.findings[check]
    calls = [*result.history.before(finding.call), finding.call][-limits.SAVED_EXCHANGES :]
    return SavedCase(
        format_version=FORMAT_VERSION,
        rule=finding.rule,
        case=result.case,
        before=before,
        failure=_describe(result, finding),
        exchanges=tuple(_exchange(call, result.secrets) for call in calls),
    )


def _describe(result: CaseResult, finding: Finding) -> Failure:
    call, verdict, conceal = finding.call, finding.verdict, result.secrets.conceal_within
    fact = conceal(verdict.fact)
    declared = result.history.capabilities
    checks = checks_of(finding.rule, declared) if declared.level == "core" else {}
    step = result.case.steps[call.step]
    analysis = step.analysis if isinstance(step, s.Execute) else None
    changed = call.changed_paths if call.is_judged else changed_paths(call)
    edges = spelled_out(analysis, changed, call.world).edges if analysis else ()
    edges = edges if len(edges) <= limits.DRAWN_EDGES else ()
    return Failure(
        rule=finding.rule,
        fact=fact if len(fact) <= limits.FACT_CHARACTERS else fact[: limits.FACT_CHARACTERS] + "…",
        check=finding.check,
        follows=verdict.follows,
        kind=verdict.check,
        clause=checks.get(verdict.check, Check()).clause,
        request=brief.request(call, result.secrets),
        answer=brief.answer(call, fact, result.secrets),
        scenario=result.case.scenario,
        state=result.case.state,
        ending=("hang" if call.answer.is_hang else "crash") if isinstance(call.answer, Death) else None,
        expected=_bounded(conceal(verdict.expected)),
        actual=_bounded(conceal(verdict.actual)),
        stderr=call.stderr,
        stdout=conceal(call.printed),
        is_log_merged=declared.transport.merges_streams,
        files=len(call.world.disk.keys() | call.world.head_tree.keys()),
        changed=tuple(changed),
        remotes=len(call.world.remotes),
        graph=tuple(Link(edge.source, _label(edge), edge.target) for edge in edges),
        also_breaks=tuple(sorted(result.judgement.broken_rules - {finding.rule})),
    )


def _label(edge: s.Edge) -> str:
    return edge.type + (" (guess)" if edge.basis == "name_heuristic" else "")


def _exchange(call: Call, secrets: Secrets) -> dict[str, Any]:
    raw = call.message.raw
    request = {"method": call.method, "params": call.params} if raw is None else raw.decode(errors="replace")
    match call.answer:
        case Result(value):
            answer = {"result": _bounded(secrets.conceal_within(value))}
        case Refusal(reason, message):
            answer = {"refusal": _bounded(secrets.conceal_within({"reason": reason, "message": message}))}
        case Death(cause):
            answer = {"no_answer": cause}
    argv = tuple(map(secrets.in_command, call.argv or ()))
    side = {key: value for key, value in (("side", call.side), ("argv", argv)) if value}
    return {"step": call.step, **side, "request": _bounded(secrets.conceal_within(request)), **answer}


def _bounded(value: Any) -> Any:
    text = json.dumps(value, default=sorted)
    if len(text) > limits.SAVED_VALUE_BYTES:
        return f"{text[:1000]}… ({len(text):,} bytes in all)"
    # JSON has no infinity, which is what Python reads 1e999 as.
    return json.loads(text, parse_constant=str)
