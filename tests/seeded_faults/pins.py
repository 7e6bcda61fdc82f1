"""One shrunk case for each seeded fault, so that CI replays what `conformance self-check` searches for.

    python -m tests.seeded_faults.pins [PATTERN...]

searches `release` for each fault whose pin is missing or no longer shows it, and rewrites pins.jsonl. A
pattern is a fault's name, kind or rule. A pin may also be written by hand, where shrinking takes too long.
Its scenario, state and row say where the nightly search starts.
"""

import argparse
import json
import sys
from contextlib import contextmanager
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from conformance.cli import self_check
from conformance.engine.batches import Stored, without_checks
from conformance.engine.diagnosis import Search
from conformance.engine.run import Findings, Options, batches_for
from conformance.engine.saved import failure_of
from conformance.engine.session import open_session
from conformance.engine.shrink import shrink
from conformance.engine.worker import Worker
from conformance.files import write_atomically
from conformance.model import steps as s
from conformance.model.case import Case
from conformance.report.proof import missing_proof
from conformance.report.self_check import Specimen, is_catch
from seeded_faults.registry import seeds
from tests.conformance.drawing import registry
from tests.seeded_faults.forking import forking

PINS = Path(__file__).with_name("pins.jsonl")
FAULTS = {name: seed for name, seed in seeds().items() if seed.rule}
# Its gap lies between two cases. tests/conformance/cli/test_verdicts.py shows it.
UNPINNED = {"own-mode-never-narrows-jest"}
# The reference in supplied mode, but for keys of the handshake that the contract ignores.
CONTROL = "talkative-handshake"
OWN_MODE_CONTROL = "own-mode-only"
_SHRINK_SECONDS = 300
_ANYWHERE = Case("", "", ())
_OF_RUNS = ("execute.really-runs", "execute.true-status")
_DRAWN = {}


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
def session_with(name):
    """With a fault or a variant."""
    transport = seeds()[name].transport if name in seeds() else "stdio"
    target = self_check._target(self_check._BUNDLED, Specimen(name, transport=transport), False)
    with forking(), open_session(target) as session:
        yield session


def control_for(fault):
    return OWN_MODE_CONTROL if "own" in fault.analysis else CONTROL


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
    with session_with(control_for(FAULTS[pin.fault])) as session:
        if pin.check is None:
            return proves(session, pin.case, FAULTS[pin.fault].rule)
        return not session.replay(pin.case, pin.before).judgement.findings


def _drawn(batch):
    key = batch.name, batch.seed, batch.count, batch.context.capabilities
    if key not in _DRAWN:
        _DRAWN[key] = tuple(map(without_checks, batch.cases()))
    return _DRAWN[key]


def _cases(fault, capabilities, seed, like):
    """Those of `release` for its rule, the likeliest first. No order changes what is drawn."""
    rules = registry().rules if fault.kind == "scale" else [fault.rule]

    def distance(batch, row):
        scenario, state = batch.context.scenario, batch.context.state
        is_costly = bool(row) != (fault.kind == "scale")
        return -len({*row} & {*like.row}), scenario != like.scenario, is_costly, state != like.state

    batches = batches_for(registry(), Options("release", seed, frozenset(rules)), capabilities)
    places = [
        (each, n, row) for each in batches for n, row in enumerate(each.context.rows or [()] * each.count)
    ]
    for batch, number, _ in sorted(places, key=lambda place: distance(place[0], place[2])):
        case = _drawn(batch)[number]
        yield _only_for(fault, case) if case.row else case


def _only_for(fault, case):
    """A row asks every role about a large workspace. Most of that cannot show the fault."""

    def is_needed(step):
        if isinstance(step, s.Execute):
            return fault.method == "execute" and (step.run is False) != (fault.rule in _OF_RUNS)
        return fault.method == "accept" or not isinstance(step, s.Accept)

    if fault.method is None:
        return case
    is_asked = fault.method == "plan"
    steps = (
        replace(each, ask=each.ask and is_asked) if isinstance(each, s.Plan) else each for each in case.steps
    )
    return replace(case, steps=tuple(filter(is_needed, steps)))


def search(fault, seed, like):
    """The first catch or None, and what was played until then. It starts where the case `like` came from."""
    with session_with(fault.name) as session:
        worker = Worker(session)
        findings = Findings(capabilities=session.capabilities)
        for case in _cases(fault, session.capabilities, seed, like):
            played = worker.play(Stored(case.scenario, (case,)))
            findings.coverage.add(played.coverage)
            for _, saved in played.occurrences:
                if is_catch(saved, fault.rule, fault.kind):
                    return saved, findings
    return None, findings


def is_caught(fault, seed, pin):
    saved, findings = search(fault, seed, pin.case if pin else _ANYWHERE)
    return bool(saved or (fault.may_be_unproven and missing_proof(registry().rules[fault.rule], findings)))


def _new_pin(fault, seed, like):
    if fault.may_be_unproven and (pin := _proving_case(fault, seed, like)):
        return pin
    if not (saved := search(fault, seed, like)[0]):
        return None
    with session_with(fault.name) as session:
        (shrinking := Search(session, saved, _SHRINK_SECONDS)).run()
    best = shrinking.best()
    return Pin(fault.name, failure_of(best).check, best.case, best.before)


def _proving_case(fault, seed, like):
    with session_with(control_for(fault)) as right, session_with(fault.name) as lazy:

        def tells_apart(case):
            return proves(right, case, fault.rule) and not proves(lazy, case, fault.rule)

        case = next(filter(tells_apart, islice(_cases(fault, right.capabilities, seed, like), 30)), None)
        return case and Pin(fault.name, None, shrink(case, tells_apart))


def _write(pin):
    pins = {name: each for name, each in read_pins().items() if name in FAULTS} | {pin.fault: pin}
    lines = (json.dumps(msgspec.to_builtins(pins[name]), separators=(",", ":")) for name in sorted(pins))
    write_atomically(PINS, "".join(f"{line}\n" for line in lines))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--scenario", default="", help="where to start, for a fault with no pin")
    parser.add_argument("--state", default="")
    parser.add_argument("--seed", type=int, default=1)
    given, missed = parser.parse_args(), []
    for name, fault in FAULTS.items():
        words = name, fault.kind, fault.rule
        if name in UNPINNED or not any(fnmatchcase(word, each) for word in words for each in given.patterns):
            continue
        if (old := read_pins().get(name)) and shows(old):
            continue
        pin = _new_pin(fault, given.seed, old.case if old else Case(given.scenario, given.state, ()))
        if pin and shows(pin) and spares_a_right_implementation(pin):
            _write(pin)
            print(f"pinned {name}: {pin.check}, in {len(pin.case.steps)} steps", flush=True)
        else:
            missed.append(name)
            print(f"{'UNSOUND' if pin else 'MISSED'} {name}: {fault.rule}", flush=True)
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
