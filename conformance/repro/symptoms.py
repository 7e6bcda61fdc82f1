"""A symptom: the question that a script asks of its facts, to tell whether a fault still shows.

The script cannot hold the rules, so a symptom is narrower than its check. Where the right answer is known,
the fault shows until the answer is right. Elsewhere it shows while the answer is the recorded wrong one.
"""

import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from conformance.engine.saved import Failure
from conformance.model.paths import to_bytes
from conformance.repro.facts import at, part_of, places, question, spelled, text_of
from conformance.repro.shell import word
from conformance.rules import judge
from conformance.rules.against import is_difference
from conformance.rules.history import Call, History
from conformance.transport import Refusal

_HASHES = ("plan_hash", "change_fingerprint")
_KEYS_OF_RULE = {
    "policy.defaults": ("policy", "strategy"),
    "plan.exact-changes": ("changed_files", "base_tree"),
    "plan.explicit-list": ("changed_files", "base_tree"),
    "plan.escalation": ("reasons", "strategy"),
    "plan.hash-canonical": _HASHES,
    "execute.honours-plan": ("strategy", "commands.exit_code"),
    "execute.exact-precedence": ("selected_tests.path", "selected_tests.source"),
    "execute.predictions": ("selected_tests",),
    "execute.real-evidence": ("selected_tests",),
    "execute.unknown-widens": ("strategy", "limitations"),
    "execute.accounting": ("strategy", "accounted", "unmapped"),
    "execute.fallback": ("fallback_reasons",),
    "execute.true-reasons": ("strategy", "fallback_reasons", "accounted", "unmapped"),
    "execute.true-status": ("status", "commands.exit_code"),
}
_EFFECTS = {
    "remote-contacted": ("contacted", "no contact with a remote"),
    "file-changed": ("changed", "no change to the workspace"),
    "repository-changed": ("changed", "no change to the workspace"),
    "bad-plan-ran": ("test|command", "no test and no command runs"),
    "ran-without-run": ("test|command", "no test and no command runs"),
}
_DUE_FULL = ("-narrowed", "-ignored", "scoped-without-policy", "scoped-while-off", "invalid-policy-served")
_REPLY = "answered|refused"


@dataclass(frozen=True)
class Symptom:
    shows: str
    """A shell condition that holds while the fault shows."""
    pattern: str
    """The places of the facts that it rests on."""
    expected: str
    """A command that prints what they should be."""
    can_tell: str
    """A shell condition without which neither verdict would be sound."""


class Symptoms:
    """Of one failing call. `number` gives the number under which the script keeps a call's facts."""

    def __init__(self, failure: Failure, call: Call, history: History, number: Callable[[Call], int]) -> None:
        self._failure, self._call, self._history, self._number = failure, call, history, number
        self._binding: dict[str, Any] | None = None
        if not (transport := history.capabilities.transport).speaks_wire:
            self._binding = tomllib.loads("\n".join(transport.binding))

    def choose(self) -> Symptom | None:
        """None where a shell cannot see the fault, as in the framing of an answer."""
        failure, call = self._failure, self._call
        if failure.ending:
            # A script that crashes exits as one that refuses does, so only a plan shows that it is mended.
            is_script = self._binding is not None and call.method == "plan" and failure.ending == "crash"
            answered = self._served(call) if is_script else self._replied
            return self._symptom(f"! {answered}", f"{_REPLY}|exit", ["an answer"], can_tell=":")
        if is_difference(failure.rule):
            return self._of_difference()
        if effect := _EFFECTS.get(failure.kind):
            return self._symptom(self._ask("holds", effect[0]), effect[0], effect[1:], self._replied)
        if failure.kind in ("result-malformed", "refusal-malformed"):
            return None
        if failure.kind.startswith(("varies-", "differs-", "blind-to-")):
            return self._of_two_calls()
        if isinstance(call.answer, Refusal) or call.expected.must_refuse:
            return self._of_refusal()
        if call.exit_code is not None:
            return self._of_exit_code()
        if call.result is None:
            return None
        if call.method == "execute":
            return self._of_outcome()
        return self._of_core_plan() if call.expected.core else self._of_known_answer()

    def _ask(self, name: str, pattern: str, lines: Iterable[str] | None = None) -> str:
        return question(name, self._number(self._call), pattern, lines)

    def _symptom(self, shows: str, pattern: str, expected: Iterable[str], can_tell: str = "") -> Symptom:
        return Symptom(
            shows, pattern, f"printf '%b\\n' {text_of(expected)}", can_tell or self._served(self._call)
        )

    def _where(self, key: str, *at_wire: str) -> str:
        """The places of something that a foreign format may have anywhere."""
        if self._binding is None:
            return at(*at_wire)
        expressions = self._binding.get(key, ())
        return places([expressions] if isinstance(expressions, str) else expressions) or "nowhere"

    def _served(self, call: Call) -> str:
        is_script = self._binding is not None and call.method == "plan"
        pattern = (
            self._where("strategy") if is_script else "exit" if call.exit_code is not None else "answered"
        )
        return question("holds", self._number(call), pattern)

    @property
    def _replied(self) -> str:
        return self._ask("holds", _REPLY)

    @property
    def _document(self) -> Any:
        result = self._call.result or {}
        return result if self._binding is None else result.get("output")

    def _as_recorded(self, pattern: str) -> Symptom:
        recorded = part_of(self._document, pattern)
        due = part_of(self._failure.expected, pattern) or [f"something else. {self._failure.fact}"]
        return self._symptom(self._ask("is", pattern, recorded), pattern, due)

    def _of_difference(self) -> Symptom:
        """`expected` is the previous build's answer, and the script has only the new build to ask."""
        failure, call, old = self._failure, self._call, self._failure.expected
        if failure.rule == "against.moved-hash":
            pattern = self._where("hashes", *_HASHES)
            if hashes := [fact.partition("\t")[2] for fact in part_of(old, pattern) if ":\t" not in fact]:
                return self._symptom(self._ask("lacks", r"\..*", hashes), pattern, part_of(old, pattern))
        if call.method == "plan" and failure.rule == "against.lost-trigger":
            return self._as_recorded(self._where("strategy", "strategy"))
        if call.method == "plan":
            changed, impact = (
                self._where("changed", "changed_files.path"),
                self._where("impact", "impact_requests.path"),
            )
            return self._as_recorded(f"{changed}|{impact}")
        if self._binding is None:
            return self._as_recorded(at("strategy", "selected_tests.path", "accepted"))
        unrun = call.witnessed - call.covered
        return self._unrun({path for path in unrun if path in failure.fact} or unrun)

    def _of_refusal(self) -> Symptom:
        expected, kind = self._call.expected, self._failure.kind
        if kind == "message-missing":
            shows = (
                f"! {self._ask('holds', 'message')} || {self._ask('has', 'message', [spelled(''), 'null'])}"
            )
            return self._symptom(shows, "message", ["a message"], self._ask("holds", "refused"))
        if kind == "key-not-named":
            shows = " && ".join(
                f"! {self._ask('mentions', 'message')} {word(k)}" for k in expected.policy_keys
            )
            return self._symptom(shows, "message", expected.policy_keys, self._ask("holds", "refused"))
        if not expected.must_refuse:
            return self._symptom(
                f"! {self._served(self._call)}", "answered|refused|message|exit", ["an answer"], self._replied
            )
        reasons = [spelled(reason) for reason in (*expected.must_refuse, *sorted(expected.may_refuse))]
        shows = f"! {self._ask('has', 'refused', reasons)}"
        return self._symptom(shows, _REPLY, [f"refused\t{reasons[0]}"], self._replied)

    def _of_two_calls(self) -> Symptom | None:
        call, name = self._call, self._failure.name
        earlier = [each for each in reversed(self._history.before(call)) if each.method == call.method]
        broken = (
            c for c in earlier if name in judge(History(self._history.capabilities, [c, call])).findings
        )
        if not (other := next(broken, next(iter(earlier), None))):
            return None
        numbers = f"{self._number(other)} {self._number(call)}"
        both = f"{self._served(other)} && {self._served(call)}"
        if self._failure.kind.startswith("blind-to-"):
            stuck = [key for key in _HASHES if (other.result or {}).get(key) == (call.result or {}).get(key)]
            is_own = self._failure.kind.endswith(("policy", "reasons"))
            pattern = self._where("hashes", *(_HASHES[:1] if is_own else stuck[:1] or _HASHES))
            expected = f"part {self._number(other)} {word(pattern)} | sed 's/^\\.*/not /'"
            return Symptom(f"same {numbers} {word(pattern)}", pattern, expected, both)
        if call.method == "execute":
            pattern = self._of_runs()
        elif call.expected.core:
            parts = {"strategy": ["strategy"], "changed": ["changed_files.path"], "hashes": _HASHES}
            pattern = "|".join(self._where(key, *at_wire) for key, at_wire in parts.items())
        else:
            pattern = r"\..*"
        pattern += "|refused"
        expected = f"part {self._number(other)} {word(pattern)}"
        either = f"{self._served(other)} || {self._served(call)}"
        return Symptom(f"! same {numbers} {word(pattern)}", pattern, expected, either)

    def _of_runs(self) -> str:
        """The places that show which tests an executor chose."""
        return "test|exit" if self._call.exit_code is not None else at("strategy", "selected_tests.path")

    def _of_known_answer(self) -> Symptom:
        """A plan in the wire format, or an acceptance."""
        expected, given = self._call.expected, self._call.result or {}
        right = expected.plan
        if expected.reasons is not None:
            right = {"accepted": not expected.reasons, "reasons": expected.reasons}
        if right is None:
            return self._as_recorded(at("contract_versions", "roles", "analysis", "ecosystems", "name"))
        keys = sorted(right.keys() | given.keys())
        wrong = [key for key in keys if part_of(right, at(key)) != part_of(given, at(key))]
        # A wrong part makes the hashes wrong too, and another fault may go on doing so.
        own = [key for key in wrong if key in _KEYS_OF_RULE.get(self._failure.rule, {*wrong} - {*_HASHES})]
        pattern = at(*(own or wrong or keys))
        return self._symptom(
            f"! {self._ask('is', pattern, part_of(right, pattern))}", pattern, part_of(right, pattern)
        )

    def _unless_full(self, shows: str, pattern: str, expected: Iterable[str]) -> Symptom:
        """To run everything is never to lose a file or a test."""
        strategy, names = self._where("strategy", "strategy"), (self._binding or {}).get("full", "full")
        full = [spelled(name) for name in ([names] if isinstance(names, str) else names)]
        lines = [*expected, f"or strategy\t{full[0]}"] if pattern else [f"strategy\t{full[0]}"]
        return self._symptom(f"! {self._ask('has', strategy, full)} && {shows}", pattern or strategy, lines)

    def _lacking(self, pattern: str, paths: Iterable[str]) -> Symptom:
        due = [spelled(path) for path in sorted(paths)]
        return self._unless_full(self._ask("lacks", pattern, due), pattern, due)

    def _of_core_plan(self) -> Symptom:
        kind, truth, plan = self._failure.kind, self._call.expected.core, self._call.shown_plan
        assert truth and plan
        changed, named = self._where("changed", "changed_files.path"), {*(plan.paths or ())}
        reading = min(truth.readings, key=lambda each: len(each.must - named) + len(named - each.may))
        if kind.endswith("-file-missing"):
            return self._lacking(changed, reading.must - named)
        if kind.endswith(("-listed", "-added")):
            extra = [spelled(path) for path in sorted(named - reading.may)]
            return self._unless_full(
                self._ask("has", changed, extra), changed, [f"not {each}" for each in extra]
            )
        if kind == "wrong-impact-requests":
            impact = self._where("impact", "impact_requests.path")
            unasked = sorted(reading.must & named - {*(plan.requests or ())})
            shows = f"! {self._ask('mentions', impact)} {word(spelled(unasked[0])[1:-1])}"
            return self._unless_full(shows, impact, map(spelled, unasked))
        if kind == "prediction-first":
            return self._as_recorded(self._where("order", "evidence_precedence"))
        if kind == "submodule-missing":
            tops = sorted(truth.repositories)
            shows = " || ".join(
                f"! {self._ask('mentions', changed)} {word(spelled(top)[:-1])}" for top in tops
            )
            return self._unless_full(f"{{ {shows}; }}", changed, map(spelled, tops))
        if kind == "invalid-policy-served":
            narrow = self._unless_full(self._served(self._call), "", [])
            return Symptom(narrow.shows, narrow.pattern, narrow.expected, self._replied)
        if kind in ("code-change-skipped", "wrong-strategy"):
            return self._as_recorded(self._where("strategy", "strategy"))
        return self._unless_full(":", "", [])

    def _of_outcome(self) -> Symptom | None:
        call, kind, truth = self._call, self._failure.kind, self._call.expected.execution
        if truth is None:
            return None
        if kind.endswith(_DUE_FULL):
            narrow = self._unless_full(self._served(call), "", [])
            may_refuse = self._replied if call.expected.may_refuse else narrow.can_tell
            return Symptom(narrow.shows, narrow.pattern, narrow.expected, may_refuse)
        due = {
            "changed-test-missing": truth.changed & truth.tests,
            "required-test-missing": truth.graph and truth.graph.required.keys(),
            "uncertain-test-missing": truth.graph and truth.graph.uncertain,
            "broken-test-missing": call.breaks,
            "stale-index-trusted": call.breaks,
        }.get(kind)
        if due:
            return self._lacking(
                at("selected_tests.path"), {*due} & call.world.disk.keys() - call.selected.keys()
            )
        running = call.expected.running
        if kind == "tests-not-run" and running and call.outcome:
            tests = (
                running.suite if call.outcome["strategy"] == "full" else running.suite.keys() & call.selected
            )
            unrun = self._unrun({*tests} - running.without_tests())
            if running.failing() or running.without_tests():  # A run that fails may stop early.
                passed = self._ask("has", at("status"), [spelled("passed")])
                shows = f"{unrun.shows} && {{ {passed} || ! {self._ask('holds', 'test')}; }}"
                return Symptom(shows, unrun.pattern, unrun.expected, unrun.can_tell)
            return unrun
        if kind.startswith("command-") and running and running.command:
            record = "".join(f"{argument}\0" for argument in running.command.arguments).encode().hex()
            return self._symptom(
                self._ask("lacks", "command", [record]), "ran", ["the fallback command runs"]
            )
        if kind in ("failure-passed", "pass-failed", "wrong-not-run"):
            return self._as_recorded(at("status"))
        steady = [key for key in call.result or () if key not in ("commands", "extensions", "snapshot_id")]
        steady += ["commands.exit_code", *["snapshot_id"] * (truth.mode == "supplied")]
        return self._as_recorded(at(*_KEYS_OF_RULE.get(self._failure.rule, steady)))

    def _unrun(self, tests: Iterable[str]) -> Symptom:
        due = sorted(tests)
        shows = self._ask("lacks", "test", [to_bytes(path).hex() for path in due])
        return self._symptom(shows, "ran|exit", [f"ran\ttest {path}" for path in due])

    def _of_exit_code(self) -> Symptom | None:
        """A command that verifies a change is held only to a run that it calls a pass."""
        call, truth = self._call, self._call.expected.execution
        assert truth
        broken, passed = {*(call.breaks or ())} & call.witnessed, self._ask("has", "exit", ["0"])
        if call.found_no_test:
            passed = self._ask("has", "exit", ["0", str(call.exit_code)])
        # A build that cannot start also exits with an error, so a failure must show that it is a test's.
        said = (f'grep -aqF -e {word(path)} "$work"/{self._number(call)}.[al]*' for path in sorted(broken))
        can_tell = " || ".join([passed, self._ask("holds", "test"), *said])
        due = {
            "changed-test-missing": truth.changed & call.witnessed,
            "broken-test-missing": broken,
            "unmapped-file-narrowed": call.witnessed,
        }.get(self._failure.kind)
        if due:
            unrun = self._unrun(due)
            return Symptom(f"{passed} && {unrun.shows}", unrun.pattern, unrun.expected, can_tell)
        if self._failure.kind == "tests-not-run":
            return self._symptom(
                f"{passed} && ! {self._ask('holds', 'test')}", "ran|exit", ["a test runs"], can_tell
            )
        return self._symptom(passed, "ran|exit", ["an exit code other than 0"], can_tell)
