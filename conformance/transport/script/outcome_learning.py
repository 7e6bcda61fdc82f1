"""Works out from a runtime's outcomes for the probes where it puts what.

As for a plan, names come before behaviour: a binding that was fitted to a faulty runtime would take the fault
for the format. Behaviour decides where a name is unusual, and what neither settles is left unread.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from conformance.errors import Blocked
from conformance.model.naming import path_named, paths_named
from conformance.transport.script.binding import each, search, texts, usual_meaning
from conformance.transport.script.outcome import (
    ACCOUNTED,
    CLAIMS,
    NOT_RUN,
    UNMAPPED,
    OutcomeBinding,
    says_something,
    spelled,
    usual_status,
)
from conformance.transport.script.places import entries_at, is_scalar, leaves, one_or_more, step, where

_ECHO = re.compile(r"\b(plan|policy|config\w*|settings|options|request|input|arguments|params)\b.")
_STATUS = re.compile(
    r"\b(status|result|verdict|outcome|conclusion|state|pass\w*|ok|success\w*|green|verified)$"
)
_NOT_STATUS = re.compile(
    r"\b(analy\w+|index|sources?|graph|cache|fresh\w*|stale\w*|impact|fallback|checks?|health)\b"
)
_FAILURES = re.compile(r"\b(exit( code| status)?|return ?code|code|rc|fail\w*)( tests| count)?$")
_UNFINISHED = re.compile(r"\b(queued|pending|running|accepted|started|submitted|progress)\b")
_ENTRY_KEYS = re.compile(r"(test )?(path|file|file ?name|name|id|node ?id|test|target|module)s?|")
_RAN = re.compile(r"\b(select\w*|chosen|picked|executed|ran|run|passed|results)\b")
_TESTS = re.compile(r"\b(tests|test files|targets|specs)\b")
_NOT_TESTS = re.compile(
    r"\b(sources?|evidence|analy\w+|graph|neighbo\w+|predict\w+|candidates?|considered|known|discover\w+|available"
    r"|inventory|total|suite|all|via|chain|edges|because|opaque|uncertain|limitations?)\b"
)
_COMMAND = re.compile(r"\b(commands?|cmds?|argv|args|invocations?)\b")
_LOG = re.compile(
    r"\b(stdout|stderr|output|logs?|tail|excerpt|duration|seconds|time\w*|hash|fingerprint|id)\b"
)
_CHANGES = re.compile(r"\b(chang|modif|touch|dirty|diff)")
_WHOLE = re.compile(r"\b(fall ?back|fell|full|all|whole|everything|escalated|widened)\b")
_DEGRADED = re.compile(r"(?<!not )\bdegrad\w+")
_HEALTHY = re.compile(r"\b(healthy|(analysis|index|graph) (is )?(ok|complete))$")
_SETTING = re.compile(r"\b(on|when|if|allow\w*|requires?|conditions?|rules?)\b")
_REASON = re.compile(r"\b(reasons?|why|causes?|because|explanation|rationale|justification)\b")
_REMARK = re.compile(
    r"\b(notes?|warnings?|messages?|details?|remarks?|triggers?|fall ?backs?|escalations?)\b"
)
_EXPLAINS = re.compile(rf"{UNMAPPED.pattern}|\b(because|maps|fall\w*|fell)\b")


@dataclass(frozen=True)
class Probe:
    """One outcome, with what the case did and the witnesses saw."""

    output: Any
    plan: Any
    is_error: bool
    """By the exit code, the HTTP status or MCP's `isError`."""
    changed: frozenset[str]
    tests: frozenset[str]
    ran: frozenset[str]
    broken: frozenset[str]
    unused: frozenset[str]
    is_full: bool
    """The plan is."""

    def path(self, text: Any) -> str | None:
        return path_named(text, self.changed | self.tests)

    @property
    def is_plain(self) -> bool:
        return not (self.broken or self.unused or self.is_full) and self.ran != self.tests


class Unlearned(Blocked):
    def __init__(self, what: str, example: str, probe: Probe) -> None:
        text = json.dumps(probe.output, ensure_ascii=False)
        advice = f"Put it in [outcome] in conformance.toml, as JMESPath, such as: {example}."
        if not probe.ran and _UNFINISHED.search(spelled(text)):
            advice = "If the call only starts a job, give it `poll` and `until` in conformance.toml."
        change = "a change that breaks a test" if probe.broken else "a harmless change"
        super().__init__(f"cannot tell {what}. {advice} For {change}, the outcome was {text[:1000]}")


def learn(
    given: OutcomeBinding, probes: Mapping[str, Probe], *, runs: bool | None, has_exit_code: bool
) -> tuple[OutcomeBinding, bool]:
    """Fills in what `given` leaves open. Also returns whether it runs tests, which None leaves to be seen."""
    seen, first = _Seen(probes), probes["edit"]
    for key in ("status", *CLAIMS):
        for expression in each(getattr(given, key)):
            is_needed = key in ("status", "tests", "accounted")  # Any other may be absent while all is well.
            if is_needed and all(search(expression, probe.output) is None for probe in probes.values()):
                raise Unlearned(f"what {key} = {expression!r} is: it finds nothing", f'{key} = "a.b"', first)
    if runs is None:
        runs = bool(given.status or seen.any_ran or seen.verdicts())
    if runs and not given.status:
        given = seen.with_status(given, has_exit_code)
    learned = {"tests": seen.run_tests() if runs else seen.chosen_tests(), "full": seen.full()}
    if runs:
        learned |= {"accounted": seen.accounted(), "unmapped": seen.unmapped()}
        learned |= {"degraded": seen.degraded(), "reason": seen.reason()}
    open_keys = {key: one_or_more(tuple(dict.fromkeys(places))) for key, places in learned.items()}
    binding = replace(
        given, **{key: value for key, value in open_keys.items() if getattr(given, key) is None}
    )
    if not (runs or binding.tests):
        raise Unlearned("where the selected tests are (tests)", 'tests = "affected[].path"', first)
    return binding, runs


def _last_key(place: str) -> str:
    """The last that says what the place is about: in `selected[].path`, that is `selected`."""
    keys = [spelled(key) for key in re.sub(r"\b(keys|values|items)\(", "", place).split(".")]
    is_in_entry = not is_scalar(place.rpartition(".")[0])
    return (
        keys[-2]
        if len(keys) > 1 and (not keys[-1] or (is_in_entry and _ENTRY_KEYS.fullmatch(keys[-1])))
        else keys[-1]
    )


def _literal(value: Any) -> str:
    return (
        f"'{value}'"
        if re.fullmatch(r"[\w .-]+", value)
        else "`" + json.dumps(value).replace("`", "\\`") + "`"
    )


class _Seen:
    def __init__(self, probes: Mapping[str, Probe]) -> None:
        self._probes = probes
        self.any_ran = any(probe.ran for probe in probes.values())
        self._values: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
        """By place and probe."""
        for name, probe in probes.items():
            for place, value in leaves(probe.output, probe.path):
                self._values[place or "@"][name].append(value)
        self._places = sorted(filter(self._is_own, self._values), key=lambda place: place.count("."))
        self._plain = [name for name, probe in probes.items() if name == "edit" or probe.is_plain]
        self._plain = [name for name in self._plain if name != "unparsable"]

    def _is_own(self, place: str) -> bool:
        """An outcome may repeat the plan, whose words are not the runtime's claims."""
        pairs = [(search(place, probe.output), search(place, probe.plan)) for probe in self._probes.values()]
        is_repeated = all(own == planned for own, planned in pairs) and any(
            own is not None for own, _ in pairs
        )
        holder = place.rpartition(".")[0]
        return not (is_repeated or any(_ECHO.fullmatch(spelled(key) + ".") for key in holder.split(".")))

    def _at(self, place: str, probe: str) -> Any:
        return search(place, self._probes[probe].output) if probe in self._probes else None

    def _all(self, place: str) -> list[Any]:
        return [value for values in self._values[place].values() for value in values if value is not None]

    def _held(self, place: str, name: str) -> set[str]:
        return set(filter(None, map(self._probes[name].path, self._values[place].get(name, ()))))

    def _is_raised(self, expression: str, *names: str) -> bool:
        """In one of these probes, and in no plain one."""
        is_calm = not any(says_something(self._at(expression, name)) for name in self._plain)
        return is_calm and any(says_something(self._at(expression, name)) for name in names)

    def _status_places(self) -> list[str]:
        return [place for place in self._places if not _NOT_STATUS.search(spelled(place))]

    def verdicts(self) -> list[str]:
        """The places that say in so many words whether tests passed."""

        def is_verdict(place: str, value: Any) -> bool:
            if isinstance(value, bool):
                return bool(re.search(r"\b(passed|green)$", spelled(place)))
            is_plain_word = re.fullmatch(r"(tests |all )?(pass(ed)?|fail(ed)?|green|red)", spelled(value))
            is_plain_key = re.search(r"\b(verdict|conclusion)$", spelled(place)) and usual_status(value)
            return bool(_STATUS.search(spelled(place)) and (is_plain_word or is_plain_key))

        places = filter(is_scalar, self._status_places())
        return [place for place in places if is_verdict(place, self._at(place, "edit"))]

    def with_status(self, given: OutcomeBinding, has_exit_code: bool) -> OutcomeBinding:
        failing = self._probes.get("failing")
        failing = failing if failing and failing.broken & failing.ran else None
        passing = [name for name in self._plain if self._probes[name].ran]

        def tells(place: str) -> bool:
            good, bad = self._at(place, "edit"), self._at(place, "failing")
            is_steady = all(self._at(place, name) == good for name in passing)
            return bool(failing and is_steady and good is not None and bad is not None and good != bad)

        def binding(place: str) -> OutcomeBinding:
            good, bad = self._at(place, "edit"), self._at(place, "failing")
            is_word = isinstance(good, str) and tells(place)
            is_inverted = good is False and bool(_FAILURES.search(spelled(place)))
            passed = good if is_inverted or (is_word and not usual_status(good)) else None
            failed = bad if is_word and not usual_status(bad) else None
            own = {
                "passed": passed if given.passed is None else given.passed,
                "failed": given.failed or failed,
            }
            return replace(given, status=place, **own)

        scalars = list(filter(is_scalar, self._status_places()))
        named = [
            p for p in scalars if _STATUS.search(spelled(p)) and isinstance(self._at(p, "edit"), str | bool)
        ]
        worded = [p for p in scalars if usual_status(self._at(p, "edit")) and " " not in self._at(p, "edit")]
        verdicts = sorted(self.verdicts(), key=lambda place: (place.count("."), not tells(place)))
        if place := next(iter([*verdicts, *filter(tells, (*named, *worded))]), None):
            return binding(place)
        # What is left says "ok" of a failure, or counts failures, or has a status for each test or command.
        calm = [place for place in named if given.meaning_of(self._at(place, "edit")) == "passed"]
        counts = [
            place
            for place in self._tallies()
            if given.meaning_of(self._at(place, "edit")) == "passed" or self._at(place, "edit") is False
            if not failing or self._at(place, "failing") not in (None, self._at(place, "edit"))
            if not failing or given.meaning_of(self._at(place, "failing")) == "failed" or tells(place)
        ]
        exits = has_exit_code and failing and failing.is_error and not self._probes["edit"].is_error
        if calm and failing and (counts or exits):
            what = f"whether {calm[0]}, which is the same when a test fails, is the tests' status (status)"
            raise Unlearned(what, f"status = {json.dumps((counts or calm)[0])}", failing)
        if calm or counts or has_exit_code:
            return binding((calm or counts)[0]) if calm or counts else given
        raise Unlearned("where the status is (status)", 'status = "result.verdict"', self._probes["edit"])

    def _tallies(self) -> Iterator[str]:
        for place in self._status_places():
            words, values = spelled(place), self._all(place)
            if (_FAILURES.search(words) and values and all(isinstance(value, int) for value in values)) or (
                not is_scalar(place) and _STATUS.search(words) and all(map(usual_status, values))
            ):
                yield place
        for place in self._status_places():
            if place.endswith("[]") and _FAILURES.search(spelled(place)):
                yield f"length({place})"

    def _test_places(self) -> list[str]:
        """Those that hold a test in some probe, or whose name says that they would."""
        return [
            place
            for place in self._places
            if not (NOT_RUN.search(words := spelled(place)) or UNMAPPED.search(words))
            if not _CHANGES.search(_last_key(place)) or "test" in _last_key(place)
            if any(self._held(place, name) & probe.tests for name, probe in self._probes.items())
            or (place.endswith("[]") and not self._all(place) and _TESTS.search(_last_key(place)))
        ]

    def _agrees(self, place: str) -> bool:
        """Whether it names the very tests that ran."""
        passes = [probe for probe in self._probes.values() if not probe.broken]
        pairs = [(paths_named(texts(place, probe.output), probe.tests), probe) for probe in passes]
        is_true = all(named == probe.ran if probe.is_plain else named <= probe.ran for named, probe in pairs)
        return is_true and any(named for named, _ in pairs)

    def run_tests(self) -> list[str]:
        def is_claim(place: str) -> bool:
            group = re.split(r"\b(?:select\w*|executed|ran)\b", spelled(place))
            is_aside = _NOT_TESTS.search(group[0]) or ACCOUNTED.search(group[0]) or _LOG.search(group[0])
            # `selected.structural[]` is a part of the selection, and `selected[].via[]` is not.
            is_part = len(group) > 1 and len(re.findall(r"[\[*(]", place)) == 1
            return not is_aside and bool(
                is_part or _RAN.search(key := _last_key(place)) or _TESTS.search(key)
            )

        places = [place for place in self._test_places() if not _COMMAND.search(spelled(place))]
        places = [place for place in places if not self._holds_a_source(place)]
        claims, true = list(filter(is_claim, places)), list(filter(self._agrees, places))
        # A bare `tests` may be all that there are, if another place has those that ran.
        claims = [
            p for p in claims if p in true or _RAN.search(spelled(p)) or not (true and self._lists_all(p))
        ]
        commands = (
            re.sub(r"\[\*\]\[\d+\]$", "[][]", p) for p in self._places if _COMMAND.search(_last_key(p))
        )
        return claims or true[:1] or [*filter(self._agrees, commands)][:1]

    def _holds_a_source(self, place: str) -> bool:
        return any(self._held(place, name) - probe.tests for name, probe in self._probes.items())

    def _lists_all(self, place: str) -> bool:
        return all(self._held(place, name) >= probe.tests for name, probe in self._probes.items())

    def chosen_tests(self) -> list[str]:
        """For a tool that only chooses, any place that may be a part of its choice is taken for one."""
        if isinstance(self._probes["edit"].output, str):
            return ["@"]
        places = self._test_places()
        places = [p for p in places if not (self._lists_all(p) and _NOT_TESTS.search(spelled(p)))]
        prose = [
            place
            for place in self._places
            if not NOT_RUN.search(spelled(place))
            if any(
                paths_named(texts(place, each.output), each.tests - each.changed)
                for each in self._probes.values()
            )
        ]
        chosen = [place for place in places if not self._lists_all(place)] or places or prose
        return [self._only_marked(place) for place in chosen]

    def _only_marked(self, place: str) -> str:
        marks = (
            key for key, values in self._fields(place).items() if any(value is False for value in values)
        )
        mark = next(
            (key for key in marks if re.search(r"\b(selected|affected|impacted|run)$", spelled(key))), None
        )
        return where(place, mark) if mark else place

    def _fields(self, place: str) -> dict[str, list[Any]]:
        """The values that the entries at a place have, by how a condition refers to them."""
        fields, has_entries = defaultdict(list), re.fullmatch(r"keys\([^\[*]*\)|[^\[*]*\[\]\.[^\[*.]+", place)
        for probe in self._probes.values() if has_entries else ():
            for entry in search(entries_at(place)[0], probe.output) or ():
                pairs = (
                    [(step("@", k), v) for k, v in entry.items()]
                    if isinstance(entry, dict)
                    else [("@", entry)]
                )
                for key, value in pairs:
                    fields[key].append(value)
        return fields

    def full(self) -> list[str]:
        found = []
        for place in filter(is_scalar, self._places):
            values = self._all(place)
            if names := [value for value in values if usual_meaning(value) == "full" or _is_fallback(value)]:
                found += [f"{place} == {_literal(name)}" for name in names]
            elif True in values and _WHOLE.search(spelled(place)) and not _is_a_cause(place):
                found += [place] if all(isinstance(value, bool) for value in values) else []
        return [each for each in found if self._is_raised(each, "unused", "full", "unparsable")]

    def _source_places(self) -> list[str]:
        """Those that hold a changed file that is in use, the fullest first."""
        counts = {
            place: sum(
                len(self._held(place, name) & probe.changed - probe.unused)
                for name, probe in self._probes.items()
            )
            for place in self._places
            if self._holds_a_source(place) and not UNMAPPED.search(spelled(place))
        }
        return sorted(filter(counts.get, counts), key=lambda place: -counts[place])

    def _by_entry(self) -> Iterator[tuple[str, str | None]]:
        """Where a file's entry says whether it is accounted for: those that are, and the others."""
        for place in self._source_places():
            for field, values in self._fields(place).items():
                name, is_flag = spelled(field) or _last_key(place), all(isinstance(v, bool) for v in values)
                words = {
                    value for value in values if isinstance(value, str) and re.fullmatch(r"[\w-]+", value)
                }
                if is_flag and (UNMAPPED.search(name) or ACCOUNTED.search(name)):
                    yes, no = where(place, field), where(place, f"!({field})")
                    yield (no, yes) if UNMAPPED.search(name) else (yes, no)
                elif any(UNMAPPED.search(spelled(word)) or ACCOUNTED.search(spelled(word)) for word in words):
                    word = _literal(
                        min((w for w in words if UNMAPPED.search(spelled(w))), default="unmapped")
                    )
                    yield where(place, f"{field} != {word}"), where(place, f"{field} == {word}")
                elif not ACCOUNTED.search(spelled(place)) and field != "@" and ACCOUNTED.search(name):
                    yield where(place, field), None

    def accounted(self) -> list[str]:
        chosen: list[str] = []
        covered: set[tuple[str, str]] = set()
        marked = [accounted for accounted, _ in self._by_entry()]
        for place in self._source_places():
            held = {(name, path) for name in self._probes for path in self._held(place, name)}
            if ACCOUNTED.search(spelled(place)) and held - covered and not self._is_evidence(place):
                chosen.append(place)
                covered |= held
        if chosen and not any(accounted.startswith(entries_at(chosen[0])[1][:-6]) for accounted in marked):
            return chosen
        empty = [p for p in self._places if not self._all(p) and re.match(r"accounted\b", _last_key(p))]
        return marked[:1] or chosen or empty[:1]

    def _is_evidence(self, place: str) -> bool:
        """Such as the chain of imports within a file's entry."""
        return len(re.findall(r"\[\]|\*", place)) > 1

    def _flags(self, name: re.Pattern[str], *probes: str) -> list[str]:
        """By its name, or by a word that appears there only in these probes."""
        found = []
        for place in self._places:
            words, values = spelled(place), self._all(place)
            is_once = is_scalar(place.removesuffix("[]")) and not _SETTING.search(words)
            if holder := _up_to(name, place):
                is_flag = is_once and all(isinstance(value, bool) for value in values)
                is_plain = is_flag or not any(says_something(self._at(holder, each)) for each in self._plain)
                found += [holder] if is_plain and not _SETTING.search(words) else []
            elif is_once:
                said = {
                    v for v in values if isinstance(v, str) and " " not in v and name.fullmatch(spelled(v))
                }
                form = "contains(%s, %s)" if place.endswith("[]") else "%s == %s"
                tests = (form % (place, _literal(word)) for word in sorted(said))
                found += [test for test in tests if self._is_raised(test, *probes)]
        return found

    def unmapped(self) -> list[str]:
        marked = [unmapped for _, unmapped in self._by_entry() if unmapped]
        return self._flags(UNMAPPED, "unused") + marked[:1]

    def degraded(self) -> list[str]:
        healthy = (place for place in self._places if is_scalar(place) and _HEALTHY.search(spelled(place)))
        inverted = [f"{place} == `false`" for place in healthy]
        return self._flags(_DEGRADED, "unparsable") + [
            f for f in inverted if self._is_raised(f, "unparsable")
        ]

    def reason(self) -> list[str]:
        """All the places where one may be, since an outcome is blamed only if none holds any."""
        falls_back, named, others = ("unused", "unparsable"), [], []
        for place in self._places:
            words, values = spelled(place), self._all(place)
            is_text = all(isinstance(value, str) and not usual_meaning(value) for value in values)
            if not is_text or _COMMAND.search(words) or _LOG.search(_last_key(place)):
                continue
            is_calm = not any(says_something(self._at(place, name)) for name in self._plain)
            if (holder := _up_to(_REASON, place)) and (is_calm or is_scalar(place.removesuffix("[]"))):
                named.append(holder)
            elif is_calm and _REMARK.search(words) and not self._holds_a_path(place):
                named.append(place)
            elif any(_EXPLAINS.search(spelled(value)) for value in self._values[place].get("unused", ())):
                others += [] if self._holds_a_path(place) else [place]
            elif self._is_raised(place, *falls_back) and not self._holds_a_path(place):
                others += [place] if all(" " in value for value in values) else []
        if any(says_something(self._at(place, "unused")) for place in named):
            return named
        is_plainly_named = any(_REASON.search(spelled(place)) or "back" in spelled(place) for place in named)
        return named + others if others or is_plainly_named else []

    def _holds_a_path(self, place: str) -> bool:
        return any(self._held(place, name) for name in self._probes)


def _up_to(name: re.Pattern[str], place: str) -> str | None:
    """The place, cut after the first key that has the name. None if no key has it."""
    keys = re.sub(r"^keys\((.*)\)$", r"\1", place).split(".")
    last = next((position for position, key in enumerate(keys) if name.search(spelled(key))), None)
    return None if last is None else re.sub(r"(\[\*?\]|\[\d+\])+$", "", ".".join(keys[: last + 1]))


def _is_fallback(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"(full )?fall ?back( full)?", spelled(value)))


def _is_a_cause(place: str) -> bool:
    return any(pattern.search(spelled(place)) for pattern in (UNMAPPED, _DEGRADED, _SETTING, ACCOUNTED))
