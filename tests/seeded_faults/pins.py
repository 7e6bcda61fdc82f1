"""One shrunk case for each seeded fault, so that CI replays what `conformance self-check` searches for.

    python -m tests.seeded_faults.pins [PATTERN...]

searches `release` for each fault whose pin is missing or no longer shows it, and rewrites pins.jsonl. A
pattern is a fault's name, kind or rule.
"""

import json
import sys
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

import msgspec

from conformance.cli import self_check
from conformance.engine.batches import without_checks
from conformance.engine.diagnosis import Search
from conformance.engine.run import Findings, Options, batches_for, run
from conformance.engine.saved import failure_of
from conformance.engine.session import open_session
from conformance.engine.shrink import shrink
from conformance.files import write_atomically
from conformance.model.case import Case
from conformance.report.proof import missing_proof
from conformance.report.self_check import Specimen
from seeded_faults.registry import seeds
from tests.conformance.drawing import registry
from tests.seeded_faults.forking import forking

PINS = Path(__file__).with_name("pins.jsonl")
FAULTS = {name: seed for name, seed in seeds().items() if seed.rule}
# Its gap lies between two cases. tests/conformance/cli/test_verdicts.py shows it.
UNPINNED = {"own-mode-never-narrows-jest"}
# The reference in supplied mode, but for keys of the handshake that the contract ignores.
CONTROL = "talkative-handshake"
_SHRINK_SECONDS = 300


class Pin(msgspec.Struct, frozen=True, omit_defaults=True):
    fault: str
    check: str | None
    """The one that breaks. Without it, the case proves the fault's rule for a right implementation only."""
    case: Case
    before: tuple[Case, ...] = ()


def read_pins():
    # msgspec's own JSON has no lone surrogates, which stand for the bytes that are not UTF-8.
    pins = (msgspec.convert(json.loads(line), Pin) for line in PINS.read_bytes().splitlines())
    return {pin.fault: pin for pin in pins}


@contextmanager
def forked(name):
    """The target for a fault or a variant."""
    transport = seeds()[name].transport if name in seeds() else "stdio"
    with forking():
        yield self_check._target(self_check._BUNDLED, Specimen(name, transport=transport), False)


@contextmanager
def session_with(name):
    with forked(name) as target, open_session(target) as session:
        yield session


def proves(session, case, rule):
    findings, result = Findings(capabilities=session.capabilities), session.replay(case)
    findings.coverage.record(result)
    return not missing_proof(registry().rules[rule], findings)


def shows(pin):
    rule = FAULTS[pin.fault].rule
    with session_with(pin.fault) as session:
        if pin.check is None:
            return not proves(session, pin.case, rule)
        is_of_cache = rule == "protocol.workspace"
        # A fault that depends on a hash seed or the clock does not show every time.
        results = (session.replay(pin.case, pin.before, second_opinion=is_of_cache) for _ in range(8))
        return any(pin.check in result.judgement.findings for result in results)


def spares_a_right_implementation(pin):
    with session_with(CONTROL) as session:
        if pin.check is None:
            return proves(session, pin.case, FAULTS[pin.fault].rule)
        return not session.replay(pin.case, pin.before).judgement.findings


def _search(fault, seed):
    options = Options("release", seed, frozenset([fault.rule]), fail_fast=True, shrink=False)
    with forked(fault.name) as target:
        findings = run(target, registry(), options)
    own = [saved for saved in findings.failures.values() if saved.rule == fault.rule]
    saved = next((each for each in own if fault.kind == "fatal" or not failure_of(each).ending), None)
    note = f"after {findings.coverage.cases} cases of seed {seed} {findings.blocked or ''}"
    if saved is None:
        is_unproven = fault.may_be_unproven and missing_proof(registry().rules[fault.rule], findings)
        return _proving_case(fault, options) if is_unproven else None, note
    with session_with(fault.name) as session:
        (search := Search(session, saved, _SHRINK_SECONDS)).run()
    best = search.best()
    return Pin(fault.name, failure_of(best).check, best.case, best.before), note


def _proving_case(fault, options):
    with session_with(CONTROL) as right, session_with(fault.name) as lazy:

        def tells_apart(case):
            return proves(right, case, fault.rule) and not proves(lazy, case, fault.rule)

        batches = batches_for(registry(), options, right.capabilities)
        case = next(filter(tells_apart, (without_checks(c) for each in batches for c in each.cases())), None)
        return case and Pin(fault.name, None, shrink(case, tells_apart))


def _write(pin):
    pins = {name: each for name, each in read_pins().items() if name in FAULTS} | {pin.fault: pin}
    lines = (json.dumps(msgspec.to_builtins(pins[name]), separators=(",", ":")) for name in sorted(pins))
    write_atomically(PINS, "".join(f"{line}\n" for line in lines))


def main(patterns):
    missed = []
    for name, fault in FAULTS.items():
        is_wanted = any(
            fnmatchcase(word, each) for word in (name, fault.kind, fault.rule) for each in patterns
        )
        if not is_wanted or name in UNPINNED or ((old := read_pins().get(name)) and shows(old)):
            continue
        pin, note = _search(fault, seed=1)
        if pin and shows(pin) and spares_a_right_implementation(pin):
            _write(pin)
            print(f"pinned {name}: {pin.check}, in {len(pin.case.steps)} steps, {note}", flush=True)
        else:
            missed.append(name)
            print(f"{'UNSOUND' if pin else 'MISSED'} {name}: {fault.rule}, {note}", flush=True)
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["*"]))
