"""What the files of a Go package, and of its tests, do to one another."""

from conformance.ecosystems import NO_DECOY, Files, Kind, Probe, Symlink
from conformance.ecosystems.go.language import GO, MODULE, importing, source, test_source

PLAIN, OWN, TARGET, OWN_FILE = GO.plain(), GO.plain("$own"), GO.target, GO.module_path("$own")
ONE, MORE, PASSES_ON = GO.giving(1), GO.giving(22), GO.module(PLAIN)
_IN_OWN = "$pkg/$own/$test"
_HOLDS = {TARGET: source("var Amount = 1", "func $F() int {\n\treturn Amount\n}")}
_RAISES = source("func init() {\n\tAmount = 22\n}")

IMPORTS = (
    Kind("renamed-import", "The import has another name").using(importing(name="dep"), "dep.$F()"),
    Kind("dot-import", "The import is into the file's own scope").using(importing(name="."), "$F()"),
    Kind("raw-string-import", "The import is in a group, after a comment, and in back quotes").using(
        f"import (\n\t/* ) */ `{MODULE}/$pkg/$mod`\n)", "$mod.$F()"
    ),
    Kind("package-named-otherwise", "A package's name is not its folder's")
    .using(importing("$own/v2"), "other.$F()")
    .given_file("$pkg/$own/v2/other.go", PASSES_ON.replace("$dir", "other")),
    Kind("internal-folder", "The import passes through a package in internal/", OWN).given(
        {OWN_FILE: GO.module(Probe(importing("$own/internal/inner"), "inner.$F()"))}
        | {"$pkg/$own/internal/inner/inner.go": PASSES_ON}
    ),
    Kind("sibling-file", "Another file of the package changes", PLAIN)
    .given_file(TARGET, GO.module(Probe("", "amount")))
    .raising("$pkg/$mod/$own.go", source("const amount = %d")),
    Kind("linked-file", "A file of another package is a symbolic link to the changed one")
    .using(importing("$own", "linked"), "linked.$F()")
    .given_file(OWN_FILE, Symlink("../$mod/$mod.go"))
    .when({TARGET: MORE}),
)


def _beside(amount: int, package: str, name: str = "amount") -> str:
    """A test file that passes, and declares a constant for another."""
    return test_source(Probe(f"const {name} = {amount}", name), None, package=package, name="TestBeside")


_HELPER, _EXPORTS = "$pkg/$own/helper_test.go", "$pkg/$own/export_test.go"
_MAIN = "func TestMain(m *testing.M) {\n\t$mod.Amount = 22\n\tm.Run()\n}"
TESTS = (
    Kind("internal-test", "The test is in the package that it tests", test="$pkg/$mod/$test")
    .using("", "$F()")
    .tested_by(test_source(Probe("", "$F()"), package="$dir")),
    Kind("external-test", "The test is in the package's external test package", test="$pkg/$mod/$test").using(
        PLAIN
    ),
    Kind("internal-test-import", "Only an internal test of a package imports the changed one", test=_IN_OWN)
    .using(PLAIN)
    .given_file(OWN_FILE, ONE)
    .tested_by(test_source(PLAIN, package="$dir")),
    Kind("external-test-import", "Only an external test of a package imports the changed one", test=_IN_OWN)
    .using(PLAIN)
    .given_file(OWN_FILE, ONE),
    Kind("test-helper", "Another test file of the package changes, and still passes", test=_IN_OWN)
    .using("", "amount")
    .editing(_HELPER, _beside(1, "${dir}_test"), _beside(22, "${dir}_test"), decoy=NO_DECOY),
    Kind("export-test", "An internal test file changes what it exports to the external one", test=_IN_OWN)
    .using(importing("$own"), "$own.Amount")
    .given_file(OWN_FILE, ONE)
    .editing(_EXPORTS, _beside(1, "$dir", "Amount"), _beside(22, "$dir", "Amount"), decoy=NO_DECOY),
    Kind("test-main-added", "An added test file has a TestMain", PLAIN, test=_IN_OWN)
    .given(_HOLDS)
    .when(
        {"$pkg/$own/main_test.go": test_source(Probe(f"{importing()}\n\n{_MAIN}", "1"), name="TestBeside")}
    ),
)


def _registers(amount: int) -> Files:
    return {OWN_FILE: source(importing(), f"func init() {{\n\t$mod.Amount = {amount}\n}}")}


_RESETS = _RAISES.replace("22", "1")
INITS = (
    Kind("blank-import", "A package that is imported for its init function changes")
    .using(f"{importing()}\n{importing('$own', '_')}", PLAIN.value)
    .given(_HOLDS, _registers(1))
    .when(_registers(22), decoy=Probe(importing("$own", "_"), "1")),
    Kind("init-added", "An added file has an init function", PLAIN, _HOLDS, {"$pkg/$mod/$own.go": _RAISES}),
    Kind("init-deleted", "A file with an init function is deleted", PLAIN)
    .given(_HOLDS, {"$pkg/$mod/a.go": _RAISES, "$pkg/$mod/b.go": _RESETS})
    .when({"$pkg/$mod/b.go": None}),
    Kind("init-order", "A file is renamed, so that its init function runs later", PLAIN, delivery="staged")
    .given(_HOLDS, {"$pkg/$mod/a.go": _RAISES, "$pkg/$mod/b.go": _RESETS})
    .when({"$pkg/$mod/a.go": None, "$pkg/$mod/c.go": _RAISES}),
)


def _only(constraint: str, text: str) -> str:
    return f"//go:build {constraint}\n\n{text}"


_EXTRA = "$pkg/$mod/$own.go"
TAGS = (
    Kind("constrained-import", "The import is in a file with a build constraint", OWN).given(
        {OWN_FILE: _only("!legacy && go1.18", PASSES_ON), "$pkg/$own/legacy.go": _only("legacy", ONE)}
    ),
    Kind("tag-removed", "A file loses the constraint that kept it out of the build", PLAIN)
    .given(_HOLDS)
    .editing(_EXTRA, _only("ignore", _RAISES), _RAISES),
    Kind("tag-added", "A file gains a constraint that keeps it out of the build", PLAIN)
    .given(_HOLDS, {"$pkg/$mod/a.go": _RAISES})
    .editing("$pkg/$mod/b.go", _RESETS, _only("integration", _RESETS)),
    Kind("platform-suffix", "A file is renamed so that only another platform builds it", PLAIN)
    .given(_HOLDS, {"$pkg/$mod/a.go": _RAISES, "$pkg/$mod/b.go": _RESETS})
    .when({"$pkg/$mod/b.go": None, "$pkg/$mod/b_plan9.go": _RESETS}),
)

DELETION = (
    Kind("deleted-module", "An imported package is deleted", PLAIN).when({TARGET: None}, decoy=NO_DECOY),
    Kind("deleted-file", "A file is deleted from a package that still builds")
    .using(importing(), "$mod.Amount")
    .given_file(_EXTRA, source("const Amount = 1"))
    .when({_EXTRA: None}),
)

CHANGES = (
    Kind("syntax-error", "The changed package can no longer be parsed", PLAIN).when(
        {TARGET: "this is (not code\n"}, decoy=NO_DECOY
    ),
)
