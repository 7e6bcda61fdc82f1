"""Runs that end differently from one time to the next, and a fallback command with more ways to end."""

from conformance.model.witnesses import FALLBACK_TEXT

FLAKE_FILE = ".cache/conformance-flake"
"""What is flaky fails if it finds this file, and removes it. The suite puts it there before a call."""
FLOOD_BYTES = 17_000_000
"""A flood is not UTF-8, and its last words are those of a pass."""

VARIED_FALLBACK_TEXT = FALLBACK_TEXT.replace(
    '  *) exit "$1" ;;\n',
    f"""\
  flaky) ! rm {FLAKE_FILE} 2>/dev/null ;;
  floods*)
    head -c {FLOOD_BYTES} /dev/zero; head -c 1100000 /dev/zero >&2; printf '\\377\\n3 passed\\n'
    [ "$1" = floods ] ;;
  terminated) kill -TERM $$; exit 143 ;;
  *) exit "$1" ;;
""",
)


def ends_well(ending: str, *, flakes: bool) -> bool:
    """`ending` is a test's behaviour, or the fallback command's first argument."""
    return ending in ("passes", "0", "noisy", "floods", "empty") or (ending == "flaky" and not flakes)
