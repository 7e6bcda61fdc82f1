"""How a shell tells that a runtime's fault still shows: by the witnesses, and by the places of its claims."""

import re
from collections.abc import Iterable

from conformance.model.witnesses import SKIPPED
from conformance.repro.facts import at, facts_of, part_of, places, question, spelled
from conformance.repro.shell import word
from conformance.repro.symptoms import Symptom, Symptoms
from conformance.rules.history import Call
from conformance.transport.script.binding import each
from conformance.transport.script.outcome.words import usual_status

_FLAGS = {
    "degraded-but-narrowed": "degraded",
    "unmapped-but-narrowed": "unmapped",
    "claimed-suite-not-run": "full",
}


class RuntimeSymptoms(Symptoms):
    def choose(self) -> Symptom | None:
        call, shown, kind = self._call, self._call.shown_outcome, self._failure.kind
        truth, is_own = call.expected.execution, self._failure.rule.startswith("execute.")
        if not (truth and shown and is_own) or kind.startswith(("remote-", "differs-")):
            return super().choose()
        broken, left_out = {*(call.breaks or ())}, call.witnessed - call.covered
        due = {
            "changed-test-missing": left_out & truth.changed,
            "broken-test-missing": left_out & broken,
            "claimed-test-not-run": (left_out & (shown.tests or set())) | shown.unknown_tests,
            "stale-plan-passed-off": left_out if call.orphans else left_out & (broken | truth.changed),
        }.get(kind, left_out)
        if call.only_selects:
            return self._of_selection(sorted(due))
        unrun, ran = self._unrun(due), self._ask("holds", "test")
        signs = {
            "claimed-test-not-run": [self._any_unrun(due, is_named=True)],
            "broken-test-missing": [
                self._any_unrun(due, is_named=False) if shown.status == "failed" else unrun.shows
            ],
            "changed-file-unaccounted": [unrun.shows, self._unchanged("accounted")],
            "unused-file-accounted": [self._unchanged("accounted")],
            "no-reason": [self._unchanged("reason"), self._unchanged("full"), ran],
            "stale-plan-passed-off": [unrun.shows, f"! {self._repeats_plan()}"],
            "skipped-test-passed": [self._unchanged_at(self._of_skipped_test())],
            "failure-passed": [],
            "pass-failed": [],
            **{name: [f"! {ran}"] for name in ("tests-not-run", "good-request-refused")},
            **{name: [unrun.shows, self._unchanged(key)] for name, key in _FLAGS.items()},
        }.get(kind, [unrun.shows])
        claims = [
            self._claim(key)
            for key in (
                "status",
                "tests" * (kind == "claimed-test-not-run"),
                "accounted" * ("accounted" in kind),
                _FLAGS.get(kind, ""),
            )
        ]
        pattern = "|".join([*claims, self._claim("reason" * (kind == "no-reason")), "ran|exit"])
        shows = " && ".join([self._same_status(), *signs])
        return self._symptom(shows, pattern, [self._failure.clause or "an outcome"], self._replied)

    def _any_unrun(self, tests: Iterable[str], *, is_named: bool) -> str:
        """Which of them it is shows only in the script, since a saved case keeps no witnesses."""
        named = (
            f"{self._unrun([t]).shows} && {'! ' * (not is_named)}{self._names('tests', t)}"
            for t in sorted(tests)
        )
        return f"{{ {' || '.join(f'{{ {one}; }}' for one in named) or 'false'}; }}"

    def _served(self, call: Call) -> str:
        """A command may exit with an error because a test failed, or because it cannot start."""
        if call.method != "execute":
            return super()._served(call)
        if self._claim("status") != "nowhere":
            return question("holds", self._number(call), self._claim("status"))
        return f"{{ {question('holds', self._number(call), 'answered')} && ! {self._has_failed(call)}; }}"

    def _has_failed(self, call: Call) -> str:
        number = self._number(call)
        return f"{{ {question('holds', number, 'exit')} && ! {question('has', number, 'exit', ['0'])}; }}"

    def _of_runs(self) -> str:
        return self._claim("tests") if self._call.only_selects else "test"

    def _claim(self, key: str) -> str:
        expressions = each((self._binding or {}).get("outcome", {}).get(key))
        return places(expressions) or "nowhere"

    def _unchanged(self, key: str) -> str:
        return self._unchanged_at(self._claim(key))

    def _unchanged_at(self, pattern: str) -> str:
        return self._ask("is", pattern, part_of(self._document, pattern))

    def _of_skipped_test(self) -> str:
        """The places that name it, and those beside them that speak of a pass."""
        facts = [(place, value) for place, value in facts_of(self._document) if not place.endswith(":")]
        naming = {place for place, value in facts if SKIPPED in place + value}
        holders = {place.rpartition(".")[0] for place in naming}
        passing = {place for place, value in facts if value == "true" or usual_status(value) == "passed"}
        found = naming | {place for place in passing if place.rpartition(".")[0] in holders}
        return at(*(place[1:] for place in sorted(found))) or "nowhere"

    def _same_status(self) -> str:
        if self._claim("status") != "nowhere":
            return self._unchanged("status")
        is_pass = self._call.shown_outcome and self._call.shown_outcome.status == "passed"
        return f"{'! ' * bool(is_pass)}{self._has_failed(self._call)}"

    def _names(self, key: str, path: str) -> str:
        """By the stem of its name, which any spelling of it holds. A text or a list gives no facts."""
        stem = word(spelled(path.rpartition("/")[2].rpartition(".")[0])[1:-1])
        if isinstance(self._document, dict):
            return f"{{ part {self._number(self._call)} {word(self._claim(key))} | grep -aqwF -e {stem}; }}"
        return f'grep -aqwF -e {stem} "$work/{self._number(self._call)}.answer"'

    def _of_selection(self, due: list[str]) -> Symptom:
        lacks = " || ".join(f"! {self._names('tests', path)}" for path in due)
        is_narrow = self._unchanged("full")
        if not isinstance(self._document, dict):
            # A text gives no facts, so the words that stand for the whole suite are looked for in it.
            full = " ".join(each((self._binding or {}).get("outcome", {}).get("full")))
            answer, marks = f'"$work/{self._number(self._call)}.answer"', re.findall(r"'([^']+)'", full)
            is_narrow = " && ".join(f"! grep -aqF -e {word(mark)} {answer}" for mark in marks) or ":"
        shows = f"{{ {lacks}; }} && {is_narrow}"
        return self._symptom(shows, self._claim("tests"), [f"selected\t{path}" for path in due])

    def _repeats_plan(self) -> str:
        """The plan is the one that the script has just had made."""
        call = self._call
        assert call.handed
        if call.grounds:
            hashes = f"part {self._number(call.grounds[0])} {word(self._where('hashes'))} | cut -f 2-"
        else:
            hashes = "printf '%s\\n' " + " ".join(word(str(value)) for value in call.handed.hashes.values())
        digests = f"{hashes} | grep -aoE '[0-9a-f]{{7,}}' | cut -c 1-7"
        return f'{{ {digests} | grep -aqFf - "$work/{self._number(call)}.answer"; }}'
