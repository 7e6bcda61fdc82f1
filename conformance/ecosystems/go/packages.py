"""What the files of a Go package, and of its tests, do to one another."""

from conformance.ecosystems import NO_DECOY, Files, Kind, Probe, Symlink
from conformance.ecosystems.go.language import GO, MODULE, importing, source, test_source

PLAIN, OWN, TARGET, OWN_FILE = GO.plain(), GO.plain("$own"), GO.target, GO.module_path("$own")
ONE, MORE, PASSES_ON = GO.giving(1), GO.giving(22), GO.module(PLAIN)
_IN_OWN = "$pkg/$own/$test"
_HOLDS = {TARGET: source("var Amount = 1", "func $F() int {\n\treturn Amount\n}")}
_RAISES = source("func init() {\n\tAmount = 22\n}")

IMPORTS = (
    Kind("renamed-import", "The import has another name", Probe(importing(name="dep"), "dep.$F()")),
    Kind("dot-import", "The import is into the file's own scope", Probe(importing(name="."), "$F()")),
    Kind(
        "raw-string-import",
        "The import is in a group, after a comment, and in back quotes",
        Probe(f"import (\n\t/* ) */ `{MODULE}/$pkg/$mod`\n)", "$mod.$F()"),
    ),
    Kind(
        "package-named-otherwise",
        "A package's name is not its folder's",
        Probe(importing("$own/v2"), "other.$F()"),
        {"$pkg/$own/v2/other.go": PASSES_ON.replace("$dir", "other")},
    ),
    Kind(
        "internal-folder",
        "The import passes through a package in internal/",
        OWN,
        {OWN_FILE: GO.module(Probe(importing("$own/internal/inner"), "inner.$F()"))}
        | {"$pkg/$own/internal/inner/inner.go": PASSES_ON},
    ),
    Kind(
        "sibling-file",
        "Another file of the package changes",
        PLAIN,
        {TARGET: GO.module(Probe("", "amount")), "$pkg/$mod/$own.go": source("const amount = 1")},
        {"$pkg/$mod/$own.go": source("const amount = 22")},
    ),
    Kind(
        "linked-file",
        "A file of another package is a symbolic link to the changed one",
        Probe(importing("$own", "linked"), "linked.$F()"),
        {OWN_FILE: Symlink("../$mod/$mod.go")},
        {TARGET: MORE},
    ),
)


def _beside(amount: int, package: str, name: str = "amount") -> str:
    """A test file that passes, and declares a constant for another."""
    return test_source(Probe(f"const {name} = {amount}", name), None, package=package, name="TestBeside")


_HELPER, _EXPORTS = "$pkg/$own/helper_test.go", "$pkg/$own/export_test.go"
_MAIN = "func TestMain(m *testing.M) {\n\t$mod.Amount = 22\n\tm.Run()\n}"
TESTS = (
    Kind(
        "internal-test",
        "The test is in the package that it tests",
        Probe("", "$F()"),
        test="$pkg/$mod/$test",
        body=test_source(Probe("", "$F()"), package="$dir"),
    ),
    Kind(
        "external-test", "The test is in the package's external test package", PLAIN, test="$pkg/$mod/$test"
    ),
    Kind(
        "internal-test-import",
        "Only an internal test of a package imports the changed one",
        PLAIN,
        {OWN_FILE: ONE},
        test=_IN_OWN,
        body=test_source(PLAIN, package="$dir"),
    ),
    Kind(
        "external-test-import",
        "Only an external test of a package imports the changed one",
        PLAIN,
        {OWN_FILE: ONE},
        test=_IN_OWN,
    ),
    Kind(
        "test-helper",
        "Another test file of the package changes, and still passes",
        Probe("", "amount"),
        {_HELPER: _beside(1, "${dir}_test")},
        {_HELPER: _beside(22, "${dir}_test")},
        NO_DECOY,
        _IN_OWN,
    ),
    Kind(
        "export-test",
        "An internal test file changes what it exports to the external one",
        Probe(importing("$own"), "$own.Amount"),
        {OWN_FILE: ONE, _EXPORTS: _beside(1, "$dir", "Amount")},
        {_EXPORTS: _beside(22, "$dir", "Amount")},
        NO_DECOY,
        _IN_OWN,
    ),
    Kind(
        "test-main-added",
        "An added test file has a TestMain",
        PLAIN,
        _HOLDS,
        {"$pkg/$own/main_test.go": test_source(Probe(f"{importing()}\n\n{_MAIN}", "1"), name="TestBeside")},
        test=_IN_OWN,
    ),
)


def _registers(amount: int) -> Files:
    return {OWN_FILE: source(importing(), f"func init() {{\n\t$mod.Amount = {amount}\n}}")}


_RESETS = _RAISES.replace("22", "1")
INITS = (
    Kind(
        "blank-import",
        "A package that is imported for its init function changes",
        Probe(f"{importing()}\n{importing('$own', '_')}", PLAIN.value),
        {**_HOLDS, **_registers(1)},
        _registers(22),
        Probe(importing("$own", "_"), "1"),
    ),
    Kind("init-added", "An added file has an init function", PLAIN, _HOLDS, {"$pkg/$mod/$own.go": _RAISES}),
    Kind(
        "init-deleted",
        "A file with an init function is deleted",
        PLAIN,
        {**_HOLDS, "$pkg/$mod/a.go": _RAISES, "$pkg/$mod/b.go": _RESETS},
        {"$pkg/$mod/b.go": None},
    ),
    Kind(
        "init-order",
        "A file is renamed, so that its init function runs later",
        PLAIN,
        {**_HOLDS, "$pkg/$mod/a.go": _RAISES, "$pkg/$mod/b.go": _RESETS},
        {"$pkg/$mod/a.go": None, "$pkg/$mod/c.go": _RAISES},
        delivery="staged",
    ),
)


def _only(constraint: str, text: str) -> str:
    return f"//go:build {constraint}\n\n{text}"


_EXTRA = "$pkg/$mod/$own.go"
TAGS = (
    Kind(
        "constrained-import",
        "The import is in a file with a build constraint",
        OWN,
        {OWN_FILE: _only("!legacy && go1.18", PASSES_ON), "$pkg/$own/legacy.go": _only("legacy", ONE)},
    ),
    Kind(
        "tag-removed",
        "A file loses the constraint that kept it out of the build",
        PLAIN,
        {**_HOLDS, _EXTRA: _only("ignore", _RAISES)},
        {_EXTRA: _RAISES},
    ),
    Kind(
        "tag-added",
        "A file gains a constraint that keeps it out of the build",
        PLAIN,
        {**_HOLDS, "$pkg/$mod/a.go": _RAISES, "$pkg/$mod/b.go": _RESETS},
        {"$pkg/$mod/b.go": _only("integration", _RESETS)},
    ),
    Kind(
        "platform-suffix",
        "A file is renamed so that only another platform builds it",
        PLAIN,
        {**_HOLDS, "$pkg/$mod/a.go": _RAISES, "$pkg/$mod/b.go": _RESETS},
        {"$pkg/$mod/b.go": None, "$pkg/$mod/b_plan9.go": _RESETS},
    ),
)

DELETION = (
    Kind("deleted-module", "An imported package is deleted", PLAIN, change={TARGET: None}, decoy=NO_DECOY),
    Kind(
        "deleted-file",
        "A file is deleted from a package that still builds",
        Probe(importing(), "$mod.Amount"),
        {_EXTRA: source("const Amount = 1")},
        {_EXTRA: None},
    ),
)

CHANGES = (
    Kind(
        "syntax-error",
        "The changed package can no longer be parsed",
        PLAIN,
        change={TARGET: "this is (not code\n"},
        decoy=NO_DECOY,
    ),
)
