"""`repro.sh`: a failure as a shell script that needs no part of the suite.

The script rebuilds the workspace, sends the requests, and then asks whether the fault still shows.
"""

import os
import re
from collections.abc import Iterator, Sequence

from conformance.engine.saved import Failure, SavedCase, failure_of
from conformance.model import steps as s
from conformance.model.capabilities import Capabilities
from conformance.model.settings import CI_VARIABLE, REPOSITORY_VARIABLE
from conformance.printing import printable
from conformance.repro import facts, shell
from conformance.repro.recorder import Recorder
from conformance.repro.runtime_symptoms import RuntimeSymptoms
from conformance.repro.shell import word
from conformance.repro.symptoms import Symptoms
from conformance.transport.attachment import options_in
from conformance.transport.concealment import MARK

_NOT_INHERITED = re.sub(r"\s", "", f"{CI_VARIABLE.pattern}|{REPOSITORY_VARIABLE.pattern}").replace(
    r"\w", "[A-Z_]"
)
_HEAD = r"""#!/bin/sh
# Shows one failure of an implementation of the test-scope contract. It rebuilds the workspace with git,
# sends the requests, and prints each answer. Run it from the folder in which the suite was run.
# To try another build, set IMPLEMENTATION to its command or URL.
# It exits with 1 while the fault shows, 0 once it is gone and 125 if it cannot tell, for `git bisect run`.
start=$PWD
work=$(mktemp -d) && mkdir "$work/files" && top=$(cd "$work/files" && pwd -P) || exit 125
trap 'exit 130' INT TERM
export PYTHONDONTWRITEBYTECODE=1 # Python could take one commit's byte code for the next one's.
say() { printf '%s\n' "$*" | LC_ALL=C tr '\000-\010\013-\037\177' '[?*]'; }"""


def script_for(saved: SavedCase, arguments: Sequence[str], capabilities: Capabilities) -> str | None:
    """`arguments` are the options that name the target."""
    # A script would hold a copy of all the user's code.
    if not saved.exchanges or any(isinstance(step, s.Import) for step in saved.case.steps):
        return None
    # A shell could not put a concealed value back into a request that is already encoded.
    if any(line.startswith("calls") and MARK.search(line) for line in capabilities.transport.binding):
        return None
    options = options_in(arguments)
    recorder = Recorder(saved, options, capabilities)
    try:
        recorder.play()
        return "\n".join(_lines(recorder, options, failure_of(saved))) + "\n"
    finally:
        recorder.scratch.clear()


def _lines(recorder: Recorder, options: list[tuple[str, str]], failure: Failure) -> Iterator[str]:
    yield _HEAD
    yield from shell.secrets(options, recorder.abilities)
    if shared := dict(options).get("--workspaces"):
        yield f"shared=$(cd {word(os.path.join('.', shared))} && pwd -P) || exit 125"
    yield f"unset $(env | sed -nE 's/^({_NOT_INHERITED})=.*/\\1/p') _none"
    yield from recorder.functions
    yield f"trap 'for n in $(seq {recorder.processes}); do stop $n; done' EXIT\n"
    yield from recorder.lines[: recorder.end]
    yield f"\nsay; say The workspace is in {recorder.place(recorder.runner.workspaces.current.top)}"
    yield f"say {word(printable(f'The suite found {failure.name}: {failure.fact}'))}"
    yield from _verdict(recorder, failure)


def _verdict(recorder: Recorder, failure: Failure) -> list[str]:
    history, last = recorder.runner.history, len(recorder.answers)
    symptoms = RuntimeSymptoms if recorder.abilities.reads_outcome else Symptoms
    is_shown = recorder.end is not None and history.calls
    symptom = is_shown and symptoms(failure, history.calls[-1], history, recorder.number_of).choose()
    if not symptom:
        return [_cannot_tell("a shell cannot see this fault. Use `conformance replay`.")]
    if not recorder.abilities.speaks_wire:
        started = "! " + facts.question("has", last, "exit", ["126", "127"])
    else:
        started = facts.question("holds", 1, "answered") if last > 1 else ":"
    unreadable = _cannot_tell("the implementation gave no answer that would show the fault.")
    return [
        f'{symptom.expected} > "$work/expected"',
        f'{facts.question("part", last, symptom.pattern)} > "$work/got"',
        "show Expected: expected got; show Got: got expected",
        f"{started} && {{ {symptom.can_tell}; }} || {{ {unreadable}; }}",
        f"if {symptom.shows}; then say 'FAILED: the fault shows.'; exit 1; fi",
        "say 'PASS: the fault is gone.'",
    ]


def _cannot_tell(reason: str) -> str:
    return f"say {word(f'CANNOT TELL: {reason}')}; exit 125"
