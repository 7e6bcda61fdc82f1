"""Real git is given the commands that the steps stand for, and must end up where the model does."""

import os
from pathlib import Path

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from conformance.model import effects
from conformance.model import steps as s
from conformance.model.expected.changes import find_base, found_changes
from conformance.model.paths import folders_above, to_bytes
from conformance.model.revisions import GIT_MODES
from conformance.model.world import World
from conformance.workspace.scratch import git, make_scratch, remove
from tests.conformance.model.seeded import seeded

PATHS = st.sampled_from(["a", "a/b", "b.txt", "c/d.txt", "c/e.log", "c", "\u00e9 f.txt", "g.up"])
TEXTS = st.sampled_from(["one\n", "two\n", "one\r\n", "ONE\n", ""])
BRANCHES = st.sampled_from(["main", "topic"])
IDENTITY = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
RULES = {".gitignore": "*.log\n", ".gitattributes": "*.txt text\n*.up filter=lowercase\n"}


class GitAndModel(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world, self.scratch = World(), make_scratch()
        self.top = self.scratch / "top"
        self.top.mkdir()

    def teardown(self):
        remove(self.scratch)

    def git(self, *arguments, **variables):
        done = git(self.top, *IDENTITY, *arguments, **variables)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def both(self, step, *command):
        self.git(*command)
        effects.apply(self.world, step)

    def room_for(self, path):
        for folder in folders_above(path):
            if (self.top / folder).is_symlink() or not (self.top / folder).is_dir():
                remove(self.top / folder)
                (self.top / folder).mkdir()
        remove(self.top / path)
        return self.top / path

    def is_clean(self):
        """Git refuses much that would lose work, and the model does not."""
        world = self.world
        on_disk = {path: world.as_git_reads(path) for path in world.disk}
        return on_disk == world.index == world.head_tree and not world.intended

    def has_nothing_in_the_way(self):
        tracked = {*self.world.index, *self.world.head_tree}
        everything = tracked | self.world.disk.keys()
        return not any(folder in everything for path in everything for folder in folders_above(path))

    @initialize(object_format=st.sampled_from(["sha1", "sha256"]))
    def begin(self, object_format):
        self.git("init", "-q", "-b", "main", f"--object-format={object_format}")
        self.git("config", "filter.lowercase.clean", "tr A-Z a-z")
        self.world.object_format = object_format
        for path, text in (RULES | {"a": "one\n", "c/d.txt": "one\n"}).items():
            self.write(path, text, 0o644)
        self.commit(stage_all=True)
        self.both(s.SetRef("topic"), "branch", "topic")

    @rule(path=PATHS, text=TEXTS, permissions=st.sampled_from([0o644, 0o644, 0o755, 0o654]))
    def write(self, path, text, permissions):
        self.room_for(path).write_bytes(text.encode())
        (self.top / path).chmod(permissions)
        effects.apply(self.world, s.Write(path, text, permissions))

    @rule(path=PATHS, to=st.sampled_from(["c", "nowhere"]))
    def link(self, path, to):
        self.room_for(path).symlink_to(to)
        effects.apply(self.world, s.Link(path, to))

    @rule(data=st.data())
    def delete(self, data):
        if files := sorted(self.world.disk.keys() - RULES.keys()):
            remove(self.top / (path := data.draw(st.sampled_from(files))))
            effects.apply(self.world, s.Delete(path))

    @rule(path=PATHS, intent_only=st.booleans())
    def stage(self, path, intent_only):
        if path in self.world.disk and not (intent_only and path in self.world.index):
            self.both(s.Stage(path, intent_only), "add", "-f", *["-N"] * intent_only, "--", path)

    @rule(path=PATHS)
    def untrack(self, path):
        if path in self.world.index:
            self.both(s.Untrack(path), "update-index", "--force-remove", "--", path)

    @rule(stage_all=st.booleans())
    def commit(self, stage_all):
        if stage_all:
            self.git("add", "-A")
        self.both(s.Commit(stage_all), "commit", "-q", "--allow-empty", "-m", str(self.world.commits_made))

    @precondition(is_clean)
    @rule(branch=BRANCHES)
    def switch(self, branch):
        self.both(s.Switch(branch), "switch", "-q", "--discard-changes", branch)

    @rule(to=st.sampled_from(["HEAD", "HEAD~1", "topic"]), mode=st.sampled_from(["soft", "mixed", "hard"]))
    def reset(self, to, mode):
        if self.world.resolve(to) and self.has_nothing_in_the_way():
            self.both(s.Reset(to, mode), "reset", "-q", f"--{mode}", to, "--")

    @precondition(lambda self: self.has_nothing_in_the_way() and not self.world.intended)
    @rule()
    def stash(self):
        # Where only line endings differ, whether there is anything to stash depends on the index's stat data.
        if found_changes(self.world, self.world.head_tree) & self.world.index.keys():
            self.both(s.Stash(), "stash", "-q")

    @invariant()
    def the_disk_and_the_index_agree(self):
        found = (Path(top, name) for top, folders, files in os.walk(self.top) for name in files + folders)
        files = (path for path in found if ".git" not in path.parts and (path.is_symlink() or path.is_file()))
        assert {str(path.relative_to(self.top)) for path in files} == self.world.disk.keys()
        assert set(self.git("ls-files", "-z", "--stage").split(b"\0")[:-1]) == {
            b"%o %s 0\t%s"
            % (GIT_MODES[entry.mode], entry.object_id(self.world.object_format), to_bytes(path))
            for path, entry in self.world.index.items()
        }

    @invariant()
    def the_base_tree_and_the_changes_agree(self):
        """Git's answer is what would differ from the base if every path that is looked at were added."""
        base = find_base(self.world, "topic")
        commit = self.git("merge-base", "topic", "HEAD").decode().strip()
        tree = self.git("rev-parse", commit + "^{tree}").strip()
        assert tree == base.commit.stored(self.world.object_format).tree_id
        copy = {"GIT_INDEX_FILE": str(self.scratch / "index")}
        self.git("read-tree", commit, **copy)
        self.git("add", "-A", **copy)
        if staged := [path for path in self.world.index if path in self.world.disk]:
            self.git("add", "-f", "--", *staged, **copy)
        listing = self.git("diff-index", "--cached", "-z", "--name-only", commit, **copy)
        assert set(listing.decode().split("\0")[:-1]) == found_changes(self.world, base.tree)


@pytest.mark.parametrize("examples", [8, pytest.param(150, marks=pytest.mark.nightly)])
def test_the_model_follows_real_git(examples):
    run_state_machine_as_test(GitAndModel, settings=seeded(examples, stateful_step_count=20))
