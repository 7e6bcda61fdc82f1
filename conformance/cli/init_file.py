"""The text of the conformance.toml that `init` writes, or updates."""

import textwrap
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from conformance.transport import hooks
from conformance.transport.attachment import FOR_RUNTIMES, PLANNER, WAYS
from conformance.transport.runtime.calls import STAGES, OwnCall
from conformance.transport.script.binding import toml

_HEAD = '# `conformance run` reads this file. Any of its options can stand here, such as profile = "smoke".'
_WAYS = {option.removeprefix("--") for option in (*WAYS, "--reference")}
_OF_EXECUTORS = {option.removeprefix("--") for option in (*FOR_RUNTIMES, *hooks.OPTIONS, "--header")}
_PLANNER = PLANNER.removeprefix("--")
# Each group's comment, and for each key an example, which is written where nothing was learned.
_GROUPS: tuple[tuple[str, dict[str, Any]], ...] = (
    (
        "Where things are in the script's output, as JMESPath. What is left out is learned on each run.",
        {
            "strategy": "strategy",
            "changed": "changes[].path",
            "hashes": "plan_hash",
            "impact": "requests[].path",
            "order": "evidence_order[]",
        },
    ),
    (
        "The forms of core_paths that the script is held to.",
        {"core_paths": ["exact", "folder/"]},
    ),
    ("What the strategies are called.", {"full": "full", "impact_scoped": "impact_scoped", "none": "none"}),
    (
        "How these are passed. One that is left out is looked for in --help. For a list, {files} gives\n"
        "a word for each file, {file} repeats the whole text for each, {files,} joins them with commas,\n"
        "and a final < {files} sends them as lines on standard input.",
        {"base": "--base {base}", "release": "--release", "files": "--files {files}"},
    ),
    (
        "The exit codes that are refusals. Any other is then a crash, if it comes without a plan.",
        {"refusals": [2]},
    ),
    (
        "What to copy into each workspace, for a script that finds the repository from its own place.",
        {"copy": {"planner.py": ".prd_plugin/scripts/prd_test_scope.py"}},
    ),
)


def for_script(options: Mapping[str, Any], lines: Mapping[str, str]) -> str:
    """`lines` are those of `[script]`, by key."""
    groups = (
        "\n".join(
            [
                *(f"# {line}" for line in comment.splitlines()),
                *(lines.get(key, f"# {key} = {toml(example)}") for key, example in examples.items()),
            ]
        )
        for comment, examples in _GROUPS
    )
    return f"{_top(options)}\n\n[script]\n" + "\n\n".join(groups) + "\n"


def for_executor(
    options: Mapping[str, Any], flags: Iterable[str], learned: Iterable[str], calls: Mapping[str, OwnCall]
) -> str:
    """Only what a run cannot learn by itself is in force."""
    blocks = [
        "\n".join([_top(options), *(line if line.startswith("#") else f"script.{line}" for line in flags)])
    ]
    if remarks := [f"# {line}" for line in learned]:
        blocks.append(
            "\n".join(["# Each run learns these again. To pin or correct one, take the # away.", *remarks])
        )
    for name in sorted(calls, key=lambda name: STAGES.index(name.partition("_")[0])):
        fields = msgspec.to_builtins(calls[name])
        blocks.append(
            "\n".join([f"[calls.{name}]", *(f"{key} = {toml(value)}" for key, value in fields.items())])
        )
    return "\n\n".join(blocks) + "\n"


def _top(options: Mapping[str, Any]) -> str:
    return "\n".join(
        [_HEAD, "format-version = 1", *(f"{key} = {toml(value)}" for key, value in options.items())]
    )


def _outdated(fresh: Mapping[str, Any], earlier: Mapping[str, Any]) -> set[str]:
    """The keys that belong to the implementation which the file named before."""
    if (way := min(_WAYS & fresh.keys() - {_PLANNER}, default=None)) is None:
        # A planner that is learned again stays in its pair.
        return set() if _PLANNER in earlier else _WAYS | _OF_EXECUTORS
    # Headers go to no other server.
    further = _OF_EXECUTORS if way not in earlier else {"header"} if fresh[way] != earlier[way] else set()
    return _WAYS | {"calls"} | further


def updated(path: Path, learned: str) -> str:
    """The user's file, with its comments and its other keys. What no longer holds stays as a comment."""
    document, fresh = tomlkit.parse(path.read_text("utf-8-sig")), tomllib.loads(learned)
    earlier = {key.replace("_", "-"): (key, value) for key, value in document.unwrap().items()}
    ways, dropped = _WAYS & fresh.keys(), {}
    outdated = _outdated(fresh, {name: value for name, (_, value) in earlier.items()})
    for name, (key, value) in earlier.items():
        is_table = name == "mcp" and isinstance(value, dict)
        if name in outdated and value != fresh.get(name) and (name not in fresh or name == "calls"):
            if not is_table or "command" in value:
                dropped[key] = document.pop(key)
        elif is_table and name in fresh:
            document[key]["command"] = fresh.pop(name)
        elif name in fresh and name != key:
            del document[key]
    if script := fresh.pop("script", None):
        document.setdefault("script", {}).update(script)
    document.update(fresh)
    remark = textwrap.indent(tomlkit.dumps(dropped), "# ") if dropped else ""
    return document.as_string() + (
        remark and f"\n# Not for {' and '.join(sorted(ways))} as it is now:\n{remark}"
    )
