"""`conformance matrix`."""

from pathlib import Path

import click

from conformance.certificate.results import read_result
from conformance.cli import options
from conformance.files import make_folder
from conformance.report.matrix import write_matrix
from conformance.report.terminal import say


@click.command()
@click.argument("reports", metavar="REPORT...", nargs=-1, required=True, type=options.PATH)
@click.option("--output", required=True, type=options.FOLDER, help="Where the page goes.")
def command(reports: tuple[Path, ...], output: Path) -> None:
    """Write one static page of implementations or versions against the rules, and a badge for each.

    A REPORT is a report's folder, its report.json, or a certificate. The columns keep their order.
    """
    results = list(map(read_result, reports))
    make_folder(output)
    for column in write_matrix(results, output):
        say(f"{column.report.implementation.title}: {column.message}: {output / column.badge}")
    say(f"Page: {output / 'index.html'}")
