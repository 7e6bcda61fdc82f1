"""How tests and fallback commands show that they ran."""

from conformance.model.paths import to_bytes

WITNESS_FILE = ".cache/conformance-witness"
WITNESS_FOLDER = f"{WITNESS_FILE}.d"
"""An empty folder in it stands for a line of the file, which is its name."""
EXECUTOR_FOLDERS = (".cache", "__pycache__", ".pytest_cache", "node_modules")
GITIGNORE = "".join(f"{folder}/\n" for folder in EXECUTOR_FOLDERS)

FALLBACK_SCRIPT = "tools/verify.sh"
# Its first argument says how it ends. Each argument is recorded in hex, which shows what a shell did to it.
FALLBACK_TEXT = f"""#!/bin/sh
mkdir -p .cache
echo "command $(printf '%s\\0' "$@" | od -An -v -tx1 | tr -d ' \\n')" >> {WITNESS_FILE}
case "$1" in
  noisy) yes '1 failed' | head -n 200000; yes 'FAILED' | head -n 200000 >&2 ;;
  killed) kill -9 $$ ;;
  *) exit "$1" ;;
esac
"""
MISSING_PROGRAM = "./no-such-program"


def record_of(path: str) -> str:
    """What a test file appends to the witness file when it runs, as the inside of a string literal."""
    return f"test {to_bytes(path).hex()}\\n"


ORPHAN = "unused"
"""The stem of a source file that no test depends on or names."""
SKIPPED = "shelved"
"""It is in the name of a test that the runner skips, beside one that passes."""
