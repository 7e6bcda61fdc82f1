"""`conformance plan`."""

import json
from pathlib import Path

import click

from conformance.cli import options


@click.command()
@options.profile_option
@options.rule_option
@options.confidence_option
@options.registry_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    profile: str, rules: tuple[str, ...], min_confidence: float | None, extra: Path | None, as_json: bool
) -> None:
    """Validate the registry, and show what a profile would run and what proves each rule.

    `run --dry-run` shows the same for one implementation.
    """
    import msgspec

    from conformance.cli.reporting import require_profile
    from conformance.registry import load
    from conformance.report.gate import selected_rules
    from conformance.report.outline import outline, show_outline

    registry = load(extra)
    require_profile(registry, profile)
    planned = outline(registry, profile, selected_rules(registry, rules, min_confidence))
    if as_json:
        click.echo(json.dumps(msgspec.to_builtins(planned), indent=2))
    else:
        show_outline(planned)
