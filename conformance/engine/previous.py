"""Plays a case on the previous build too, and finds where the two builds differ."""

from msgspec.structs import replace

from conformance import limits
from conformance.engine.harness import Harness
from conformance.engine.runner import history_of
from conformance.errors import Blocked
from conformance.model import steps as s
from conformance.model.capabilities import Capabilities
from conformance.model.case import Case
from conformance.rules import Finding, against
from conformance.rules.history import Call, History
from conformance.transport import Death

_NOT_COMPARED = s.Check | s.Wait | s.Visit | s.Overlap | s.Send | s.Handshake | s.Restart


class Comparison:
    """One worker's harnesses of the two builds, and what it has learned of them."""

    def __init__(self, new: Harness, old: Harness, declared: Capabilities) -> None:
        self._new, self._old, self._declared = new, old, declared
        self._hangs = 0
        self._noise: set[tuple[str, ...]] = set()
        """The fields of an answer that were seen to differ between two plays by one build, such as a time."""

    def compare(self, case: Case, new: History, *, confirms: bool) -> tuple[int, dict[str, Finding]]:
        """The number of calls that both builds answered, and the differences by name.

        To confirm them, both builds play the case again in fresh processes.
        """
        case = _with_compared_calls(case, new)
        old = self._play_previous(case)
        found = against.differences(old, new, self._noise)
        plays = 0
        while confirms and any(plays < _plays_to_confirm(each) for each in found.values()):
            self._new.stop_processes()
            self._old.stop_processes()
            again = self._play_previous(case), history_of(case, self._new, new.capabilities)
            self._noise |= against.noise_between(old, again[0]) | against.noise_between(new, again[1])
            plays, steady = plays + 1, found.keys() & against.differences(*again, self._noise).keys()
            # With more noise known, a difference may be gone, or show at another call.
            found = against.differences(old, new, self._noise)
            found = {name: each for name, each in found.items() if name in steady}
        answers = ((before.answer, now.answer) for before, now in against.pairs(old, new))
        return sum(not any(isinstance(each, Death) for each in both) for both in answers), found

    def _play_previous(self, case: Case) -> History:
        """It may crash where the new build was mended, but one that is gone can be compared with nothing."""
        try:
            history = history_of(case, self._old, self._declared)
            death = next((call.answer for call in history.calls if isinstance(call.answer, Death)), None)
            self._hangs += bool(history.timed_out or (death and death.is_hang))
            if self._hangs >= limits.DEATHS_IN_A_ROW:
                raise Blocked("it keeps outlasting --timeout")
            if death and not self._declared.transport.starts_process:
                self._old.shake_hands()
        except Blocked as error:
            raise Blocked(f"the previous build (--against): {error}") from error
        return history


def _plays_to_confirm(difference: Finding) -> int:
    """An executor may rightly run everything now and then, and a duration may happen to repeat itself."""
    return 7 if difference.call.method == "execute" else 3 if difference.rule == "against.other-format" else 1


def _with_compared_calls(case: Case, new: History) -> Case:
    """Without what only a rule would look at, so that two builds take less than twice as long as one."""
    asked: list[object] = []
    wanted = set()
    for call in filter(against.is_compared, new.calls):
        if call.method != "plan" or (request := _request(call)) not in asked:
            asked += [request] if call.method == "plan" else []
            wanted.add(call.step)

    def kept(position: int, step: s.Step) -> s.Step:
        if isinstance(step, s.Plan):
            # With no judgement to make, one call does where a contrast of remotes takes several.
            # A named plan stays as it is, since a consumer is later offered its hashes.
            return replace(step, ask=position in wanted, is_judged=step.is_judged and bool(step.name))
        is_idle = isinstance(step, _NOT_COMPARED) or (isinstance(step, s.Request) and position not in wanted)
        return s.Wait(0) if is_idle else step

    steps = case.steps[: max(wanted, default=-1) + 1]
    return replace(case, steps=tuple(kept(*each) for each in enumerate(steps)))


def _request(call: Call) -> object:
    params = {key: value for key, value in call.params.items() if key != "workspace_id"}
    return call.shown_plan, params, call.world.content_key()
