"""Says why a wrapper script cannot run as it was saved, where the system would say only "no such file"."""

import codecs
import os
import shutil
from collections.abc import Sequence

_SHELLS = ("sh", "bash", "dash", "ksh", "zsh")
_CRLF = "has CRLF line ends; save it with LF"


def obstacle(program: str, cwd: str, environment: dict[str, str]) -> str | None:
    """Only what is certain to keep the program from starting."""
    if "/" not in program:
        program = shutil.which(program, path=environment.get("PATH", os.defpath)) or ""
    line = _first_line(cwd, program)
    if line.startswith(codecs.BOM_UTF8 + b"#!"):
        return "it begins with a byte-order mark; save it as UTF-8 without one"
    words = line[2:].replace(b"\t", b" ").strip(b" \n").split(b" ", 1) if line.startswith(b"#!") else []
    if not (words and words[0]):
        return None
    is_looked_up = words[0].endswith(b"/env") and not words[-1].lstrip().startswith(b"-")
    if words[-1 if is_looked_up else 0].endswith(b"\r"):
        return f"it {_CRLF}"
    if not os.path.exists(os.path.join(cwd, interpreter := os.fsdecode(words[0]))):
        return f"its first line names {interpreter!r}, which does not exist"
    return None


def advice(argv: Sequence[str], cwd: str) -> str:
    """For the end of a cause, when a command ended before it ever answered: a likely reason, or nothing."""
    candidates = argv[1:] if os.path.basename(argv[0]) in _SHELLS else argv[:1]
    script = next((word for word in candidates if not word.startswith("-")), "")
    return f"; {script!r} {_CRLF}" if _first_line(cwd, script).endswith(b"\r\n") else ""


def _first_line(cwd: str, name: str) -> bytes:
    path = os.path.join(cwd, name)
    try:
        if not os.path.isfile(path):
            return b""
        with open(path, "rb") as file:
            return file.readline(1024)
    except OSError:
        return b""
