"""Each class of value that the grammars draw is held against real git, before any implementation is."""

import random
from itertools import takewhile

import pytest

from conformance.generate.draw import Context, Draw, sample
from conformance.generate.values import dictionaries, git, paths, patterns
from conformance.generate.values.basic import Vocabulary
from conformance.generate.walk.machine import Machine
from conformance.model import effects
from conformance.model import steps as s
from conformance.model.expected.changes import find_base, found_changes
from conformance.model.expected.common import Doubt
from conformance.model.paths import matches, to_bytes
from conformance.model.world import World
from conformance.workspace.builder import Workspace
from conformance.workspace.scratch import git as run_git
from tests.conformance.drawing import EVERYTHING, draw, world_after

ODD = Vocabulary(6, 12)


def samples(strategy, count):
    source = random.Random(1)
    return [sample(strategy, source) for _ in range(count)]


def output(top, *arguments, **variables):
    done = run_git(top, *arguments, GIT_LITERAL_PATHSPECS="1", **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode("utf-8", "surrogateescape")


@pytest.fixture
def workspace(tmp_path):
    made = Workspace(tmp_path, "w")
    yield made
    made.close()


def changes_by_git(top, world, commit):
    """What would differ from the commit if every path that is looked at were added."""
    copy, listing = {"GIT_INDEX_FILE": str(top.parent / "index")}, top.parent / "staged"
    (top.parent / "index").unlink(missing_ok=True)
    output(top, "read-tree", commit, **copy)
    output(top, "add", "-A", **copy)
    if staged := [path for path in world.index if path in world.disk]:
        listing.write_bytes(b"\0".join(map(to_bytes, staged)))
        output(top, "add", "-f", f"--pathspec-from-file={listing}", "--pathspec-file-nul", **copy)
    return set(output(top, "diff-index", "--cached", "-z", "--name-only", commit, **copy).split("\0")[:-1])


def compare(workspace, world, revision):
    """Returns whether there was anything to compare."""
    try:
        base = find_base(world, revision)
        changed = found_changes(world, base.tree) if base and base.commit and base.is_related else None
    except Doubt:
        return False
    # Git has no such listing for these. The tests of workspaces and dimensions hold them against it.
    has_submodule = any(entry.mode == "submodule" for entry in world.index.values())
    if changed is None or world.nested or world.sparse or has_submodule:
        return False
    workspace.become(world.copy())
    commit = output(workspace.top, "merge-base", "--end-of-options", revision or "HEAD", "HEAD").strip()
    assert commit == base.commit.stored(world.object_format).commit_id.decode()
    assert changes_by_git(workspace.top, world, commit) == changed
    return True


@pytest.mark.parametrize("times", [1, pytest.param(25, marks=pytest.mark.nightly)])
@pytest.mark.parametrize(
    ("scenario", "state", "count"),
    [
        ("local-changes", "no-remote", 12),
        ("local-changes", "awkward-names", 6),
        ("bases", "no-remote", 3),
        ("histories", "no-remote", 2),
        ("conventional-names", "no-remote", 1),
    ],
)
def test_git_finds_the_base_and_the_changes_that_the_model_does(workspace, scenario, state, count, times):
    compared = 0
    for case in draw(scenario, state, count * times):
        workspace.empty()
        world = World()
        for step in case.steps:
            effects.apply(world, step)
            if isinstance(step, s.Plan) and step.changes.files is None:
                compared += compare(workspace, world, step.changes.base)
    assert compared >= count * times / 2


def test_git_reads_an_ignore_file_that_a_sparse_checkout_leaves_out(workspace):
    for case in draw("local-changes", "sparse-checkout", 3):
        world = world_after(*takewhile(lambda step: not isinstance(step, s.Plan), case.steps))
        workspace.empty()
        workspace.become(world)
        offered = output(workspace.top, "ls-files", "-z", "-o", "--exclude-standard").split("\0")[:-1]
        assert {path for path in offered if path.startswith("far/")} == {
            path for path in world.untracked() if path.startswith("far/")
        }
        assert any(path.endswith(".tmp") and path not in offered for path in world.disk)


@pytest.mark.parametrize("action", ["edit/retarget", "edit/add-glob", "ignore/glob"])
def test_git_sees_a_rare_action_as_the_model_does(workspace, action):
    for seed in range(3):
        machine = Machine(Draw(random.Random(seed), Context("test", "no-remote", EVERYTHING)))
        machine.walk.do(s.Write("a.py"), s.Link("latest", "a.py"), s.Commit())
        assert machine.take(action)
        workspace.empty()
        assert compare(workspace, machine.walk.world, None)


def test_git_sees_a_submodule_in_the_place_of_a_file(workspace):
    workspace.become(world := world_after(s.Write("a.py"), s.Commit(), s.Nest("a.py", submodule=True)))
    assert ":100644 160000" in output(workspace.top, "diff-index", "HEAD")
    assert found_changes(world, world.head_tree) is None


def test_git_adds_every_drawn_path_and_every_name_in_the_dictionaries(workspace):
    names = [*dictionaries.FOLDERS, *dictionaries.FILES, *dictionaries.SETTINGS, *dictionaries.AWKWARD]
    drawn = [f"{number}/{path}" for number, path in enumerate([*names, *samples(paths.paths(ODD), 400)])]
    world = world_after(s.Commit(), *map(s.Write, drawn))
    workspace.become(world)
    assert changes_by_git(workspace.top, world, "HEAD") == {*drawn} == found_changes(world, {})


@pytest.mark.parametrize("name", [".git", ".GIT", "a/.git /b", "git~1", ".git:x", ".git\\x", "a/.gitignore"])
def test_no_drawn_path_means_something_to_git(name):
    assert not paths.is_usable(name, ODD)


def test_git_reads_every_drawn_ref_and_remote(workspace):
    names = {f"in{number}/{name}" for number, name in enumerate(samples(git.refs(ODD), 150))}
    remotes = [s.AddRemote(name, "path", reachable=False) for name in {*samples(git.remotes(ODD), 8)}]
    workspace.become(world := world_after(s.Commit(), *map(s.SetRef, names), *remotes))
    assert set(output(workspace.top, "for-each-ref", "--format=%(refname)").split("\n")[:-1]) == {
        *world.refs,
        *(f"refs/remotes/{remote.name}/HEAD" for remote in remotes),
    }
    upstreams = output(workspace.top, "for-each-ref", "--format=%(upstream)", "refs/heads").split("\n")[:-1]
    assert all(upstreams)
    assert set(output(workspace.top, "remote").split()) == world.remotes.keys()


@pytest.mark.parametrize(
    "name", ["a..b", "a b", "a.lock", "a.lock/b", "a.", ".a", "a/", "-a", "a@{1}", "a\\b", "HEAD"]
)
def test_what_git_refuses_is_no_name_for_a_branch(tmp_path, name):
    assert run_git(tmp_path, "check-ref-format", "--branch", name).returncode
    assert not s.is_ref_name(name)


def test_each_form_of_pattern_matches_what_git_ignores(workspace):
    for form in patterns.FORMS:
        pattern, around = sample(patterns.with_neighbours(form), random.Random(form))
        workspace.become(world_after(s.Exclude(pattern), *map(s.Write, around)))
        ignored = output(workspace.top, "ls-files", "-z", "-o", "-i", "--exclude-standard").split("\0")[:-1]
        assert {*ignored} == {path for path in around if matches([pattern], path)}, pattern
        assert len(ignored) < len(around)


def test_git_sees_the_dates_and_the_messages(workspace):
    workspace.become(world_after(s.Commit(), s.Commit(message="[skip ci]", days=-9000)))
    newer, older = output(workspace.top, "log", "--format=%ct %s").splitlines()
    assert (int(newer.split()[0]) < int(older.split()[0]), newer.endswith(" [skip ci]")) == (True, True)
