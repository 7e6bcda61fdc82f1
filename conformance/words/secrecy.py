"""What looks like a secret. Words are published in a certificate, so a doubtful one is skipped."""

import os
import re

_NAME = (
    r"token|secret|passw(or)?d|pass_?phrase|credential|auth(?!or(?!iz))|bearer|webhook"
    r"|(?<![a-z])(pwd|pass|pin|salt|dsn)(?![a-z])|(?-i:KEY\b)"
    r"|(api|access|private|signing|licen[cs]e|encryption|master|hmac|app|client|ssh)[_-]?key"
)
_NAMED = re.compile(_NAME, re.IGNORECASE)
_VALUE = re.compile(
    rf"""(?i:{_NAME})\w*["']?\s*[=:]\s*\S | \b(Bearer|Basic)\ +\S | ://[^/\s]*@ | PRIVATE\ KEY | ://\S*[?&]\w+=
    | \b(gh[pousr]_|github_pat_|glpat-|[sprw]k[-_](live|test|proj|ant)|sk-
         |xox[a-z]-|AKIA|ASIA|AIza|eyJ|npm_|pypi-|hf_)[\w-]{{8}}
    | \b[\da-fA-F]{{8}}(-[\da-fA-F]{{4}}){{3}}""",
    re.VERBOSE,
)
_FILE = re.compile(r"^\.env|\.env$|\.(pem|key|p12|pfx)$|^id_|^\.(netrc|npmrc|pypirc)$", re.IGNORECASE)


def is_secret_file(name: str) -> bool:
    return bool(_FILE.search(name) or _NAMED.search(name))


def names_a_secret(code: str) -> bool:
    """Whether a literal that follows this code may be one."""
    return bool(_NAMED.search(code))


def held_secrets() -> tuple[str, ...]:
    """The values of this process's variables that are named as secrets. A short one is a setting."""
    return tuple(value for name, value in os.environ.items() if len(value) >= 8 and _NAMED.search(name))


def looks_secret(text: str) -> bool:
    return bool(_VALUE.search(text)) or any(map(_is_random, re.findall(r"[A-Za-z\d+]{12,}", text)))


def _is_random(run: str) -> bool:
    """A name has few changes between digits, capitals and small letters."""
    changes = len(re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]", run.lower() if run.isupper() else run))
    return changes * 4 > len(run)
