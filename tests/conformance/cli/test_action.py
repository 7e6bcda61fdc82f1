"""The action's own step, run as a runner would: bash, and the variables that action.yml gives it."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from conformance.cli.action import LISTS, OPTIONS
from conformance.transport.attachment import WAYS
from tests.conformance.audit.projects import committed
from tests.conformance.drawing import report_in, seeded, tiny_profile
from tests.docs.pages import TOP

ACTION = yaml.safe_load((TOP / "action.yml").read_bytes())
[STEP] = [step for step in ACTION["runs"]["steps"] if step.get("id") == "run"]
TINY = {"registry": "registry", "profile": "tiny", "seed": "1"}
PLANNER, FAULT = seeded("planner-only"), seeded("hashes-spaced-json")


@pytest.fixture
def job(tmp_path):
    tiny_profile(tmp_path, ("local-changes", "no-remote", 4), blocking=["plan.exact-changes"])
    path = tmp_path / "registry/profiles/tiny.json"
    path.write_text(path.read_text().replace('"title"', '"shrinkSeconds": 0, "title"'))
    (tmp_path / "conformance").symlink_to(sys.prefix)

    def start(**inputs):
        given = {name.replace("_", "-"): value for name, value in inputs.items()}
        assert given.keys() <= ACTION["inputs"].keys()
        named = {key: re.fullmatch(r"\${{ inputs\.(\S+) }}", value)[1] for key, value in STEP["env"].items()}
        variables = {key: given.get(name, "") for key, name in named.items()}
        for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"):
            (tmp_path / name).write_text("")
            variables[name] = str(tmp_path / name)
        return subprocess.Popen(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEP["run"]],
            cwd=tmp_path,
            env=os.environ | variables | {"RUNNER_TEMP": str(tmp_path)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            # A shell cannot trap what it inherits as ignored, as from a test run in the background.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def finish(process):
        printed = process.communicate()[0]
        return SimpleNamespace(
            code=process.returncode,
            printed=printed,
            annotations=re.findall(r"^::(.*)", printed, re.M),
            outputs=dict(line.split("=") for line in (tmp_path / "GITHUB_OUTPUT").read_text().split()),
            summary=(tmp_path / "GITHUB_STEP_SUMMARY").read_text("utf-8"),
        )

    return SimpleNamespace(start=start, finish=finish, run=lambda **inputs: finish(start(**inputs)))


def test_every_input_reaches_the_step():
    read = {*OPTIONS, *LISTS, "fuzz", "merge", "compare"}
    assert ACTION["inputs"].keys() == read | {"python"}
    assert {option.removeprefix("--") for option in WAYS} <= read
    assert STEP["env"] == {f"INPUT_{n.upper().replace('-', '_')}": f"${{{{ inputs.{n} }}}}" for n in read}


def test_with_nothing_to_judge_it_refuses(job, tmp_path):
    done = job.run(command=" \n", **TINY)
    assert (done.code, done.outputs, "nothing to judge" in done.annotations[0]) == (2, {}, True)
    (tmp_path / "conformance.toml").write_text('profile = "smoke"')
    assert job.run().code == 2
    assert not (tmp_path / "conformance-report").exists()


def test_with_no_input_it_does_what_conformance_toml_says(job, tmp_path):
    lines = {"command": PLANNER, "report": "elsewhere", **TINY}
    (tmp_path / "conformance.toml").write_text("".join(f"{key} = '{text}'\n" for key, text in lines.items()))
    done = job.run()
    assert (done.code, done.outputs["verdict"], "tiny, level wire" in done.summary) == (0, "pass", True)


def test_a_report_that_is_kept_out_of_the_repository_is_still_published(
    job, tmp_path, tmp_path_factory, monkeypatch
):
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("outside")))
    committed(tmp_path, {".gitignore": "conformance\n", "conformance.toml": 'repository = "."'})
    done = job.run(command=PLANNER, rules="plan.exact-changes", shard="1/1000", **TINY)
    assert (done.code, done.outputs["verdict"]) == (0, "incomplete"), done.printed
    assert not (tmp_path / "conformance-report").exists()


def test_a_failure_is_annotated_and_is_a_regression_from_the_last_release(job):
    last = job.run(command=PLANNER, report="last", rules="plan.exact-*\r\n\nplan.hash-canonical\n", **TINY)
    assert (last.code, last.annotations, last.outputs["verdict"]) == (0, [], "pass"), last.printed
    done = job.run(command=FAULT, compare="last", **TINY)
    assert (done.code, done.outputs["regression"], done.outputs["certified"]) == (1, "true", "false")
    assert done.annotations[0].startswith("error title=plan.hash-canonical/")
    assert "%0ASaved as failures/plan.hash-canonical.json" in done.annotations[0]
    assert ("## Conformance: FAIL" in done.summary, "## Regression" in done.summary) == (True, True)


@pytest.mark.nightly
def test_a_regression_fails_a_job_that_would_pass(job):
    assert job.run(command=f"{sys.executable} -m reference_executor serve", report="last", **TINY).code == 0
    done = job.run(command=PLANNER, compare="last/report.json", **TINY)
    assert (done.code, done.outputs["verdict"], "lost executor" in done.annotations[0]) == (1, "pass", True)


@pytest.mark.nightly
def test_shards_are_merged_and_a_missing_one_fails(job, tmp_path):
    for number in "12":
        assert job.run(command=PLANNER, shard=f"{number}/2", report=f"shards/{number}", **TINY).code == 0
    assert job.run(merge="shards/*", registry="registry").outputs["verdict"] == "pass"
    shutil.rmtree(tmp_path / "shards/2")
    done = job.run(merge="shards/*", registry="registry")
    assert (done.code, done.outputs) == (2, {})


@pytest.mark.parametrize("number", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.nightly)])
def test_a_cancelled_fuzz_leaves_its_report_and_its_corpus(job, tmp_path, number):
    process = job.start(command=FAULT, fuzz="3m", **TINY)
    assert any(line.startswith("NEW") for line in process.stdout)
    process.send_signal(number)
    done = job.finish(process)
    assert (done.code, done.outputs["verdict"]) == (1, "fail")
    assert report_in(tmp_path)["stopped"] == "it was interrupted"
    assert list(tmp_path.glob("conformance-corpus/plan.hash-canonical*"))


def output_of(step, folder, **variables):
    """The exit code of a step's script, and what it hands to later steps."""
    (output := folder / "output").write_text("")
    variables |= {"GITHUB_OUTPUT": str(output), "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(
        ["bash", "-ec", step["run"]], cwd=folder, env=variables
    ).returncode, output.read_text()


def test_each_job_of_a_matrix_has_a_corpus_of_its_own(tmp_path):
    [step] = [step for step in ACTION["runs"]["steps"] if step.get("id") == "corpus"]
    owners = [step["env"]["OWNER"].replace("${{ toJSON(matrix) }}", f'{{\n"os": {n}}}') for n in (1, 2, 1)]
    first, second, again = (output_of(step, tmp_path, OWNER=owner) for owner in owners)
    assert first == again != second
    keys = [
        each["with"]["key"] for each in ACTION["runs"]["steps"] if "actions/cache" in each.get("uses", "")
    ]
    assert [key.startswith("${{ steps.corpus.outputs.name }}-") for key in keys] == [True, True]


@pytest.mark.parametrize(
    ("answers", "code", "compares"),
    [
        ("list) echo v1 ;; view) echo certificate.dsse.json ;;", 0, True),
        ("list) ;;", 0, False),
        ("list) echo v1 ;; view) echo other.tgz ;;", 0, False),
        ("list) exit 4 ;;", 4, False),
        ("list) echo v1 ;; view) exit 4 ;;", 4, False),
        ("list) echo v1 ;; view) echo certificate.dsse.json ;; download) exit 4 ;;", 4, False),
    ],
)
def test_the_example_skips_its_comparison_only_if_there_is_no_certificate(tmp_path, answers, code, compares):
    example = yaml.safe_load((Path(__file__).parents[3] / ".github/workflows/example.yml").read_text())
    [step] = [step for step in example["jobs"]["gate"]["steps"] if step.get("id") == "last"]
    (tmp_path / "gh").write_text(f"#!/bin/sh\ncase $2 in {answers} esac\n")
    (tmp_path / "gh").chmod(0o755)
    given, output = output_of(step, tmp_path)
    assert (given, bool(output), "continue-on-error" in step) == (code, compares, False)
