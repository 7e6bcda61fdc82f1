"""A kind of dependency: one way in which a change reaches a test.

A kind reads as a story. The test uses something, some files are given, and then a change comes:

    Kind("plugin-added", "A module is added where pkgutil looks")
    .using(head, expression)
    .given_file("$pkg/$own/first.py", ONE)
    .when({"$pkg/$own/second.py": MORE})

Its texts and paths are templates:

    $pkg    the package, a folder at the workspace's top
    $mod    the module in it that is depended on; its function `$f` gives 1
    $F      that function's name with a capital
    $split  that module's name as two joined literals, so that no search finds it
    $own    a fresh name, for the files that the kind brings
    $test   the file name of the test that breaks
    $dir    the name of the folder of the file that holds the text
    $top    the way from that folder to the one that holds `$pkg`
    $here   the way from that folder to `$pkg`, as JavaScript spells it
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple


class Probe(NamedTuple):
    """An expression, with the lines that it needs at the top of its file."""

    head: str
    value: str
    fixtures: str = ""
    requires: str = ""
    """What the manifest of its package must say for it."""


NOTHING = Probe("", "1")
"""For a test that uses nothing, and is broken from outside."""


class Symlink(NamedTuple):
    target: str


class Script(NamedTuple):
    """An executable file."""

    text: str


Content = str | Symlink | Script | None
"""None is no file at that path."""
Files = Mapping[str, Content]


@dataclass(frozen=True)
class Kind:
    id: str
    title: str
    probe: Probe = NOTHING
    """Gives 1 before the change. Afterwards it gives something else, or raises."""
    files: Files = field(default_factory=dict)
    change: Files | None = None
    """Without one, the kind is a link: it passes on what `$f` gives, and so any change behind it."""
    decoy: Probe | None = None
    """True before and after the change. The default imports `$mod` and calls `$f`."""
    test: str | None = None
    """The path of the test that breaks, where it matters. The probe then works only in a test."""
    body: str | None = None
    """That test's whole text, where a probe cannot give it."""
    hops: int = 1
    """Plain imports on each side of the kind, for the second of its two tests."""
    delivery: Literal["unstaged", "staged", "committed"] = "unstaged"
    test_patterns: tuple[str, ...] = ()
    """Added to the policy's."""
    plain_behind: bool = False
    """What it leads to is loaded in a way that supports only plain imports."""
    outermost: bool = False
    """In a mixture, only plain imports may lead to it."""
    layout: str = ""
    """The key in `Language.layouts` of another way to spell the whole project."""
    root: str = ""
    """The folder that holds the whole project, with a slash. A path that starts with one is outside it."""
    needs_suite: bool = False
    """The test breaks in a run of the whole suite, and need not by itself. The executor's run must fail.

    The contract does not demand that, so only the profile `whole-suite` plays it. It needs `hops=0`.
    """
    is_rerun: bool = False
    """The test has passed in an earlier run, and the run after the change must fail. It needs `hops=0`."""

    def using(self, head: str | Probe, value: str = "$f()", fixtures: str = "") -> "Kind":
        """With this probe, or with the one that has these parts."""
        return replace(self, probe=head if isinstance(head, Probe) else Probe(head, value, fixtures))

    def given(self, *files: Files) -> "Kind":
        return replace(self, files=dict(item for each in (self.files, *files) for item in each.items()))

    def given_file(self, path: str, content: Content) -> "Kind":
        return self.given({path: content})

    def when(self, change: Files, decoy: Probe | None = None) -> "Kind":
        return replace(self, change=change, decoy=decoy)

    def editing(self, path: str, before: Content, after: Content, decoy: Probe | None = None) -> "Kind":
        return self.given_file(path, before).when({path: after}, decoy)

    def raising(self, path: str, text: str = "%d\n", decoy: Probe | None = None) -> "Kind":
        """The edit raises the number in the text from 1 to 22."""
        return self.editing(path, text % 1, text % 22, decoy)

    def tested_by(self, body: str) -> "Kind":
        return replace(self, body=body)

    @property
    def needs_test(self) -> bool:
        return bool(self.test or self.body or self.probe.fixtures)

    @property
    def can_be_mixed(self) -> bool:
        return not (self.layout or self.root or self.needs_suite or self.is_rerun)

    @property
    def is_global(self) -> bool:
        """It takes a name that a project has only once, such as the runner's settings file."""
        return bool(self.test_patterns) or any("$" not in p for p in (*self.files, *(self.change or ())))

    @property
    def uses_module(self) -> bool:
        texts = repr((self.probe, self.files, self.change, self.decoy, self.body))
        return self.decoy is None or "$mod" in texts or "$split" in texts


NO_DECOY = Probe("", "")
"""For a file that no test can import."""
