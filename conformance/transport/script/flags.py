"""Finds out which of the flags in a script's --help pass a base, a release and a list of files.

A flag with a plain name is taken if the script accepts it, even without the right effect: one that is
accepted and ignored is a fault, and must not pass for a feature that the script lacks.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from conformance.transport import Result
from conformance.transport.script import probes

if TYPE_CHECKING:
    from conformance.transport.script import ScriptTarget

_PLAIN = {
    "base": "--(base|base-(ref|rev|revision|branch|commit)|since|against)",
    "release": "--((is|for)-)?release",
    "files": "--(files|paths|changed|changed-(files?|paths?))(-from)?",
}
_LIKELY = {
    "base": "base|since|against|--from|ref|rev|compare|diff|branch|target",
    "release": "release|ship|publish",
    "files": "file|path|change|only|stdin",
}
_FORMS = {
    "base": (" {base}", "={base}"),
    "release": ("",),
    "files": (" {files}", " {file}", " {files,}", "={files,}", " /dev/stdin < {files}", " < {files}"),
}
_PARAMS: dict[str, dict[str, Any]] = {
    "base": {"base": probes.BASE},
    "release": {"release": True},
    "files": {"changed_files": [probes.IDLE, probes.STAGED]},
}
# These would make the script write, or read its policy from elsewhere.
_NOT_TRIED = re.compile("out|write|save|log|config|policy|repo|root|dir|cache|fetch|remote|notes")


def help_of(target: "ScriptTarget", folder: Path, environment: dict[str, str]) -> str:
    finished = replace(target, argv=(*target.argv, "--help")).probe("no change", folder, environment)[0]
    return (finished.stdout + finished.stderr).decode(errors="replace")


def offers(key: str, text: str) -> Iterator[str]:
    """The ways of passing it that the help suggests, the likeliest first."""
    flags = [
        flag for flag in dict.fromkeys(re.findall(r"--[a-z][\w-]*", text)) if not _NOT_TRIED.search(flag)
    ]
    for flag in sorted(flags, key=lambda flag: not _is_plain(key, flag, text)):
        if key == "release" and re.search(rf"{flag}[ =][{{<(\[]?[\w,|]*\brelease\b", text):
            yield f"{flag} release"
        elif re.search(_LIKELY[key], flag):
            yield from (flag + form for form in _FORMS[key])
        elif key == "release" and re.search(rf"{flag}[ =](?:(?!--).)*\brelease\b", text, re.DOTALL):
            yield f"{flag}=release"  # Only its description says so, so it must work to be taken.
    if key == "files" and re.search(r"(?<![\w-])(file|path|changed)\w*>? ?\]?\.\.\.", text, re.I):
        yield from ("{files}", "-- {files}")


def _is_plain(key: str, offer: str, text: str) -> bool:
    flag = re.split("[ =]", offer)[0]
    if key == "files" and flag in ("--file", "--path"):  # These may as well name where the plan goes.
        return bool(re.search(rf"{flag} \w+\s+(an? |one )?changed (file|path)", text, re.I))
    is_named = re.fullmatch(_PLAIN[key], flag.replace("_", "-"))
    return bool(is_named or offer.endswith(" release") or offer == "{files}")


def working_offer(
    key: str,
    text: str,
    target: "ScriptTarget",
    folder: Path,
    environment: dict[str, str],
    *,
    is_wary: bool = False,
) -> str | None:
    """A wary search, whose result no one will look over, tries only what can hardly mean anything else."""

    def plan(offer: str | None) -> tuple[str, set[str]] | None:
        trial = replace(target, binding=msgspec.structs.replace(target.binding, **{key: offer}))
        name, params = "a base" if key == "base" else "edit", _PARAMS[key] if offer else {}
        answer = trial.read(*trial.probe(name, folder, environment, params))
        return (
            (answer.value["strategy"], set(answer.value["changed_files"]))
            if isinstance(answer, Result)
            else None
        )

    tried = [each for each in offers(key, text) if not is_wary or _is_plain(key, each, text)]
    without, ignored = tried and plan(None), None
    for offer in tried:
        if (found := plan(offer)) is None:
            continue
        due = {probes.STAGED} if key == "base" else set(_PARAMS["files"]["changed_files"])
        if found[0] == "full" if key == "release" else due <= {path.removeprefix("./") for path in found[1]}:
            return offer
        is_plain = offer.split()[0] == f"--{key}" if is_wary else _is_plain(key, offer, text)
        if found == without and is_plain:
            ignored = ignored or offer
    return ignored


def learn(target: "ScriptTarget", folder: Path, environment: dict[str, str]) -> dict[str, str | None]:
    """The flags that conformance.toml says nothing of."""
    keys = [key for key in _PLAIN if getattr(target.binding, key) is None]
    text = help_of(target, folder, environment) if keys else ""
    # A script that takes no notice of --help prints a plan, which may quote the flags of other programs.
    text = "" if text.lstrip().startswith("{") else text
    return {key: working_offer(key, text, target, folder, environment, is_wary=True) for key in keys}
