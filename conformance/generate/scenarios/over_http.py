"""Cases that only a server can be given."""

from conformance.contract import ROLE_OF_METHOD
from conformance.generate.draw import Draw
from conformance.generate.walk.codebase import Codebase
from conformance.generate.walk.graphs import simple_analysis
from conformance.model import steps as s

SURFACE = "http-surface"
"""The scenario, and the strategy, whose requests Schemathesis draws."""
_WORKSPACES = 4


def method_of(step: s.Step) -> str | None:
    """The role's method that the step asks, if it asks one."""
    if isinstance(step, s.Plan):
        return "plan" if step.ask else None
    return "execute" if isinstance(step, s.Execute) else "accept" if isinstance(step, s.Accept) else None


def surface(draw: Draw) -> None:
    """A real workspace, and one good request for each role, for Schemathesis's bodies to borrow from."""
    codebase = Codebase(draw)
    codebase.build({}, tests=2)
    codebase.change_module()
    draw.do(s.Handshake(), *_good_requests(codebase, codebase.changes()))


def overlap(draw: Draw) -> None:
    """Workspaces that differ in every answer are asked one by one, and then all at once."""
    codebase = Codebase(draw)
    # A server that never waits in the middle of a selection still waits for a command.
    policy = {"fallback": codebase.command(), "full_suite_triggers": ["release"]}
    codebase.build(policy, tests=2)
    for number in range(_WORKSPACES):
        if number:
            draw.do(s.Twin())
        codebase.listed.append(path := draw.pick(codebase.modules))
        draw.do(s.Write(path, codebase.source() + "\n" * draw.fresh_number()))
        draw.do(*_good_requests(codebase, s.Changes()))
        if draw.has("executor"):
            codebase.plan("release", s.Changes(release=True))
            draw.do(s.Execute("release", run=True))
    draw.do(s.Overlap())


def _good_requests(codebase: Codebase, changes: s.Changes) -> list[s.Step]:
    analysis = simple_analysis(codebase, codebase.plan(changes=changes))
    good: dict[str, s.Step] = {
        "plan": s.Plan(changes),
        "execute": s.Execute("plan", run=False, analysis=analysis),
        "accept": s.Accept("plan", changes),
    }
    return [step for method, step in good.items() if codebase.draw.has(ROLE_OF_METHOD[method])]
