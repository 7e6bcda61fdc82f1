"""`conformance plan`."""

from pathlib import Path

import click

from conformance.cli import options
from conformance.registry import load
from conformance.registry.filters import require_profile, selected_rules
from conformance.report.outline import outline, show_outline
from conformance.report.terminal import show_json


@click.command(params=[options.PROFILE, *options.FILTERS, options.REGISTRY, options.JSON])
def command(
    profile: str, rules: tuple[str, ...], min_confidence: float | None, extra: Path | None, as_json: bool
) -> None:
    """Validate the registry, and show what a profile would run and what proves each rule.

    `run --dry-run` shows the same for one implementation.
    """
    registry = load(extra)
    require_profile(registry, profile)
    planned = outline(registry, profile, selected_rules(registry, rules, min_confidence))
    if as_json:
        show_json(planned)
    else:
        show_outline(planned)
