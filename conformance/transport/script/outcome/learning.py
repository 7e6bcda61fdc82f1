"""Works out from a runtime's outcomes for the probes where it puts each claim.

A field is known by how it varies between the probes, or by its name. Neither is enough alone: a runtime has
words of its own, and a fault takes away the very variation that would show a field. What neither settles is
left unread.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from conformance.transport.script.binding import each
from conformance.transport.script.outcome import OutcomeBinding
from conformance.transport.script.outcome.accounts import find_accounted, find_unmapped
from conformance.transport.script.outcome.fallback import find_degraded, find_full, find_reason
from conformance.transport.script.outcome.seen import (
    Outcomes,
    Probe,
    unlearned,
)
from conformance.transport.script.outcome.selection import find_chosen, find_run
from conformance.transport.script.outcome.status import verdicts, with_status
from conformance.transport.script.places import one_or_more


def learn(
    given: OutcomeBinding, probes: Mapping[str, Probe], *, runs: bool | None, has_exit_code: bool
) -> tuple[OutcomeBinding, bool]:
    """Fills in what `given` leaves open. Also returns whether it runs tests, which None leaves to be seen."""
    seen = Outcomes(probes)
    for key in ("status", "tests", "accounted"):  # Any other may be absent while all is well.
        for place in each(getattr(given, key)):
            if seen.finds_nothing(place):
                raise unlearned(
                    f"what {key} = {place!r} is: it finds nothing", f'{key} = "a.b"', probes["edit"]
                )
    if runs is None:
        runs = bool(given.status or any(probe.ran for probe in probes.values()) or verdicts(seen))
    found = {"tests": find_run(seen) if runs else find_chosen(seen), "full": find_full(seen)}
    if runs:
        given = given if given.status else with_status(given, seen, has_exit_code)
        found |= {"accounted": find_accounted(seen), "unmapped": find_unmapped(seen)}
        found |= {"degraded": find_degraded(seen), "reason": find_reason(seen)}
    elif not (given.tests or found["tests"]):
        raise unlearned("where the selected tests are (tests)", 'tests = "affected[].path"', probes["edit"])
    open_keys = (key for key in found if getattr(given, key) is None)
    return replace(given, **{key: one_or_more((*dict.fromkeys(found[key]),)) for key in open_keys}), runs
