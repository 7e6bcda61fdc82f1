"""`conformance contract`."""

from pathlib import Path

import click

from conformance.cli import options
from conformance.errors import UsageError
from conformance.exports.rules_page import rules_page
from conformance.exports.schemas import all_schemas, bundled_openapi
from conformance.exports.structured import structured_contract
from conformance.files import make_folder, write_json
from conformance.registry import load
from conformance.report.terminal import say, show_json


@click.command()
@click.option("--openapi", is_flag=True, help="Print the OpenAPI document, with its schemas inside.")
@click.option("--schemas", "folder", type=options.FOLDER, help="Write every JSON Schema into this folder.")
@click.option("--rules", is_flag=True, help="Print the page of rules, in Markdown.")
def command(openapi: bool, folder: Path | None, rules: bool) -> None:
    """Print the structured contract, or export the contract in another form."""
    if openapi + bool(folder) + rules > 1:
        raise UsageError("give only one of --openapi, --schemas and --rules")
    if folder:
        make_folder(folder)
        schemas = all_schemas()
        for name, schema in schemas.items():
            write_json(folder / name, schema)
        say(f"Wrote {len(schemas)} schemas to {folder}")
    elif rules:
        click.echo(rules_page(load()), nl=False)
    else:
        show_json(bundled_openapi() if openapi else structured_contract(load()))
