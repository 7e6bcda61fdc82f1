"""What is run, and how it ends."""

from conformance.generate.draw import Value
from conformance.model.steps import Behaviour

ENDINGS: dict[str, tuple[tuple[Behaviour, ...], tuple[str, ...]]] = {
    "passes": (("passes", "noisy"), ("floods", "0")),
    "fails": (("floods-and-fails", "fails-late", "fails"), ("floods-and-fails", "1")),
    "breaks-down": (
        ("errors-in-teardown", "uncollectable", "errors", "interrupted", "killed"),
        ("5", "127", "terminated", "killed"),
    ),
    "flaky": (("flaky",), ("flaky",)),
}
"""The ways to end so: for a test, and as the fallback command's first argument."""

ENDING = (Value("not-run"), *map(Value, ENDINGS))
RUNNER = (Value("fallback-command"), Value("selected-tests"), Value("whole-suite"))
IN_TURN: tuple[Behaviour, ...] = (
    *("floods", "killed", "floods-and-fails", "passes", "uncollectable", "errors-in-teardown", "interrupted"),
)
"""For one selection in one workspace, where what is left of one run may be taken for the next."""
