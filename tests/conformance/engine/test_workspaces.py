"""The life of workspaces: what the hooks are told of it, and what is cleared after a killed run."""

import json
import pickle
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from conformance.cli.target import make_target
from conformance.engine.batches import batches_of, entries_for
from conformance.engine.harness import Scratch
from conformance.engine.leftovers import RECORD
from conformance.engine.session import open_session
from conformance.engine.workspaces import Workspaces
from conformance.errors import Blocked, UsageError
from conformance.model import steps as s
from conformance.model.case import Case
from conformance.model.expected.request import Expected
from conformance.model.world import World
from conformance.registry import load
from conformance.report.folder import claim
from conformance.transport import Message
from tests.conformance.transport.test_stdio import is_gone

PYTHON = shlex.quote(sys.executable)
INDEXED = {
    "command": f"{PYTHON} -m indexed_executor serve",
    "setup_command": f"{PYTHON} -m indexed_executor index",
    "refresh_command": f"{PYTHON} -m indexed_executor index",
    "teardown_command": f"{PYTHON} -m indexed_executor forget",
}
START = (s.WritePolicy({"enabled": True}), s.Write("a.py", "1"), s.Commit(), s.Plan())


def played(*steps, **options):
    with open_session(
        make_target(reference=not options.keys() & {"command", "mcp", "serve"}, **options)
    ) as session:
        return session.replay(Case("", "", steps))


def logging_hooks(log):
    """Each notes its name, the workspace's id, and what it finds in a file there."""
    said = '"$PRD_WORKSPACE_ID" "$(cat "$PRD_WORKSPACE_PATH/a.py")"'
    return {f"{hook}_command": f"echo {hook} {said} >> {log}" for hook in ("setup", "refresh", "teardown")}


def test_each_workspace_is_set_up_refreshed_after_changes_unless_skipped_and_torn_down(tmp_path):
    result = played(
        *(*START, s.Plan(), s.Write("a.py", "2"), s.Plan()),
        *(s.Write("a.py", "3"), s.SkipRefresh(), s.Plan(), s.Write("a.py", "4"), s.Plan()),
        *(s.Twin("elsewhere"), s.Plan()),
        **logging_hooks(tmp_path / "log"),
    )
    calls = result.history.calls
    first, twin = (call.params["workspace_id"] for call in (calls[0], calls[-1]))
    assert (tmp_path / "log").read_text().splitlines() == [
        *(f"setup {first} 1", f"refresh {first} 2", f"refresh {first} 4", f"setup {twin} 4"),
        *(f"teardown {first} 4", f"teardown {twin} 4"),
    ]
    assert [call.has_stale_index for call in calls] == [False, False, False, True, False, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"setup_command": "echo one; echo two >&2; exit 7"},
            r"--setup-command exited with 7 .* one \| two$",
        ),
        ({"refresh_command": "echo busy; sleep 60", "timeout": 3}, "outlasted --timeout .* busy$"),
        ({"teardown_command": "no-such-program"}, "--teardown-command exited with 127 .* not found"),
        ({"setup_command": "exit 1", "teardown_command": "exit 2"}, "--setup-command exited with 1"),
        ({"setup_command": 'touch "$PRD_WORKSPACE_PATH/index.db"'}, "--setup-command created index.db"),
    ],
)
def test_a_hook_that_goes_wrong_blocks_with_its_output(options, message):
    with pytest.raises(Blocked, match=message):
        played(*START, **options)


def test_a_remote_that_a_hook_contacts_is_not_held_against_the_implementation():
    listing = 'git -C "$PRD_WORKSPACE_PATH" ls-remote'
    hook = f'[ -z "$(git -C "$PRD_WORKSPACE_PATH" remote)" ] || {listing}'
    result = played(*START[:-1], s.AddRemote(via="path"), s.Plan(), refresh_command=hook)
    assert result.history.calls[-1].side == "exposed"
    assert not result.judgement.findings


def test_what_a_killed_worker_set_up_is_torn_down_when_the_run_ends(tmp_path):
    target = pickle.loads(
        pickle.dumps(make_target(reference=True, teardown_command=f"echo gone >> {tmp_path}/log"))
    )
    with open_session(target) as session:
        Workspaces(session.harness).call(0, Message("handshake", {}), World(), Expected())
        assert not (tmp_path / "log").exists()
    assert (tmp_path / "log").read_text() == "gone\n"


def test_hooks_are_in_the_replay_command_and_none_may_be_empty():
    assert make_target(reference=True, setup_command="true").arguments == (
        "--reference",
        "--setup-command",
        "true",
    )
    with pytest.raises(UsageError, match="--refresh-command is empty"):
        make_target(reference=True, refresh_command=" ")


def stale_findings(kind, **options):
    with open_session(make_target(**INDEXED | options)) as session:
        registry, capabilities = load(), session.capabilities
        entries = entries_for(registry, "release", capabilities, ["execute.safe-selection"])
        chosen = [entry for entry in entries if entry.state == f"pytest-stale-{kind}"]
        [case] = batches_of(registry, chosen, capabilities, 1)[0].cases()
        return list(session.replay(case).judgement.findings)


@pytest.mark.parametrize(
    ("kind", "fault"),
    [
        ("edit-undone", "index-of-the-same-commit-is-trusted"),
        pytest.param("import-pulled", "any-index-is-trusted", marks=pytest.mark.nightly),
        pytest.param("workspace-replaced", "any-index-is-trusted", marks=pytest.mark.nightly),
        pytest.param(
            "resolution-pulled", "files-added-since-the-index-are-missed", marks=pytest.mark.nightly
        ),
        pytest.param("dependent-pulled", "files-added-since-the-index-are-missed", marks=pytest.mark.nightly),
        pytest.param(
            "same-size-import-pulled", "index-of-the-same-sizes-is-trusted", marks=pytest.mark.nightly
        ),
    ],
)
def test_a_stale_index_tells_the_fixture_from_its_fault(kind, fault):
    assert stale_findings(kind) == []
    faulty = f"{PYTHON} -m seeded_faults {fault}"
    assert stale_findings(kind, command=faulty) == ["execute.safe-selection/stale-index-trusted"]


@pytest.mark.nightly
@pytest.mark.weekly
def test_the_indexed_executor_is_certified(tmp_path):
    options = [word for name, value in INDEXED.items() for word in (f"--{name.replace('_', '-')}", value)]
    command = [sys.executable, "-m", "conformance", "run", "--seed", "1", "--jobs", "1", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "conformance-report/certificate.json").exists()


RUN = """
import json, subprocess, sys
from pathlib import Path
from conformance.engine.harness import Harness, Scratch
from conformance.model.world import World
from conformance.report.folder import claim
from conformance.cli.target import make_target

claim(Path("report"))
scratch = Scratch.make(make_target(command="true", workspaces=Path("workspaces")))
harness = Harness(scratch)
(top := harness.new_workspace().top).mkdir()
stray = subprocess.Popen(["sleep", "60"], env=harness.environment(World()), start_new_session=True)
print(json.dumps([str(scratch.folder), str(top), stray.pid]), flush=True)
input()
"""


@pytest.fixture(autouse=True)
def own_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", None)


@contextmanager
def a_run_to_be_killed(cwd):
    for name in ("workspaces/users-own", "report"):
        (cwd / name).mkdir(parents=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", RUN], cwd=cwd, **pipes) as process:
        folder, workspace, stray = json.loads(process.stdout.readline())
        yield Path(folder), Path(workspace), stray
        process.kill()


def next_run():
    Scratch.make(make_target(command="true")).clear()


def test_a_run_is_spared_while_it_lives_and_cleared_once_it_is_killed(tmp_path):
    with a_run_to_be_killed(tmp_path) as (folder, workspace, stray):
        next_run()
        assert folder.exists() and workspace.exists()
        with pytest.raises(UsageError, match="another run is writing its report there"):
            claim(tmp_path / "report")
    copy = shutil.copytree(folder, tmp_path / "conformance-kept")
    next_run()
    assert is_gone(stray) and not folder.exists() and copy.exists()
    assert [path.name for path in workspace.parent.iterdir()] == ["users-own"]
    claim(tmp_path / "report")
    claim(tmp_path / "workspaces/../report")
    assert not list((tmp_path / "report").iterdir())


def test_nothing_is_cleared_without_proof(tmp_path):
    with a_run_to_be_killed(tmp_path) as (folder, workspace, _):
        record = json.loads((folder / RECORD).read_text())
    for spoilt in ({"host": "another"}, {"token": ""}, {"folder": 7}):
        (folder / RECORD).write_text(json.dumps(record | spoilt))
        next_run()
    (folder / RECORD).unlink()
    next_run()
    (folder / RECORD).write_text(json.dumps(record))
    folder.chmod(0o777)
    next_run()
    assert folder.exists() and workspace.exists()
    folder.chmod(0o700)
    next_run()
    assert not folder.exists()
