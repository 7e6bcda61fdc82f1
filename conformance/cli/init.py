"""`conformance init`."""

import tomllib
from pathlib import Path
from typing import Any

import click

from conformance import limits
from conformance.cli import options
from conformance.cli.configuration import FILE_NAME, read_document
from conformance.engine import hooks
from conformance.errors import UsageError
from conformance.transport.attachment import WAYS

# The keys that `run` refuses beside plan-command.
_OF_OTHER_WAYS = {
    option.removeprefix("--")
    for name, way in WAYS.items()
    if name != "--plan-command"
    for option in (name, *way.takes, *hooks.OPTIONS, "--reference")
}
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


def _updated(path: Path, learned: str) -> str:
    """The user's file, with its comments and its other keys, and with what was learned."""
    import tomlkit

    from conformance.transport.script.binding import toml

    document, fresh = tomlkit.parse(path.read_text("utf-8-sig")), tomllib.loads(learned)
    for key, value in document.unwrap().items():
        name = key.replace("_", "-")
        if name in fresh and name != key:
            del document[key]
        elif name in _OF_OTHER_WAYS and (not isinstance(value, dict) or "command" in value):
            del document[key]
            document.add(tomlkit.comment(f"Not for plan-command: {key} = {toml(value)}"))
    script = fresh.pop("script")
    document.update(fresh)
    document.setdefault("script", {}).update(script)
    return document.as_string()


@click.command()
@click.option("--plan-command", required=True, metavar="CMD", help="A planner script that prints JSON.")
@options.timeout_option
@click.option("--force", is_flag=True, help=f"Update a {FILE_NAME} that is there, and keep its other keys.")
def command(plan_command: str, timeout: float, force: bool) -> None:
    """Learn a planner script's format and flags, and write them to conformance.toml.

    After that, a bare `conformance run` judges the script.
    """
    from conformance.engine.session import open_session
    from conformance.files import write_atomically
    from conformance.model.capabilities import BINDINGS
    from conformance.model.world import World
    from conformance.report.terminal import say
    from conformance.transport.script import ScriptTarget, flags
    from conformance.transport.script.binding import toml
    from conformance.transport.secret_places import revealed

    path = Path(FILE_NAME)
    if path.exists() and not force:
        raise UsageError(f"{path} is there already; --force updates it")
    earlier = path.exists() and read_document(path)
    with open_session(options.make_target(plan_command=plan_command, timeout=timeout)) as session:
        target, trial = session.scratch.target, (session.scratch.folder, session.harness.environment(World()))
        assert isinstance(target, ScriptTarget)
        text, lines = flags.help_of(target, *trial), target.binding.lines()
        for key in BINDINGS:
            if offer := flags.working_offer(key, text, target, *trial):
                lines[key] = f"{key} = {toml(offer)}"
            elif offer := next(flags.offers(key, text), None):
                lines[key] = (
                    f"# {key} = {toml(offer)}  # --help shows it, but it did not work when it was tried"
                )
    # The file is to be committed.
    public = target.secrets.in_command(revealed(plan_command), only_credentials=True)
    blocks = [
        '# `conformance run` reads this file. Any of its options can stand here, such as profile = "smoke".\n'
        f"format-version = 1\nplan-command = {toml(public)}"
        + (f"\ntimeout = {timeout:g}" if timeout != limits.CALL_SECONDS else ""),
        *(
            "\n".join(
                [
                    *(["[script]"] if position == 0 else []),
                    *(f"# {line}" for line in comment.splitlines()),
                    *(lines.get(key, f"# {key} = {toml(example)}") for key, example in examples.items()),
                ]
            )
            for position, (comment, examples) in enumerate(_GROUPS)
        ),
    ]
    text = "\n\n".join(blocks) + "\n"
    write_atomically(path, _updated(path, text) if earlier else text)
    for key in BINDINGS:
        say(
            lines.get(key, f"# {key}: --help shows no way to pass it, so it will not be covered"),
            label="FLAG",
        )
    say(f"Wrote {path}. Look it over, commit it, and run: conformance run")
