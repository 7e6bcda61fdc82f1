"""Offers each option of `conformance run` as --conformance-NAME, and joins the items to the gate."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import click
import pytest

import conformance
from conformance.cli import options
from conformance.cli.builds import with_target
from conformance.cli.configuration import Configured
from conformance.cli.gating import Job, prepare
from conformance.errors import UsageError
from conformance.pytest_front.gate import Gate
from conformance.pytest_front.items import BatchItem, Suite
from conformance.report.text import printable

_JOB = pytest.StashKey[Job]()
_PARSER = click.command(cls=Configured, params=[*options.GATE])(with_target(prepare))
_OPTIONS = {
    f"--conformance-{each.opts[0][2:]}": each for each in _PARSER.params if isinstance(each, click.Option)
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("conformance", "test-scope conformance, as for `conformance run`")
    for name, option in _OPTIONS.items():
        if option.is_flag:
            group.addoption(name, action="store_true", help=option.help)
        else:
            metavar = option.metavar or option.type.name.split()[0].upper()
            group.addoption(name, action="append", default=[], metavar=metavar, help=option.help)


def pytest_configure(config: pytest.Config) -> None:
    arguments: list[str] = []
    for name, option in _OPTIONS.items():
        given = config.getoption(name)
        arguments += (
            option.opts[:1] * given if option.is_flag else [f"{option.opts[0]}={each}" for each in given]
        )
    # pytest-xdist's workers must all collect the same items.
    worker = getattr(config, "workerinput", None)
    if worker:
        arguments.append(f"--seed={worker['conformance_seed']}")
    try:
        job = config.stash[_JOB] = _PARSER.main(arguments, standalone_mode=False)
    except (UsageError, click.ClickException) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else str(error)
        raise pytest.UsageError(printable(f"conformance: {message}")) from error
    if not worker and not config.option.collectonly:
        config.pluginmanager.register(Gate(job), "conformance-gate")


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput["conformance_seed"] = node.config.stash[_JOB].options.seed


def pytest_report_header(config: pytest.Config) -> str:
    asked = config.stash[_JOB].options
    return f"conformance: profile {asked.profile}, seed {asked.seed}"


@pytest.hookimpl(tryfirst=True)
def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not path.samefile(conformance.__path__[0]):
        return None
    return Suite.from_parent(parent, path=path, nodeid="conformance", job=parent.config.stash[_JOB])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if isinstance(item, BatchItem) and call.when == "call":
        # pytest-xdist carries a report's further attributes to the process that holds the gate.
        vars(report)["conformance_result"] = item.result
    return report
