"""What is run, and how it ends."""

from conformance.generate.draw import Value
from conformance.model.steps import Behaviour

ENDINGS: dict[str, tuple[tuple[Behaviour, ...], tuple[str, ...]]] = {
    "passes": (("passes", "floods", "noisy"), ("floods", "0")),
    "fails": (("floods-and-fails", "fails-late", "fails"), ("floods-and-fails", "1")),
    "errors": (("errors-in-teardown", "uncollectable", "errors"), ("5", "2", "127")),
    "killed": (("interrupted", "killed"), ("terminated", "killed")),
    "flaky": (("flaky",), ("flaky",)),
}
"""The ways to end so: for a test, and as the fallback command's first argument."""

ENDING = (Value("not-run"), *map(Value, ENDINGS))
RUNNER = (Value("fallback-command"), Value("selected-tests"), Value("whole-suite"))
