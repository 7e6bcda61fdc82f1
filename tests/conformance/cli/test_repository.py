"""--repository: a planner is judged on a copy of a repository that real git made."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest

from conformance.errors import Blocked
from conformance.model import steps as s
from conformance.model.imported import import_of_head
from conformance.workspace.scratch import git
from planner_scripts import FOLDER
from tests.conformance.drawing import conformance, or_reference, report_in, seeded, tiny_profile, world_after
from tests.seeded_faults.forking import forking

RULES = "*.py[cod]\n[Bb]in/\n\\#*\nout**\n*.[[:digit:]]\ncaf??\n/docs/**/\n*.log\n![k]eep.log\n.prd_plugin/\n"
AUTHOR = ("-c", "user.name=A", "-c", "user.email=a@example.invalid")
FILES = {
    ".gitignore": RULES,
    "windows.txt": "one\r\ntwo\r\n",
    "pkg/old.pyc": "tracked, and ignored\n",
    "pkg/caf\u00e9 au lait.c": "/* $Id: stale $ */\n",
    "caf\udce9.txt": "not UTF-8\n",
    "d/" * 40 + "deep.py": "",
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    top = tmp_path_factory.mktemp("original")

    def commit():
        git(top, "add", "--all", "--force").check_returncode()
        git(top, *AUTHOR, "commit", "-m", "A").check_returncode()

    git(top, "init").check_returncode()
    for name, text in FILES.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_bytes(text.encode())
    (top / "latest").symlink_to("pkg")
    (top / "windows.txt").chmod(0o755)
    os.utime(top / "windows.txt", (1, 1))
    commit()
    # These came later, so git would call the files above changed.
    (top / ".gitattributes").write_text("*.txt text\n*.c ident\n")
    commit()
    git(top, "gc").check_returncode()
    (top / "uncommitted.py").touch()
    return top


def state_of(top):
    return {path: (path.lstat().st_ctime_ns, path.lstat().st_size) for path in (top, *top.rglob("*"))}


def run(*arguments, cwd):
    with forking():
        return conformance("run", "--seed=1", "--jobs=1", *or_reference(arguments), cwd=cwd)


def test_the_copy_has_the_tree_of_head(original):
    world = world_after(import_of_head(str(original)), s.Commit(stage_all=False))
    assert (
        world.head_commit.stored("sha1").tree_id == git(original, "rev-parse", "HEAD^{tree}").stdout.strip()
    )


@pytest.mark.parametrize("refs", ["files", "reftable"])
def test_a_linked_work_tree_among_many_branches_has_its_own_head(refs, tmp_path):
    git(tmp_path, "init", "main", GIT_DEFAULT_REF_FORMAT=refs)
    if refs == "reftable" and not (tmp_path / "main/.git/reftable").exists():
        pytest.skip("needs git 2.45")
    main, linked = tmp_path / "main", tmp_path / "linked"
    git(main, *AUTHOR, "commit", "--allow-empty", "-m", "A").check_returncode()
    branches = "".join(f"create refs/heads/a-{number} HEAD\n" for number in range(400))
    subprocess.run(["git", "update-ref", "--stdin"], cwd=main, input=branches, text=True, check=True)
    git(main, "worktree", "add", str(linked)).check_returncode()
    git(linked, *AUTHOR, "commit", "--allow-empty", "-m", "B").check_returncode()
    git(main, "pack-refs", "--all").check_returncode()
    for top in (main, linked):
        assert import_of_head(str(top)).commit == git(top, "rev-parse", "HEAD").stdout.decode().strip()


def test_a_partial_clone_is_refused_and_fetches_nothing(original, tmp_path):
    clone = [
        "clone",
        "--no-checkout",
        "--filter=blob:none",
        "-u",
        "git -c uploadpack.allowfilter upload-pack",
    ]
    git(tmp_path, *clone, original.as_uri(), ".", GIT_ALLOW_PROTOCOL="file").check_returncode()
    with pytest.raises(Blocked, match="partial clone"):
        import_of_head(str(tmp_path))


@pytest.mark.nightly
def test_one_file_may_take_most_of_the_limit(tmp_path):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(600 * 2**20)
    for command in (["init"], ["add", "large"], [*AUTHOR, "commit", "-m", "A"]):
        git(tmp_path, *command).check_returncode()
    assert import_of_head(str(tmp_path)).count == 1


def test_the_model_reads_ignore_rules_as_git_does_or_is_in_doubt(original):
    world = world_after(import_of_head(str(original)))
    names = ["a.py", "a.pyc", "Bin/x", "cabin/x", "#x", "x#", "outer/x", "a.1", "caf\u00e9", "docs/a/b"]
    names += ["a.log", "keep.log", "pkg/main"]
    ignored = os.fsdecode(git(original, "-c", "core.quotepath=false", "check-ignore", *names).stdout).split()
    sure = [name for name in names if not world.may_misread_rules_for(name)]
    assert {"a.py", "cabin/x", "x#", "a.log", "pkg/main"} <= set(sure)
    assert [name for name in sure if world.ignores(name)] == [name for name in sure if name in ignored]


def test_the_reference_passes_and_nothing_is_written_even_from_inside(original, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    before = state_of(original)
    done = conformance("run", "--seed=1", "--jobs=1", "--reference", "--repository=.", cwd=original)
    assert done.returncode == 0, done.stdout
    assert state_of(original) == before
    next(tmp_path.glob("conformance_report_*")).rename(tmp_path / "conformance-report")
    proven = {rule["id"] for rule in report_in(tmp_path)["rules"] if rule["status"] == "proven"}
    assert {
        "plan.exact-changes",
        "plan.hash-deterministic",
        "plan.hash-sensitive",
        "plan.remote-neutral",
    } <= proven


def test_a_fault_that_needs_the_repository_is_caught_beside_a_profile_and_replays(original, tmp_path):
    shutil.copytree(original, tmp_path / "own", symlinks=True)
    wrong = ["--command", seeded("walk-stops-32-folders-down")]
    profile = tiny_profile(tmp_path, ("local-changes", "no-remote", 2))
    assert run(*profile, *wrong, cwd=tmp_path).returncode == 0
    assert (
        run(*profile, *wrong, "--repository=own", "--fail-fast", "--no-shrink", cwd=tmp_path).returncode == 1
    )
    replay = ["replay", "conformance-report/failures/plan.exact-changes.json", *wrong]
    with forking():
        assert conformance(*replay, cwd=tmp_path).returncode == 1
        shutil.rmtree(tmp_path / "own")
        done = conformance(*replay, cwd=tmp_path)
    assert (done.returncode, "cannot be read as the top of a git repository" in done.stderr) == (3, True)


@pytest.mark.parametrize(
    ("commands", "option", "words"),
    [
        ([], "--repository=.", "cannot be read as the top of a git repository"),
        (["init"], "--repository=.", "has no commit yet"),
        ([], "--profile=repository", "needs --repository"),
    ],
)
def test_what_cannot_be_copied_is_wrong_usage(tmp_path, commands, option, words):
    for command in commands:
        git(tmp_path, command)
    done = run(option, cwd=tmp_path)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "conformance-report").exists()


@pytest.mark.nightly
def test_a_script_is_judged_on_it_too(original, tmp_path):
    script = shlex.join([sys.executable, "-S", str(FOLDER / "flat.py"), "--json"])
    done = run("--plan-command", script, f"--repository={original}", "--no-shrink", cwd=tmp_path)
    assert done.returncode == 0, done.stdout
