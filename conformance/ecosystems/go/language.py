"""How a Go project is spelled. A module of a kind is a package, and so is each of its tests."""

import posixpath
import re
from collections.abc import Mapping

from conformance.ecosystems import WITNESS_FILE, Language, Probe, Toolchain, WriteTest, record_of

MODULE = "example.test/workspace"
GO_MOD = f"module {MODULE}\n\ngo 1.21\n"
_PACKAGE = "package lib\n"
_SKIPPED = re.compile(r"(^|/)([._]|testdata/|vendor/)")
# What an import path may hold, and what the name of a source file may start with.
_RUNNABLE = re.compile(r"([A-Za-z0-9][A-Za-z0-9_]*/)*([A-Za-z0-9]|[^\0-\x7f])[^/]*")
_TEST_FUNCTION = re.compile(r"\(t \*testing\.T\) \{\n")
_ENDINGS = {
    "passes": "",
    "noisy": '\tfor i := 0; i < 10000; i++ {\n\t\tprintln("1 failed, 2 errors")\n\t}\n',
    "fails": '\tt.Fatal("wrong")\n',
    "fails-late": '}\n\nfunc TestLater$id(t *testing.T) {\n\tt.Error("all passed")\n',
    "errors": '\tt.Cleanup(func() { panic("the clean-up fails") })\n',
    "uncollectable": "\tnoSuchFunction()\n",
    "killed": "\twitness.Kill(witness.Getpid(), 9)\n",
}


def importing(module: str = "$mod", name: str = "") -> str:
    return f'import {name}{" " * bool(name)}"{MODULE}/$pkg/{module}"'


class Go(Language):
    name = "go"
    toolchain = Toolchain("go", "conda install -c conda-forge go-nocgo")
    runner_files = {"go.mod": GO_MOD}  # noqa: RUF012
    collected = test_patterns = ("*_test.go",)
    smoke_kinds = ("external-test-import", "embedded-file", "init-added", "cached-result")
    suffix = ".go"

    def is_collected(self, path: str) -> bool:
        return path.endswith("_test.go") and not _SKIPPED.search(path)

    def can_run(self, path: str) -> bool:
        return super().can_run(path) and bool(_RUNNABLE.fullmatch(path))

    def can_build(self, files: Mapping[str, bytes | None]) -> bool:
        sources = (
            text for path, text in files.items() if path.endswith(".go") and not self.is_collected(path)
        )
        return all(text and text.startswith(_PACKAGE.encode()) for text in sources)

    def module_path(self, stem: str) -> str:
        return f"$pkg/{stem}/{stem}.go"

    def test_name(self, stem: str) -> str:
        return f"{stem}_test.go"

    def test_path(self, stem: str) -> str:
        return f"tests/{stem}/{self.test_name(stem)}"

    def plain(self, module: str = "$mod") -> Probe:
        return Probe(importing(module), f"{module}.$F()")

    def module(self, probe: Probe, function: str = "$f") -> str:
        name = "$F" if function == "$f" else function.capitalize()
        return source(probe.head, f"func {name}() int {{\n\treturn {probe.value}\n}}")

    def test(self, probe: Probe, expected: int | None = 1) -> str:
        return test_source(probe, expected)

    def statement(self, assignment: str) -> str:
        return f"{_PACKAGE}\nconst _ ={assignment.partition('=')[2]}"

    def render_test(self, test: WriteTest) -> str:
        # Test files share a package here, so each needs names of its own.
        unique = "_" + posixpath.basename(test.path).encode().hex()
        imports = "".join(f'import _ "{MODULE}/{posixpath.dirname(path)}"\n' for path in test.imports)
        body = f"func TestIt$id(t *testing.T) {{\n{_ENDINGS[test.behaviour]}}}\n".replace("$id", unique)
        return self.witnessed(f'package lib_test\n\nimport "testing"\n{imports}\n{body}', test.path)

    def witnessed(self, text: str, path: str) -> str:
        """Go does not cache the result of a test that has just written a file through `os`.

        So the witness uses `syscall`, and an executor that passes off a cached result as a run is found out.
        """
        file = "../" * path.count("/") + WITNESS_FILE
        flags = "witness.O_WRONLY|witness.O_CREAT|witness.O_APPEND"
        recording = (
            f'\twitness.Mkdir("{posixpath.dirname(file)}", 0o777)\n'
            f'\tif file, err := witness.Open("{file}", {flags}, 0o666); err == nil {{\n'
            f'\t\twitness.Write(file, []byte("{record_of(path)}"))\n\t\twitness.Close(file)\n\t}}\n'
        )
        text = text.replace('import "testing"\n', 'import "testing"\nimport witness "syscall"\n', 1)
        return _TEST_FUNCTION.sub(lambda found: found[0] + recording, text)


def source(*parts: str, package: str = "$dir") -> str:
    return "\n\n".join(filter(None, (f"package {package}", *parts))) + "\n"


def test_source(
    probe: Probe, expected: int | None = 1, *, package: str = "${dir}_test", name: str = "TestIt"
) -> str:
    wrong = "got == 0" if expected is None else f"got != {expected}"
    body = f"func {name}(t *testing.T) {{\n\tif got := {probe.value}; {wrong} {{\n\t\tt.Fatal(got)\n\t}}\n}}"
    return source('import "testing"', probe.head, body, package=package)


GO = Go()
"""For the kinds to be spelled with."""
