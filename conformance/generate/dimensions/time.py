"""What happens between two calls to one process, for what it remembers when it should not."""

from msgspec.structs import replace

from conformance.generate.draw import Draw, Value, does
from conformance.model import steps as s

_CLEAN, _CHANGED = "notes/clean.txt", "notes/changed.txt"
_YEAR = 365 * 24 * 3600


def _edited(name: str, step: s.Write) -> Value:
    """Every version has the same size, and follows the last within a second unless the call took longer."""

    def setup(draw: Draw) -> None:
        draw.commit(s.Write(_CLEAN, "version 0\n"), s.Write(_CHANGED, "version 0\n"))

    return Value(name, setup, does(s.Write(_CHANGED, "version 1\n")), does(step))


_AGAIN = s.Write(_CHANGED, "version 2\n")
EDIT = (
    Value("none"),
    _edited("changed-again", _AGAIN),
    _edited("clean-file", replace(_AGAIN, path=_CLEAN)),
    _edited("older-file", replace(_AGAIN, age=_YEAR)),
)


def _give_up(draw: Draw) -> None:
    """Git neither switches nor stashes in the middle of a merge."""
    if draw.world.merging:
        draw.do(s.Reset())


def _branch_off(draw: Draw) -> None:
    draw.do(s.SetRef("elsewhere"))
    draw.commit(s.Write("notes/lately.txt", "only since then\n"))


def _switch(draw: Draw) -> None:
    _give_up(draw)
    draw.do(s.Switch("elsewhere"))


def _reset(draw: Draw) -> None:
    _give_up(draw)
    # A soft one moves neither the index nor a file, and with `HEAD` on a branch not `.git/HEAD` either.
    draw.do(s.Reset("elsewhere", draw.pick(("soft", "soft", "mixed", "hard"))))


def _stash(draw: Draw) -> None:
    _give_up(draw)
    draw.do(s.Stash())


GIT_COMMAND = (
    Value("none"),
    Value("commit", event=lambda draw: draw.do(s.Commit(stage_all=draw.chance(50)))),
    Value("switch", _branch_off, event=_switch),
    Value("reset", _branch_off, event=_reset),
    Value("stash", event=_stash),
)


def visits(count: int) -> Value:
    return Value(f"{count}-workspaces", event=does(s.Visit(count)), needs=("wire-format",))


PROCESS = (Value("same"), visits(3))
