"""Runs the suite against implementations whose faults, or lack of them, are known."""

import shlex
import subprocess
from dataclasses import dataclass

import msgspec

from conformance.engine.run import Findings, Options, batches_for, run
from conformance.engine.saved import SavedCase, failure_of
from conformance.engine.session import open_session
from conformance.errors import UsageError
from conformance.registry.model import Registry
from conformance.report.gate import conclude, setup_for
from conformance.report.proof import missing_proof
from conformance.rules.rule import NO_ANSWER
from conformance.transport import Target

_NO_CATCH = (*NO_ANSWER, "unreadable-answer")


class Specimen(msgspec.Struct, frozen=True):
    """A seeded fault or a legal variant."""

    name: str
    rule: str | None = None
    """The rule that it breaks. A legal variant has none."""
    transport: str = "stdio"
    kind: str | None = None
    """Only a `fatal` fault is meant to crash. For any other, a crash shows nothing about the suite."""
    may_be_unproven: bool = False
    """It breaks no clause, and the suite is right if it does not call the rule proven."""


class Catalogue(msgspec.Struct):
    faults: list[Specimen]
    variants: list[Specimen]


class Verdict(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    rule: str | None
    seed: int
    is_right: bool
    """The fault was caught by its own rule, or the variant passed."""
    cases: int
    """Played until then."""
    of_cases: int
    other_rules: tuple[str, ...] = ()
    files: int | None = None
    """In the shrunk case."""
    note: str = ""

    @property
    def label(self) -> str:
        if self.rule:
            return "caught" if self.is_right else "MISSED"
        return "passed" if self.is_right else "FAILED"


@dataclass(frozen=True)
class Examination:
    specimen: Specimen
    target: Target
    registry: Registry
    profile: str
    seed: int
    control: Target | None = None
    """A right implementation. With one, the catch is shrunk, and the shrunk case must spare it."""


def read_catalogue(argv: tuple[str, ...]) -> Catalogue:
    try:
        listing = subprocess.run(
            [*argv, "--list"], stdout=subprocess.PIPE, stdin=subprocess.DEVNULL, check=True
        )
        return msgspec.json.decode(listing.stdout, type=Catalogue)
    except (OSError, subprocess.CalledProcessError, msgspec.DecodeError) as error:
        raise UsageError(f"{shlex.join(argv)} --list gave no catalogue: {error}") from error


def examine(examination: Examination) -> Verdict:
    specimen, registry, seed = examination.specimen, examination.registry, examination.seed
    rules = frozenset([specimen.rule] if specimen.rule else registry.rules)
    options = Options(
        examination.profile, seed, rules, fail_fast=True, shrink=examination.control is not None
    )
    findings = run(examination.target, registry, options)
    total = sum(batch.count for batch in batches_for(registry, options, findings.capabilities))
    others = tuple(sorted(findings.coverage.broken.keys() - {specimen.rule}))
    verdict = Verdict(specimen.name, specimen.rule, seed, False, findings.coverage.cases, total, others)
    judge = _judge_fault if specimen.rule else _judge_variant
    return msgspec.structs.replace(verdict, **judge(examination, findings))


def is_catch(saved: SavedCase, rule: str | None, kind: str | None) -> bool:
    return saved.rule == rule and (kind == "fatal" or failure_of(saved).kind not in _NO_CATCH)


def _judge_fault(examination: Examination, findings: Findings) -> dict[str, object]:
    specimen = examination.specimen
    catches = (each for each in findings.failures.values() if is_catch(each, specimen.rule, specimen.kind))
    if (saved := next(catches, None)) is None or findings.blocked:
        deaths = (failure_of(each).fact for each in findings.failures.values() if failure_of(each).ending)
        if note := findings.blocked or next(deaths, None) or findings.stopped:
            return {"note": note}
        rules = examination.registry.rules
        is_unproven = specimen.may_be_unproven and missing_proof(rules[specimen.rule or ""], findings)
        return {"is_right": True, "note": "left unproven"} if is_unproven else {}
    if examination.control is None:
        return {"is_right": True}
    with open_session(examination.control) as session:
        accused = session.replay(saved.case, saved.before).judgement.findings
    failure = failure_of(saved)
    note = "" if failure.is_reproduced else "not reproduced"
    if accused:
        note = f"its shrunk case fails the reference on {', '.join(accused)}"
    return {"is_right": not accused, "files": failure.files, "note": note}


def _judge_variant(examination: Examination, findings: Findings) -> dict[str, object]:
    registry, setup = examination.registry, setup_for(examination.target, examination.registry)
    report = conclude(registry, examination.profile, examination.seed, setup, findings)
    causes = [f"{failure.name}: {failure.fact}" for failure in report.failures]
    causes += [
        f"{rule.id} is unproven" for rule in report.rules if rule.status == "unproven" and rule.is_blocking
    ]
    return {"is_right": report.verdict == "pass", "note": report.blocked or "".join(causes[:1])}
