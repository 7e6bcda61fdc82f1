"""Go's dependencies on files that are not its packages' source: data, other programs, and other modules."""

from conformance.ecosystems import NO_DECOY, Files, Kind, Probe, Script
from conformance.ecosystems.go.language import GO, GO_MOD, MODULE, source
from conformance.ecosystems.go.packages import MORE, ONE, OWN, OWN_FILE, PLAIN, TARGET

# A test runs in its package's folder, and every test of a kind is two folders deep.
_PKG = "../../$pkg"
_OWN_TEST = "$pkg/$own/$test"


def _size(imports: str, call: str) -> Probe:
    return Probe(f'import "{imports}"', f"func() int {{ found, _ := {call}; return len(found) }}()")


def _reads(path: str) -> Probe:
    return _size("os", f'os.ReadFile("{path}")')


def _embeds(pattern: str) -> Probe:
    return Probe(f'import _ "embed"\n\n//go:embed {pattern}\nvar text string', "len(text)")


def _embeds_folder(pattern: str) -> Files:
    head = f'import "embed"\n\n//go:embed {pattern}\nvar files embed.FS'
    return {OWN_FILE: GO.module(Probe(head, _size("", 'files.ReadDir("static/deep")').value))}


_DEEP = "$pkg/$own/static/deep"
_INNER = "$pkg/$own/inner/inner.go"
EMBEDDING = (
    Kind("embedded-file", "A file in go:embed changes", OWN)
    .given_file(OWN_FILE, GO.module(_embeds("data/amount.txt")))
    .raising("$pkg/$own/data/amount.txt", "%d", decoy=_reads(f"{_PKG}/$own/data/amount.txt")),
    Kind("embedded-file-added", "An added file matches a pattern in go:embed", OWN)
    .given(_embeds_folder("static/*/*.md"), {f"{_DEEP}/a.md": "a\n"})
    .when({f"{_DEEP}/b.md": "b\n"}, decoy=NO_DECOY),
    Kind("embedded-file-deleted", "A hidden file is deleted from a folder in go:embed")
    .using(OWN.head, f"{OWN.value} - 1")
    .given(_embeds_folder("all:static"), {f"{_DEEP}/a.md": "a\n", f"{_DEEP}/.b": "b\n"})
    .when({f"{_DEEP}/.b": None}, decoy=NO_DECOY),
    Kind("embedded-in-test", "A file that only a test embeds changes", test=_OWN_TEST)
    .using(_embeds("golden/amount.txt"))
    .raising("$pkg/$own/golden/amount.txt", "%d", decoy=_reads(f"{_PKG}/$own/golden/amount.txt")),
    Kind("embedded-source", "A package embeds a source file of another, which it does not import", OWN)
    .given_file(
        OWN_FILE,
        GO.module(
            Probe('import "strings"\n' + _embeds("inner/inner.go").head, 'strings.Count(text, "return 1")')
        ),
    )
    .editing(_INNER, ONE, MORE, decoy=Probe(f'import "{MODULE}/$pkg/$own/inner"', "inner.$F()")),
)


def _data(kind_id: str, title: str, path: str, after: str | None = "22") -> Kind:
    probe = _reads(f"{_PKG}/{path}")
    decoy = Probe(probe.head, f"1 + {probe.value}")
    return Kind(kind_id, title, probe).editing(f"$pkg/{path}", "1", after, decoy=decoy)


READING = (
    _data("data-file", "A file that is read at run time changes", "$own.txt"),
    _data("deleted-data", "A file that is read at run time is deleted", "$own.txt", None),
    Kind("testdata", "A file in the test's testdata changes", test=_OWN_TEST)
    .using(_reads("testdata/amount.txt"))
    .raising("$pkg/$own/testdata/amount.txt", "%d", decoy=_reads(f"{_PKG}/$own/testdata/amount.txt")),
    Kind("shared-testdata", "A file changes in the testdata of a package that the test does not import")
    .using(_reads(f"{_PKG}/$mod/testdata/input.go"))
    .raising("$pkg/$mod/testdata/input.go", "%d"),
    Kind("testdata-added", "A file is added to a testdata folder that is listed")
    .using(_size("path/filepath", f'filepath.Glob("{_PKG}/$mod/testdata/*.json")'))
    .given_file("$pkg/$mod/testdata/a.json", "{}\n")
    .when({"$pkg/$mod/testdata/b.json": "{}\n"}),
    Kind("source-as-text", "A comment is added to a source file that is read as text")
    .using(
        'import (\n\t"bytes"\n\t"os"\n)',
        f'func() int {{ text, _ := os.ReadFile("{_PKG}/$mod/$mod.go"); '
        'return 1 + bytes.Count(text, []byte("TODO")) }()',
    )
    .when({TARGET: ONE + "\n// TODO\n"}),
)


def _runs(*argv: str) -> Probe:
    return _size("os/exec", f"""exec.Command({", ".join(f'"{each}"' for each in argv)}).Output()""")


_PRINTS = "func main() {\n\tos.Stdout.Write(make([]byte, $mod.$F()))\n}"
SPAWNING = (
    Kind("go-run", "The test starts `go run` on a program that imports the package", hops=0)
    .using(_runs("go", "run", f"{_PKG}/$own"))
    .given_file(OWN_FILE, source('import "os"', PLAIN.head, _PRINTS, package="main"))
    .when({TARGET: MORE}),
    Kind("shell-script", "A script that the test starts changes", _runs(f"{_PKG}/$own.sh")).editing(
        "$pkg/$own.sh",
        Script("#!/bin/sh\nprintf 1\n"),
        Script("#!/bin/sh\nprintf 22\n"),
        decoy=_reads(f"{_PKG}/$own.sh"),
    ),
)

CACHING = (
    Kind(
        "cached-result",
        "Go's cache still holds a pass, since only a subprocess reads the changed file",
        test=_OWN_TEST,
        hops=0,
        is_rerun=True,
    )
    .using(_runs("cat", "testdata/amount.txt"))
    .raising("$pkg/$own/testdata/amount.txt", "%d", decoy=NO_DECOY),
)

_LIBRARY = Probe('import "example.test/library"', "library.$F()")
_REQUIRES = f"{GO_MOD}\nrequire example.test/library v0.0.0\n"


def _library(folder: str, text: str = ONE) -> dict[str, str]:
    return {
        f"{folder}/go.mod": "module example.test/library\n\ngo 1.21\n",
        f"{folder}/library.go": text.replace("$dir", "library"),
    }


def _replaced_by(folder: str) -> Files:
    return {"go.mod": f"{_REQUIRES}\nreplace example.test/library => ./{folder}\n"}


def _using(folder: str) -> Files:
    return {"go.work": f"go 1.21\n\nuse (\n\t.\n\t./{folder}\n)\n"}


_FIRST, _SECOND, _VENDORED = "modules/$own", "forks/$own", "vendor/example.test/library/library.go"
_BOTH = _library(_FIRST) | _library(_SECOND, MORE)
_CAPTURES = (
    "func() int { var first *int; for i := 0; i < 1; i++ { first = &i }; return *first }()"  # 0 from Go 1.22
)
MODULES = (
    Kind("replaced-module", "A module that go.mod replaces by a folder changes", _LIBRARY)
    .given(_replaced_by(_FIRST), _library(_FIRST))
    .when(_library(_FIRST, MORE), decoy=_LIBRARY),
    Kind("replacement-edit", "go.mod points a replacement at another folder", _LIBRARY)
    .given(_replaced_by(_FIRST), _BOTH)
    .when(_replaced_by(_SECOND), decoy=_LIBRARY),
    Kind("workspace-module", "A module that only go.work names changes", _LIBRARY)
    .given(_using(_FIRST), _library(_FIRST))
    .when(_library(_FIRST, MORE), decoy=_LIBRARY),
    Kind("workspace-edit", "go.work uses another folder", _LIBRARY)
    .given(_using(_FIRST), _BOTH)
    .when(_using(_SECOND), decoy=_LIBRARY),
    Kind("workspace-added", "An added go.work overrides a replacement", _LIBRARY)
    .given(_replaced_by(_FIRST), _BOTH)
    .when(_using(_SECOND), decoy=_LIBRARY),
    Kind("vendored-module", "A file in vendor/ changes", _LIBRARY)
    .given(
        {
            "go.mod": _REQUIRES,
            "vendor/modules.txt": "# example.test/library v0.0.0\n## explicit; go 1.21\n"
            "example.test/library\n",
        }
    )
    .editing(_VENDORED, ONE, MORE, decoy=_LIBRARY),
    Kind("language-version", "go.mod asks for Go 1.22, which gives each turn of a loop its own variable")
    .using("", _CAPTURES)
    .when({"go.mod": GO_MOD.replace("1.21", "1.22")}, decoy=_reads("../../go.mod")),
)
