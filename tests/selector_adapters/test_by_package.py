"""In Go, Cargo and monorepos, the suite fails a naive selector and certifies a cautious one."""

import os
import shlex
import shutil
import sys

import pytest

from tests.conformance.drawing import conformance, report_in, tiny_profile
from tests.conformance.ecosystems.truth import require

# A kind that the graph of packages shows, and one that it does not.
KINDS = {
    "go": ("external-test-import", "shared-testdata"),
    "cargo": ("dev-dependency", "included-text"),
    "jest": ("workspace-dependency", "workspace-relative-import"),
}
RULE = "execute.safe-selection"
pytestmark = pytest.mark.selectors


def judge(tool, folder, *options, **more):
    command = shlex.join([sys.executable, "-m", "selector_adapters", tool])
    options += ("--seed=1", "--jobs=1", "--no-shrink")
    done = conformance("run", *options, "--command", command, cwd=folder, **more)
    return report_in(folder), done.stdout


def playing(folder, ecosystem, *kinds):
    entries = [("breaking-changes", f"{ecosystem}-{kind}", 1) for kind in kinds]
    return tiny_profile(folder, *entries)


@pytest.mark.parametrize("ecosystem", KINDS)
def test_only_the_naive_one_misses_what_the_graph_does_not_show(ecosystem, tmp_path):
    require(ecosystem)
    options = [*playing(tmp_path, ecosystem, *KINDS[ecosystem]), f"--rule={RULE}"]
    report, output = judge(f"{ecosystem}-packages", tmp_path, *options)
    assert report["missed_kinds"] == [f"{ecosystem}-{KINDS[ecosystem][1]}"], output
    report, output = judge(f"cautious-{ecosystem}-packages", tmp_path, *options)
    assert {rule["id"]: rule["status"] for rule in report["rules"]}[RULE] == "proven", output


def test_a_missing_toolchain_is_not_covered_and_never_a_pass(tmp_path):
    (programs := tmp_path / "bin").mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    options = playing(tmp_path, "go", "direct")
    report, output = judge("go-packages", tmp_path, *options, env=os.environ | {"PATH": str(programs)})
    assert (report["verdict"], report["failures"]) == ("incomplete", [])
    assert "NOT COVERED" in output
    assert "conda install -c conda-forge go-nocgo" in report["not_covered"][0]


@pytest.mark.nightly
def test_a_result_from_the_cache_of_go_is_no_run(tmp_path):
    require("go")
    report, output = judge("go-packages", tmp_path, *playing(tmp_path, "go", "cached-result"))
    assert [rule["id"] for rule in report["rules"] if rule["status"] == "failed"] == [
        "execute.true-status"
    ], output


@pytest.mark.nightly
@pytest.mark.parametrize("ecosystem", KINDS)
@pytest.mark.weekly
def test_the_cautious_one_is_certified(ecosystem, tmp_path):
    require(ecosystem)
    report, output = judge(f"cautious-{ecosystem}-packages", tmp_path)
    assert report["verdict"] == "pass", output
    assert (tmp_path / "conformance-report/certificate.json").exists()
