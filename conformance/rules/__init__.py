"""The contract's rules. Every rule reads every history."""

import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from importlib import import_module

from conformance.rules import surroundings
from conformance.rules.history import Call, History
from conformance.rules.refusing import OWN_REASONS
from conformance.rules.rule import READERS, Verdict
from conformance.transport import Death

# Importing a module registers its rules.
for _module in pkgutil.iter_modules(__path__):
    if not _module.ispkg:
        import_module(f"{__name__}.{_module.name}")

_SUBSTANCE = ("policy.", "plan.exact-changes/", "plan.explicit-list/", "plan.escalation/")


@dataclass(frozen=True)
class Finding:
    rule: str
    call: Call
    verdict: Verdict

    @property
    def check(self) -> str:
        return f"{self.rule}/{self.verdict.check}"

    @property
    def is_death(self) -> bool:
        return isinstance(self.call.answer, Death)


@dataclass
class Judgement:
    reached: set[str] = field(default_factory=set)
    """The ids of the checks that held or broke."""
    findings: dict[str, Finding] = field(default_factory=dict)
    """For each broken check, the first of the findings that the fewest other faults could explain."""

    @property
    def exercised(self) -> set[str]:
        return {name.partition("/")[0] for name in self.reached}

    @property
    def broken_rules(self) -> set[str]:
        return {finding.rule for finding in self.findings.values()}


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for call in (each for each in history.calls if each.is_judged):
        for rule, verdict in _verdicts(call, history):
            judgement.reached.add(name := f"{rule}/{verdict.check}")
            if verdict.fact:
                follows = {*verdict.follows, *_other_causes(rule, call, history)} - {name}
                held = judgement.findings.get(name)
                if held is None or len(follows) < len(held.verdict.follows):
                    explained = replace(verdict, follows=tuple(sorted(follows)))
                    judgement.findings[name] = Finding(rule, call, explained)
    return judgement


def judge_alone(call: Call, history: History) -> Judgement:
    return judge(History(history.capabilities, [call]))


def _verdicts(call: Call, history: History) -> Iterator[tuple[str, Verdict]]:
    if call.is_overlapped:
        yield from _overlapped(call, history)
    elif isinstance(death := call.answer, Death):
        name = death.misbehaviour or ("hang" if death.is_hang else "crash")
        fact = f"On {call.method or 'a bad request'}, {death.cause}."
        yield _rule_in_play(call, history), Verdict(name, fact)
    else:
        for reader in READERS[history.capabilities.level]:
            if not reader.methods or call.method in reader.methods:
                for verdict in reader.function(call, history):
                    if verdict.check in reader.checks:
                        yield reader.rule, verdict
                    else:
                        assert history.capabilities.level == "core", f"{verdict.check} is not declared"


def _other_causes(rule: str, call: Call, history: History) -> Iterator[str]:
    if rule.startswith("protocol.") or isinstance(call.answer, Death):
        return
    if call.follows_other_content:
        yield "protocol.workspace/stale-answer"
    if call.method != "execute" and rule != surroundings.RULE:
        yield from surroundings.suspects(call)
    for ground in call.grounds:
        for name, finding in judge_alone(ground, history).findings.items():
            yield from (name, *finding.verdict.follows) if name.startswith(_SUBSTANCE) else ()


def _overlapped(call: Call, history: History) -> Iterator[tuple[str, Verdict]]:
    """The same request was answered rightly when it was alone, so any fault now is one of sharing."""
    verdict = Verdict("wrong-when-overlapped")
    if alone := next(iter(judge_alone(replace(call, is_overlapped=False), history).findings.values()), None):
        fact = f"The answer to {call.method} is right alone, but not beside requests for other workspaces"
        name = alone.verdict.check if alone.is_death else verdict.check
        verdict = Verdict(name, f"{fact}: {alone.verdict.fact}", alone.verdict.expected, alone.verdict.actual)
    yield "protocol.workspace", verdict


def _rule_in_play(call: Call, history: History) -> str:
    """A crash or a hang breaks the rule that the call was there to exercise."""
    assert isinstance(call.answer, Death)
    due, is_wire = call.expected.must_refuse, history.capabilities.level == "wire"
    if is_wire and (call.follows_refusal or due.keys() & OWN_REASONS):
        return "protocol.refusals"
    if is_wire and call.answer.misbehaviour not in (None, "unreadable-answer"):
        return "protocol.handshake"
    if call.method == "plan":
        if "invalid_policy" in due or (call.expected.core and call.expected.core.switch == "invalid"):
            return "policy.validation"
        return "plan.explicit-list" if "changed_files" in call.params else "plan.exact-changes"
    if call.method == "execute" and is_wire:
        return "execute.plan-integrity" if due else "execute.outcome-shape"
    if call.method == "execute":
        return "execute.true-status"
    return "accept.current-evidence" if call.method == "accept" else "protocol.handshake"
