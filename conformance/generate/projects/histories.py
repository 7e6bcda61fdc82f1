"""Cases in which an executor has seen the project before, and what it remembers is out of date."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from conformance.ecosystems.kind import Kind, Probe
from conformance.ecosystems.language import Language, ScriptLanguage, languages
from conformance.generate.draw import Draw
from conformance.generate.projects.project import FIXED, Module, Project, Tie
from conformance.generate.projects.strategies import add_bystanders, begin
from conformance.model import steps as s


class Setting:
    """A test reaches `old` through the module `middle`. Only a decoy reaches `new`, so far."""

    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        self.project = project = Project(draw)
        self.language = project.language
        self.package = project.package()
        self.old, self.new = (self._source(stem) for stem in ("first", "later"))
        self.middle = project.module(self.old)
        self.test = project.dependent(project.tie(project.plain, self.middle))
        project.part = "decoy"
        project.decoy(self.old)
        project.decoy(self.new)
        add_bystanders(project)
        project.part = FIXED
        self.companion = project.bystander(project.package(), "companion")

    def _source(self, stem: str) -> Tie:
        tie = self.project.tie(self.project.plain, Module(self.package, stem))
        self.project.place(self.language.target, self.language.giving(1), Probe("", ""), tie)
        return tie

    def begin(self) -> None:
        self.project.commit()
        begin(self.project)

    def earlier(self, breaks: list[str], *, run: bool = True) -> None:
        self.project.part = f"earlier-{self.draw.fresh_number()}"
        self.project.execute(breaks, run=run)
        self.project.part = FIXED

    def warm_up(self) -> None:
        """A harmless change is verified and committed, so that any cache is filled."""
        self.project.change(self.companion)
        self.earlier([])
        self.commit()

    def commit(self) -> None:
        self.draw.do(s.Commit(part=FIXED))

    def rewire(self, probe: Probe | None = None, *, padding: str = "\n") -> None:
        """Leads `middle` to `new`. Without padding, the file keeps its size."""
        probe = probe or self.language.plain()
        text = self.language.module(probe, self.middle.function) + padding
        self.project.place(self.language.module_path(self.middle.stem), text, probe, self.new)

    def finish(self, source: Tie, *also_broken: str, number: int = 22) -> None:
        self.project.change(source, number)
        self.project.execute([self.test, *also_broken])


def rerun_still_red(setting: Setting) -> None:
    """A failing run is asked for again, with nothing changed in between."""
    setting.begin()
    setting.project.change(setting.old)
    setting.earlier([setting.test])
    setting.project.execute([setting.test])


def still_red_beside_another_change(setting: Setting) -> None:
    """After a failing run, an unrelated file changes too."""
    setting.begin()
    setting.project.change(setting.old)
    setting.earlier([setting.test])
    setting.finish(setting.companion)


def listed_then_run(setting: Setting) -> None:
    """Tests are selected without running, and then for a run."""
    setting.begin()
    setting.project.change(setting.old)
    setting.earlier([setting.test], run=False)
    setting.project.execute([setting.test], run=True)


def harmless_then_breaking(setting: Setting) -> None:
    """A file changes harmlessly and passes, and then changes again."""
    setting.begin()
    text = setting.language.module(Probe("", "3 - 2"))
    setting.project.write({setting.language.target: text}, setting.old)
    setting.earlier([])
    setting.finish(setting.old)


def broken_again(setting: Setting) -> None:
    """A change fails, is undone, and after a passing run is made again."""
    setting.begin()
    setting.project.change(setting.old)
    setting.earlier([setting.test])
    setting.project.change(setting.old, 1)
    setting.warm_up()
    setting.finish(setting.old)


def import_added_earlier(setting: Setting) -> None:
    """An earlier change, which was verified, added the import."""
    setting.begin()
    setting.warm_up()
    setting.rewire()
    setting.earlier([])
    setting.commit()
    setting.finish(setting.new)


def import_pulled(setting: Setting) -> None:
    """A commit that the executor never saw added the import."""
    setting.begin()
    setting.warm_up()
    setting.rewire()
    setting.commit()
    setting.finish(setting.new)


def same_size_import_pulled(setting: Setting) -> None:
    """A commit that the executor never saw changed an import, and not the file's size."""
    setting.begin()
    setting.warm_up()
    # Within one second, Python itself would go on with the old byte code.
    setting.draw.do(s.Wait(1.1, part=FIXED))
    setting.rewire(padding="")
    setting.commit()
    setting.finish(setting.new)


def resolution_pulled(setting: Setting) -> None:
    """A commit that the executor never saw added a file that an unchanged import now leads to."""
    project, language = setting.project, setting.language
    assert isinstance(language, ScriptLanguage)
    probe, weak, strong = language.rivals("switch")
    project.write({weak: language.giving(1)}, setting.new)
    setting.rewire(probe)
    setting.begin()
    setting.warm_up()
    project.write({strong: language.offering()}, setting.new)
    setting.commit()
    setting.finish(setting.new)


def dependent_pulled(setting: Setting) -> None:
    """A commit that the executor never saw added the test."""
    setting.begin()
    setting.warm_up()
    added = setting.project.dependent(setting.old)
    setting.commit()
    setting.finish(setting.old, added)


def workspace_replaced(setting: Setting) -> None:
    """Another project, with the same file names, takes the workspace's id."""
    setting.begin()
    setting.warm_up()
    files = [step for step in setting.draw.steps if isinstance(step, s.Write)]
    setting.draw.do(s.Replace(part=FIXED), *files)
    setting.rewire()
    setting.begin()
    setting.finish(setting.new)


def earlier_run_ended(setting: Setting, ending: Probe) -> None:
    """The test that ends it comes first, so that whatever the executor records is partial."""
    project = setting.project
    setting.begin()
    setting.warm_up()
    setting.rewire()
    kind = Kind("ending", "", ending, test=setting.language.test_path("abrupt"))
    abrupt = project.dependent(project.tie(kind, setting.new.target))
    setting.earlier([abrupt])
    setting.draw.do(s.Delete(abrupt, part=FIXED))
    setting.commit()
    setting.finish(setting.new)


def edit_undone(setting: Setting) -> None:
    """An edit that took an import away was verified, and then undone."""
    setting.begin()
    committed = dict(setting.draw.world.disk)
    setting.rewire()
    setting.earlier([])
    edited = [path for path, file in setting.draw.world.disk.items() if file != committed.get(path)]
    setting.draw.do(*(s.Restore(path, part=FIXED) for path in edited))
    setting.finish(setting.old)


def unrefreshed(play: Callable[[Setting], None], setting: Setting) -> None:
    play(setting)
    setting.draw.steps.insert(-1, s.SkipRefresh())


class History(NamedTuple):
    title: str
    play: Callable[[Setting], None]
    needs: tuple[str, ...] = ()


def histories_of(language: Language) -> dict[str, History]:
    plays = (
        *(rerun_still_red, still_red_beside_another_change, listed_then_run, harmless_then_breaking),
        *(broken_again, import_added_earlier, import_pulled, same_size_import_pulled),
        *([resolution_pulled] if isinstance(language, ScriptLanguage) else []),
        *(dependent_pulled, workspace_replaced),
    )
    found = {p.__name__.replace("_", "-"): History((p.__doc__ or "").removesuffix("."), p) for p in plays}
    for word, ending in language.interruptions.items():
        title = f"The run that would have met a new import was {word}"
        found[f"earlier-run-{word}"] = History(title, partial(earlier_run_ended, ending=ending))
    pulled = (import_pulled, same_size_import_pulled, dependent_pulled, resolution_pulled, workspace_replaced)
    stale = {
        f"stale-{play.__name__.replace('_', '-')}": History(
            f"{(play.__doc__ or '').removesuffix('.')}, and the index is not refreshed",
            partial(unrefreshed, play),
            needs=("index",),
        )
        for play in (edit_undone, *(each for each in pulled if each in plays))
    }
    return stale | found


def one_history(draw: Draw) -> None:
    parameters = draw.context.parameters
    histories_of(languages()[parameters["ecosystem"]])[parameters["kind"]].play(Setting(draw))
