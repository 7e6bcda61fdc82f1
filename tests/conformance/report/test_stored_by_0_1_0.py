"""The last release to call itself 0.1.0 wrote the files in release_0_1_0/, or ran with them.

Users hold such files, so they are never regenerated. The other samples of that release are in format_2/,
cli/known-failures-2.json and transport/format_1.toml.
"""

import json
from pathlib import Path

import msgspec
import pytest

from conformance.audit.report import read_audit
from conformance.engine.saved import read_case
from conformance.report.folder import read_report
from tests.conformance.drawing import conformance, report_in, seeded
from tests.conformance.report.test_certificate import command
from tests.conformance.report.test_stored import holds

STORED = Path(__file__).with_name("release_0_1_0")


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("report.json", read_report),
        ("failures/*.json", read_case),
        ("corpus/*.json", read_case),
        ("steps.json", read_case),
        ("audit.json", read_audit),
    ],
)
def test_each_file_opens_whole(name, read):
    [path] = STORED.glob(name)
    assert holds(json.loads(json.dumps(msgspec.to_builtins(read(path)))), json.loads(path.read_bytes()))


def test_a_report_and_an_audit_are_shown_and_compared(tmp_path):
    assert command("compare", STORED, STORED).exit_code == 0
    assert command("matrix", STORED, "--output", tmp_path).exit_code == 0
    assert "PASS reference-executor" in command("audit", STORED / "audit.json").output


def test_a_report_a_corpus_and_registry_entries_still_decide_a_run(tmp_path):
    assert conformance("known-failures", STORED, cwd=tmp_path).returncode == 0
    arguments = ["--registry", STORED / "registry", "--profile=team", "--corpus", STORED / "corpus"]
    arguments += ["--seed=1", "--jobs=1", "--no-shrink", "--command", seeded("misses-untracked-files")]
    done = conformance("run", *arguments, "--known-failures=known-failures.json", cwd=tmp_path)
    assert (done.returncode, "KNOWN plan.exact-changes/" in done.stdout) == (0, True), done.stdout
    [stored] = report_in(tmp_path)["tally"]["stored"].values()
    assert "plan.exact-changes/untracked-file-missing" in stored
