"""Whatever has a size in the contract. Each function gives the value for one size."""

from typing import Literal

from msgspec.structs import replace

from conformance.ecosystems.language import languages
from conformance.generate.draw import Draw, Value, does
from conformance.model import steps as s
from conformance.model.expected.policy import DEFAULTS
from conformance.model.expected.running import ecosystem_of

TREE = "0-tree"
MANY_CHANGED = "many"
MANY_TESTS = "tests/all"
LARGE_FILE = "assets/large.dat"
_LARGE_TWIN = "assets/large-too.dat"
# Most bytes of this are inside a character, so a reader that decodes each chunk by itself breaks one.
_WIDE = "\u6587\u4ef6" * 16
Change = Literal["edited", "untracked", "staged", "deleted"]
Entries = Literal["edges", "limitations", "chain", "importers", "imports", "diamonds"]


def tree_files(count: int) -> Value:
    """They sort first. At 10,000, any listing of them is over a MiB, in characters too."""

    def setup(draw: Draw) -> None:
        name = _WIDE + "-" * 60 + "{}.txt"
        draw.do(s.Fill(TREE, count, "kept\n", name, staged=True), s.Commit(stage_all=False))

    return Value(str(count), setup, size=count)


def changed_files(count: int, how: Change | None = None) -> Value:
    """Git lists each kind of change by another command or in another part of its output."""
    old, new = (s.Fill(MANY_CHANGED, count, text, _WIDE + "{}.txt") for text in ("old\n", "{}\n"))

    def setup(draw: Draw) -> None:
        if (how or draw.pick(("edited", "edited", "untracked", "deleted"))) in ("edited", "deleted"):
            draw.do(replace(old, staged=True), s.Commit(stage_all=False))

    def change(draw: Draw) -> None:
        is_tracked = old.paths()[0] in draw.world.index
        if how == "deleted" or (how is None and is_tracked and draw.chance(25)):
            draw.do(s.Delete(MANY_CHANGED))
        else:
            draw.do(replace(new, staged=how == "staged" or (how is None and draw.chance(25))))

    return Value(f"{count}-{how}" if how else str(count), setup, change, size=count)


def converted_files(count: int) -> Value:
    """Each is saved with other line endings, which is no change."""
    files = s.Fill("converted", count, "kept\n", "{}.bat")

    def setup(draw: Draw) -> None:
        draw.commit(s.Write("converted/.gitattributes", "*.bat text eol=crlf\n"))
        draw.do(replace(files, staged=True), s.Commit(stage_all=False))

    saved = does(replace(files, text="kept\r\n"), s.Touch(files.path))
    return Value(f"{count}-files", setup, saved, size=count)


def large_file(size: int, place: float, text: str) -> s.Write:
    """`place` is where the text is, from 0 for the start to 1 for the end."""
    before = int(size * place)
    return s.Write(LARGE_FILE, text, padding=before, trailing=size - before)


def file_bytes(size: int) -> Value:
    """One changes in its last line and keeps its size. Another is saved again, unchanged."""

    def setup(draw: Draw) -> None:
        old = large_file(size, 1, "old\n")
        draw.commit(old, replace(old, path=_LARGE_TWIN))

    return Value(str(size), setup, does(large_file(size, 1, "new\n"), s.Touch(_LARGE_TWIN)), size=size)


def policy_bytes(size: int) -> Value:
    def rewrite(draw: Draw, step: s.Step) -> s.Step:
        return replace(step, padding=size) if isinstance(step, s.WritePolicy) else step

    return Value(f"{size}-bytes", rewrite=rewrite)


def policy_patterns(count: int) -> Value:
    def rewrite(draw: Draw, step: s.Step) -> s.Step:
        if not isinstance(step, s.WritePolicy):
            return step
        return replace(
            step, section={"test_patterns": DEFAULTS["test_patterns"]} | step.section, patterns=count
        )

    return Value(f"{count}-patterns", rewrite=rewrite, size=count)


def _far_away(name: str, folder: str, longest_name: str) -> Value:
    """Two files whose paths differ only at the very end, and a test beside them."""
    tracked, new = (f"{folder}/{longest_name}{digit}" for digit in "12")

    def setup(draw: Draw) -> None:
        draw.commit(s.Write(tracked, "old\n"))
        if ecosystem := ecosystem_of(draw.world):
            language = languages()[ecosystem]
            if language.is_collected(test := f"{folder}/{language.test_name('far_away')}"):
                draw.commit(s.WriteTest(test, ecosystem))

    return Value(name, setup, does(s.Write(tracked, "new\n"), s.Write(new, "added\n")))


def path_length(size: int) -> Value:
    """The last segment is as long as a name can be."""
    return _far_away(f"{size}-bytes", "/".join(["long" * 50] * ((size - 255) // 201)), "n" * 254)


def path_depth(levels: int) -> Value:
    return _far_away(f"{levels}-levels", "/".join("d" * levels), "deep")


def commits(count: int) -> Value:
    """With a base, each side of the fork has as many again."""
    return Value(str(count), does(s.Commit(stage_all=False, repeats=count)), size=count)


def selected_tests(count: int) -> Value:
    """Each is required, and so is selected."""

    def setup(draw: Draw) -> None:
        if (ecosystem := ecosystem_of(draw.world)) and draw.has("executor"):
            name = languages()[ecosystem].test_name(
                "one_of_very_many_that_are_each_of_them_required_" * 2 + "{}"
            )
            draw.do(s.Fill(MANY_TESTS, count, name=name, ecosystem=ecosystem, staged=True, per_folder=4))
            draw.do(s.Commit(stage_all=False))

    return Value(str(count), setup, size=count)


def analysis(kind: Entries, count: int) -> Value:
    """The first two bear on no test, and hide what does behind them. The others need a test and a change."""

    def rewrite(draw: Draw, step: s.Step) -> s.Step:
        if not (isinstance(step, s.Execute) and step.analysis and kind in ("edges", "limitations")):
            return step
        return replace(step, analysis=replace(step.analysis, bulk=(*step.analysis.bulk, s.Bulk(kind, count))))

    return Value(f"{count}-{kind}", rewrite=rewrite, size=count, needs=("supplied",))
