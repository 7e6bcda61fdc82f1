"""Plain projects for an executor at `core`: what it must run, what its outcome claims, and stale plans."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from conformance.ecosystems.kind import Kind, Probe
from conformance.ecosystems.language import ScriptLanguage
from conformance.generate.draw import Context, Draw, Strategy, draw_cases
from conformance.generate.projects.project import FIXED, Module, Project, Tie
from conformance.generate.projects.strategies import add_bystanders, begin
from conformance.model import steps as s
from conformance.model.capabilities import Capabilities
from conformance.model.case import Case
from conformance.model.witnesses import ORPHAN

_NOT_CODE = "this is (not code\n"


class Setting:
    """`test` breaks if `used` changes. The tests of `companion` pass whatever it gives."""

    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        self.project = project = Project(draw)
        self.language = project.language
        self.used = project.start(project.plain, project.package())
        self.test = project.dependent(self.used)
        add_bystanders(project)
        project.part = FIXED
        self.companion = project.bystander(project.package(), "companion")

    def path(self, tie: Tie) -> str:
        return tie.fill(self.language.target)

    def begin(self, **policy: Any) -> None:
        self.project.commit(**policy)
        begin(self.project)

    def module(self, stem: str) -> Tie:
        """In a package of its own, and not yet written."""
        return Tie(self.project.plain, Module(self.project.package(), stem), "")

    def write(self, tie: Tie, number: int) -> None:
        self.project.place(self.language.target, self.language.giving(number), Probe("", ""), tie)

    def passing_test(self, stem: str, tie: Tie, probe: Probe | None = None, ending: str = "") -> str:
        probe, path = probe or self.language.plain(), tie.kind.test or self.language.test_path(stem)
        self.project.place(path, self.language.test(probe, None) + ending, probe, tie)
        return path

    def dispensable(self) -> Tie | None:
        """A module whose test passes without it. A compiler would not have that."""
        if not isinstance(self.language, ScriptLanguage):
            return None
        tie = self.project.start(self.project.plain, self.project.package())
        self.passing_test("tolerant", tie, self.language.tolerant())
        return tie

    def finish(self) -> None:
        self.project.change(self.companion)
        self.project.execute([])


Situation = Callable[[Setting], None]


def _edit(setting: Setting, **policy: Any) -> None:
    setting.begin(**policy)
    setting.finish()


def _several(setting: Setting) -> None:
    """More tests change than `neighbour_limit` allows, beside a module that a test reaches from afar."""
    project, stems = setting.project, ("after", "edited", "revised")
    far, near = (project.start(project.plain, project.package()) for _ in range(2))
    setting.passing_test("distant", project.lengthen(far, 1))
    for stem in stems:
        setting.passing_test(stem, near)
    setting.begin(neighbour_limit=1)
    for stem in stems:
        setting.passing_test(stem, near, ending="\n")
    project.change(far)
    setting.finish()


def _failing(setting: Setting) -> None:
    setting.begin()
    setting.project.change(setting.used)
    setting.project.execute([setting.test])


def _failing_between(setting: Setting, ending: str) -> None:
    """A command that runs each file by itself must not go by the first, the last or the highest code."""
    project, used = setting.project, setting.used
    setting.begin()
    kind = Kind("ending", "", setting.language.interruptions.get(ending, Probe("", "22")))
    _, broken, _ = map(project.dependent, (used, project.tie(kind, used.target), used))
    project.execute([broken])


def _tests(setting: Setting, *changes: str) -> None:
    """A test is `added` or `edited`, `beside` a change to code or not, and all may be `staged`."""
    project, plain = setting.project, setting.language.plain()
    setting.begin()
    if "added" in changes:
        project.dependent(setting.used)
    if "edited" in changes:  # It now takes any true value, so it has really changed and still passes.
        project.place(setting.test, setting.language.test(plain, None), plain, setting.used)
    if "beside" in changes:
        project.change(setting.companion)
    if "staged" in changes:
        setting.draw.do(s.Stage(part=FIXED))
    project.execute([])


def _unused(setting: Setting, *, is_new: bool = False, is_alone: bool = False) -> None:
    orphan = setting.module(ORPHAN)
    if not is_new:
        setting.write(orphan, 1)
    setting.begin()
    setting.write(orphan, 22)
    if not is_alone:
        setting.project.change(setting.companion)
    setting.project.execute([])


def _unused_file(setting: Setting, path: str) -> None:
    setting.draw.do(s.Write(path, "1\n", part=FIXED))
    setting.begin()
    setting.draw.do(s.Write(path, "22\n", part=FIXED))
    setting.finish()


def _unimportable(setting: Setting, step: Callable[..., s.Step]) -> None:
    """A test breaks before it can run, beside one that passes. `step` empties or deletes its module."""
    setting.begin()
    setting.project.change(setting.companion)
    if isinstance(setting.language, ScriptLanguage):
        setting.draw.do(step(setting.path(setting.used), part=FIXED))
    else:
        setting.project.change(setting.used)
    setting.project.execute([setting.test])


def _skipping(setting: Setting) -> None:
    setting.passing_test("partly", setting.companion, ending=setting.language.skipped_test)
    _edit(setting)


def _labelled(setting: Setting) -> None:
    """The only test that breaks has the labels by which a quick run may leave tests out."""
    ending = setting.language.labelled_test
    test = setting.passing_test("labelled", setting.companion, ending=ending)
    setting.begin()
    setting.project.change(setting.companion)
    setting.project.execute([test] if ending else [])


def _roundabout(setting: Setting, position: int) -> None:
    """A harmless change that a test reaches by no plain import, which is a further cause to fall back."""
    language, project = setting.language, setting.project
    links = [kind for name in language.smoke_kinds if not (kind := language.kinds[name]).change]
    for kind in links[position : position + 1] if isinstance(language, ScriptLanguage) else ():
        setting.passing_test("roundabout", project.tie(kind, setting.companion.target), kind.probe)
    _edit(setting)


def _other_sorts(setting: Setting) -> None:
    """What makes a package changes, and a module comes with its test, staged. Each must be accounted for."""
    project = setting.project
    setting.begin()
    project.write(
        {path: f"{text}\n" for path, text in setting.language.package_files.items()}, setting.companion
    )
    project.bystander(setting.companion.target.package, "newcomer")
    setting.draw.do(s.Stage(part=FIXED))
    setting.finish()


def _unparsable(setting: Setting) -> None:
    """The changed file cannot be parsed."""
    tie = setting.dispensable()
    setting.begin()
    setting.draw.do(*([s.Write(setting.path(tie), _NOT_CODE, part=FIXED)] if tie else []))
    setting.finish()


def _unparsable_before(setting: Setting) -> None:
    """A file that has not changed cannot be parsed."""
    if tie := setting.dispensable():
        setting.draw.do(s.Write(setting.path(tie), _NOT_CODE, part=FIXED))
    _edit(setting)


def _deleted(setting: Setting) -> None:
    tie = setting.dispensable()
    setting.begin()
    setting.draw.do(*([s.Delete(setting.path(tie), part=FIXED)] if tie else []))
    setting.finish()


def _crowd(setting: Setting, limit: int, prefix: str) -> None:
    """More tests break than the limit allows. Others look likelier by their names and imports, and pass."""
    project = setting.project
    source = project.start(project.plain, project.package())
    middle = project.lengthen(source, 1)
    broken = [
        project.dependent(replace(middle, test_stem=f"{prefix}_{number}")) for number in range(limit + 2)
    ]
    for ending in ("", "_more", "_unit")[: limit + 1]:
        setting.passing_test(source.target.stem + ending, source)
    setting.begin(neighbour_limit=limit)
    project.change(source)
    project.execute(broken)


def _stale(setting: Setting, sort: str) -> None:
    """The changes move on between the plan and its execution."""
    project, orphan = setting.project, setting.module(ORPHAN)
    setting.begin()
    if sort != "no change":
        project.change(setting.companion)
    setting.draw.do(s.Plan(name="early", ask=False, part=FIXED))
    if sort == "unused file":
        setting.write(orphan, 22)
        breaks = []
    elif sort == "new test":
        breaks = [project.dependent(setting.companion)]
    else:
        project.change(setting.used)
        breaks = [setting.test]
    setting.draw.do(*([s.Stage(part=FIXED)] if sort == "staged edit" else []))
    setting.draw.do(s.Execute("early", breaks=tuple(breaks), part=FIXED))


def _core_path(setting: Setting) -> None:
    _edit(setting, core_paths=[setting.path(setting.companion)])


def _too_many(setting: Setting) -> None:
    other = setting.project.bystander(setting.project.package(), "companion")
    setting.begin(max_changed_files=1)
    setting.project.change(other)
    setting.finish()


def _strategy(situations: Sequence[Situation]) -> Strategy:
    def strategy(draw: Draw) -> None:
        """Each case has a part for each of the executor's ecosystems, in a workspace of its own."""
        for position, ecosystem in enumerate(draw.context.capabilities.ecosystems):
            draw.context = replace(draw.context, parameters={"ecosystem": ecosystem})
            if position:
                draw.do(s.Twin(part=FIXED), s.Replace(part=FIXED))
            draw.in_order(situations)(Setting(draw))

    return strategy


def _given(situation: Callable[..., None], *arguments: Any, **keywords: Any) -> Situation:
    return lambda setting: situation(setting, *arguments, **keywords)


_RUNS = [
    _edit,
    _given(_tests, "edited", "beside"),
    _given(_unused, is_alone=True),
    _failing,
    _given(_tests, "added", "beside"),
    _given(_unused, is_new=True, is_alone=True),
    _given(_tests, "edited", "beside", "staged"),
    _unused,
    _given(_failing_between, "failing"),
    _given(_failing_between, "killed"),
    _given(_tests, "added", "edited"),
]


def runs(draw: Draw) -> None:
    """Remotes and CI variables can show only where an executor would otherwise narrow."""
    _strategy([_edit] if draw.has("remote") or draw.has("ci") else _RUNS)(draw)


claims = _strategy(
    [
        _unused,
        _unparsable,
        _several,
        _given(_unimportable, s.Write),
        _given(_unused_file, f"data/{ORPHAN}.csv"),
        _unparsable_before,
        _skipping,
        _other_sorts,
        _given(_roundabout, 0),
        _given(_roundabout, 1),
        _given(_unused_file, f"docs/{ORPHAN}.md"),
        _given(_unimportable, s.Delete),
        _labelled,
        _deleted,
        _given(_unused, is_new=True),
    ]
)
crowds = _strategy(
    [_given(_crowd, limit, prefix) for limit, prefix in ((2, "aside"), (1, "yonder"), (3, "yonder"))]
)
full_plans = _strategy([_core_path, _given(_edit, enabled=False), _too_many])
stale_plans = _strategy(
    [_given(_stale, sort) for sort in ("edit", "new test", "no change", "staged edit", "unused file")]
)

PROBES: dict[str, Situation] = {
    "edit": _edit,
    "several": _several,
    "failing": _failing,
    "unused": _unused,
    "unparsable": _unparsable,
    "full": _core_path,
}
"""The situations from which the format of a runtime's outcome is learned."""


def probe(name: str, ecosystem: str, capabilities: Capabilities) -> Case:
    context = Context("", "", capabilities, parameters={"ecosystem": ecosystem})
    return draw_cases(lambda draw: PROBES[name](Setting(draw)), context, 0, 1)[0]
