"""A saved case for each missed kind of dependency, and --kind."""

import os
import subprocess

import pytest

from conformance.errors import UsageError
from conformance.registry.filters import selected_kinds
from tests.conformance.drawing import conformance, registry, report_in

TOOL = ["--verify-command=true", "--ecosystem=pytest"]
ASKED = [*TOOL, "--seed=1", "--jobs=1", "--no-shrink"]
MISSED = ["--kind=data-file", "--kind=pytest-xml", "--kind=subprocess"]
FILES = [
    "misses/reading/pytest-data-file.json",
    "misses/reading/pytest-xml.json",
    "misses/spawning/pytest-subprocess.json",
]


def files_in(report):
    return sorted(str(path.relative_to(report)) for path in report.glob("misses/*/*.json"))


def test_each_missed_kind_has_a_case_and_a_script_until_it_is_no_longer_missed(tmp_path):
    done, folder = conformance("run", *ASKED, *MISSED, cwd=tmp_path), tmp_path / "conformance-report"
    assert (done.returncode, files_in(folder)) == (1, FILES), done.stdout + done.stderr
    assert [each["file"] for each in report_in(tmp_path)["misses"]] == FILES
    assert "MISSED reading: pytest-data-file, pytest-xml\nMISSED spawning: pytest-subprocess\n" in done.stdout
    assert f'href="{FILES[1]}"' in (folder / "report.html").read_text()
    script = folder / "misses/reading/pytest-xml/repro.sh"
    assert subprocess.run(["sh", script], cwd=tmp_path, capture_output=True).returncode == 1
    assert "broken-test-missing" in conformance("replay", folder / FILES[2], *TOOL, cwd=tmp_path).stdout

    (mine := folder / "misses/reading/mine.json").touch()
    everything = ["--select-command=ls tests/", "--ecosystem=pytest", "--kind=xml"]
    done = conformance("run", *everything, "--jobs=1", cwd=tmp_path)
    assert (done.returncode, report_in(tmp_path)["cases"]) == (0, 1), done.stdout
    assert "No certificate: only some kinds" in done.stdout
    assert sorted(folder.glob("misses/**/*")) == [mine.parent, mine]


@pytest.mark.nightly
def test_merged_shards_have_every_miss(tmp_path):
    for index in (1, 2):
        conformance("run", *ASKED, *MISSED, f"--shard={index}/2", f"--report={index}", cwd=tmp_path)
    done = conformance("merge", "1", "2", cwd=tmp_path)
    assert (done.returncode, files_in(tmp_path / "conformance-report")) == (1, FILES), done.stderr


@pytest.mark.nightly
def test_the_script_of_a_tool_that_answers_in_text_knows_its_words_for_the_whole_suite(tmp_path):
    settings = (
        'select-command = "echo tests/test_companion.py"\n[outcome]\nfull = "contains(@, \'RUN ALL\')"\n'
    )
    (tmp_path / "conformance.toml").write_text(settings)
    conformance("run", "--ecosystem=pytest", "--kind=xml", "--jobs=1", "--no-shrink", cwd=tmp_path)
    script = ["sh", tmp_path / "conformance-report/misses/reading/pytest-xml/repro.sh"]
    builds = (os.environ | {"IMPLEMENTATION": command} for command in ("", "echo RUN ALL"))
    assert [subprocess.run(script, env=each, capture_output=True).returncode for each in builds] == [1, 0]


def test_a_kind_that_cannot_be_played_is_no_success(tmp_path):
    done = conformance("run", *ASKED, "--kind=jest-data-file", cwd=tmp_path)
    assert (done.returncode, "no case of jest-data-file could be played" in done.stdout) == (1, True)


def test_a_name_is_a_kind_a_family_or_a_pattern():
    assert {"jest-data-file", "pytest-data-file"} <= {*selected_kinds(registry(), ["data-file"])}
    assert {registry().kinds[each] for each in selected_kinds(registry(), ["spawning"])} == {"spawning"}
    assert selected_kinds(registry(), ["pytest-os-*"]) == ("pytest-os-popen", "pytest-os-system")
    with pytest.raises(UsageError, match=r"did you mean data-file\?"):
        selected_kinds(registry(), ["datafile"])
