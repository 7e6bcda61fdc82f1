import pytest

from conformance.errors import NotCovered
from conformance.model import steps as s
from conformance.workspace import scratch
from conformance.workspace.builder import Workspace
from conformance.workspace.scratch import git
from conformance.workspace.witness import Snapshot
from tests.conformance.drawing import world_after

PROJECT = [
    s.Write(".gitignore", "*.log\n"),
    s.Write("a.py", "1"),
    s.Commit(),
    s.Touch("a.py"),
    s.Write("b.py"),
]


@pytest.fixture
def build(tmp_path):
    workspace = Workspace(tmp_path, "w")

    def built(*steps):
        workspace.become(world := world_after(*PROJECT, *steps))
        return workspace, world

    yield built
    workspace.close()


@pytest.mark.parametrize("via", ["path", "listener"])
@pytest.mark.parametrize("reachable", [True, False])
def test_a_tripwire_shows_contact_and_nothing_else(build, via, reachable):
    workspace, _ = build(s.AddRemote(via=via, reachable=reachable))
    for local in ("status", "remote -v", "log origin/main"):
        assert git(workspace.top, *local.split()).returncode == 0
    assert not workspace.remote_contacted()
    assert (git(workspace.top, "fetch", GIT_ALLOW_PROTOCOL="file:git").returncode == 0) == reachable
    assert workspace.remote_contacted()
    assert not workspace.remote_contacted()


@pytest.mark.parametrize(
    ("command", "damage"),
    [
        ("update-index --refresh", ()),
        ("pack-refs --all", ()),
        ("hash-object -w b.py", ()),
        ("config --file debug.log a.b c", ()),
        ("add -N b.py", ("changed an index entry",)),
        ("update-index --assume-unchanged a.py", ("changed an index entry",)),
        ("tag mark", ("changed refs/tags/mark",)),
        ("config a.b c", ("changed git's config",)),
        ("config --file new.txt a.b c", ("created new.txt",)),
        ("clean -f", ("deleted b.py",)),
        ("symbolic-ref HEAD refs/heads/other", ("changed git's HEAD",)),
    ],
)
@pytest.mark.parametrize("layout", [(), (s.Reshape("linked-worktree"),)], ids=["plain", "linked"])
def test_damage(build, command, damage, layout):
    workspace, world = build(*layout)
    before = Snapshot(workspace, world)
    assert git(workspace.top, *command.split(), GIT_OPTIONAL_LOCKS="1").returncode == 0
    assert Snapshot(workspace, world).damage_since(before) == damage


@pytest.mark.parametrize(
    ("step", "feature"),
    [
        (s.Link("link", "a.py"), "symbolic links"),
        (s.Write("A.py"), "names that differ only in case or Unicode form"),
        (s.Write("caf\udce9"), "names that are not UTF-8"),
        (s.Reshape("sha256"), "SHA-256 repositories"),
    ],
)
def test_what_the_machine_cannot_hold_is_not_covered(build, monkeypatch, step, feature):
    monkeypatch.setattr(scratch, "_can", lambda _, asked: asked != feature)
    build()
    with pytest.raises(NotCovered, match=feature):
        build(step)
