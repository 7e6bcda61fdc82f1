"""How a Cargo workspace is spelled. A module of a kind is a member crate, and so is each of its tests."""

import posixpath
import re

from conformance.ecosystems import WITNESS_FILE, Files, Language, Probe, Toolchain, WriteTest, record_of

# Without these, every library costs two more programs to link, neither of which holds a test.
_LIBRARY = "[lib]\ntest = false\ndoctest = false\n"
_PACKAGE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
WORKSPACE = (
    f"{_PACKAGE.format('workspace')}\n{_LIBRARY}\n"
    '[workspace]\nmembers = ["crates/*"]\ndefault-members = [".", "crates/*"]\n'
)
SETTINGS = '[build]\ntarget-dir = ".cache/target"\n'
_ENDINGS = {
    "passes": "",
    "noisy": '    std::io::Write::write_all(&mut std::io::stdout(), &b"1 failed".repeat(9999)).unwrap();\n',
    "fails": "    assert_eq!(1 + 1, 3);\n",
    "fails-late": '}\n\n#[test]\nfn later() {\n    panic!("all passed");\n',
    "errors": "    std::process::exit(3);\n",
    "uncollectable": "    no_such_function();\n",
    "killed": "    std::process::abort();\n",
}


def requiring(crate: str = "$mod", options: str = "", table: str = "dependencies") -> str:
    return f'[{table}]\n{crate} = {{ path = "$top/$pkg/{crate}"{", " * bool(options)}{options} }}\n'


def library_manifest(*tables: str) -> str:
    return "\n".join(filter(None, (_PACKAGE.format("$dir"), _LIBRARY, *tables)))


class Cargo(Language):
    name = "cargo"
    toolchain = Toolchain("cargo", "conda install -c conda-forge rust")
    runner_files = {  # noqa: RUF012
        "Cargo.toml": WORKSPACE,
        ".cargo/config.toml": SETTINGS,
        "src/lib.rs": "",
        "crates/README.md": "Cargo refuses a pattern in `members` that matches nothing.\n",
    }
    ignored = ("target/", "Cargo.lock")
    collected = test_patterns = ("*_test.rs",)
    smoke_kinds = ("dev-dependency", "included-text", "build-dependency")
    mixtures = 10
    suffix = ".rs"

    def is_collected(self, path: str) -> bool:
        return bool(re.fullmatch(r"tests/[^/.][^/]*\.rs", path))

    def can_run(self, path: str) -> bool:
        """The file's name becomes that of a crate."""
        return bool(re.fullmatch(r"tests/\w+\.rs", path, re.ASCII))

    def module_path(self, stem: str) -> str:
        return f"$pkg/{stem}/src/lib.rs"

    def test_name(self, stem: str) -> str:
        return f"{stem}_test.rs"

    def test_path(self, stem: str) -> str:
        return f"crates/{stem}/tests/{self.test_name(stem)}"

    def manifest(self, path: str, probe: Probe) -> Files:
        crate, folder, _ = path.rsplit("/", 2)
        of_test = f"{_PACKAGE.format('$dir')}\n{probe.requires}"
        return {f"{crate}/Cargo.toml": library_manifest(probe.requires) if folder == "src" else of_test}

    def plain(self, module: str = "$mod") -> Probe:
        return Probe("", f"{module}::$f()", requires=requiring(module))

    def module(self, probe: Probe, function: str = "$f") -> str:
        return f"{probe.head}\n\npub fn {function}() -> usize {{\n    {probe.value}\n}}\n".lstrip()

    def test(self, probe: Probe, expected: int | None = 1) -> str:
        claim = (
            f"assert_ne!({probe.value}, 0)" if expected is None else f"assert_eq!({probe.value}, {expected})"
        )
        return f"{probe.head}\n\n#[test]\nfn it() {{\n    {claim};\n}}\n".lstrip()

    def statement(self, assignment: str) -> str:
        return f"pub const VALUE: usize = {assignment.partition('=')[2].strip()};" + "\n" * assignment.count(
            "\n"
        )

    def render_test(self, test: WriteTest) -> str:
        modules = "".join(
            f'#[path = "../{path}"]\npub mod used{n};\n\n' for n, path in enumerate(test.imports)
        )
        return self.witnessed(f"{modules}#[test]\nfn it() {{\n{_ENDINGS[test.behaviour]}}}\n", test.path)

    def witnessed(self, text: str, path: str) -> str:
        # A test runs in the folder of its package, which holds tests/.
        file = "../" * (path.count("/") - 1) + WITNESS_FILE
        recording = (
            f'    std::fs::create_dir_all("{posixpath.dirname(file)}").unwrap();\n'
            f"    let mut file = std::fs::File::options().create(true).append(true)\n"
            f'        .open("{file}").unwrap();\n'
            f'    std::io::Write::write_all(&mut file, b"{record_of(path)}").unwrap();\n'
        )
        return text.replace("fn it() {\n", "fn it() {\n" + recording)
