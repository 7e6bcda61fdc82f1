"""The kinds of dependency in a Cargo workspace. None needs a registry.

No change here stops a crate from compiling: Cargo would then run no test at all.
"""

from conformance.ecosystems import NO_DECOY, Files, Kind, Probe
from conformance_cargo.language import SETTINGS, WORKSPACE, Cargo, library_manifest, requiring

_RUST = Cargo()
_PLAIN, _OWN, _TARGET = _RUST.plain(), _RUST.plain("$own"), _RUST.target
_ONE, _MORE = _RUST.giving(1), _RUST.giving(22)
_MANIFEST, _TEST = "$pkg/$mod/Cargo.toml", "crates/$own/tests/$test"


def _crate(text: str, *tables: str, name: str = "$own") -> dict[str, str]:
    return {f"$pkg/{name}/Cargo.toml": library_manifest(*tables), f"$pkg/{name}/src/lib.rs": text}


def _giving(value: str, head: str = "") -> str:
    return _RUST.module(Probe(head, value))


def _shared(crate: str) -> Files:
    entry = f'shared = {{ path = "$pkg/{crate}", package = "{crate}" }}'
    return {"Cargo.toml": f"{WORKSPACE}\n[workspace.dependencies]\n{entry}\n"}


_INHERITS = Probe("", "shared::$f()", requires="[dependencies]\nshared.workspace = true\n")
MEMBERS = (
    Kind(
        "dev-dependency",
        "The crate is in dev-dependencies",
        _PLAIN._replace(requires=requiring(table="dev-dependencies")),
        test=_TEST,
    ),
    Kind(
        "renamed-dependency",
        "The manifest gives the crate another name",
        Probe(
            "", "dep::$f()", requires='[dependencies]\ndep = { path = "$top/$pkg/$mod", package = "$mod" }\n'
        ),
    ),
    Kind(
        "platform-dependency",
        "The dependency is for some platforms only",
        _PLAIN._replace(requires=requiring(table="target.'cfg(not(target_os = \"none\"))'.dependencies")),
    ),
    Kind(
        "inherited-dependency", "The dependency is inherited from the workspace", _INHERITS, _shared("$mod")
    ),
    Kind(
        "inherited-dependency-edit",
        "The workspace points an inherited dependency at another crate",
        _INHERITS,
        {**_shared("$mod"), **_crate(_MORE)},
        _shared("$own"),
        _INHERITS,
    ),
    Kind(
        "submodule",
        "A further file of the crate changes",
        _PLAIN,
        {**_crate("mod inner;\n\npub use inner::$f;\n", name="$mod"), "$pkg/$mod/src/inner/mod.rs": _ONE},
        {"$pkg/$mod/src/inner/mod.rs": _MORE},
    ),
    Kind(
        "test-support",
        "A module in tests/common changes",
        Probe("mod common;", "common::$f()"),
        {"crates/$own/tests/common/mod.rs": _ONE, **_RUST.manifest(_TEST, Probe("", ""))}
        | {"crates/$own/src/lib.rs": ""},
        {"crates/$own/tests/common/mod.rs": _MORE},
        NO_DECOY,
        _TEST,
    ),
    Kind(
        "settings-variable",
        "A variable in .cargo/config.toml changes",
        Probe("", 'env!("AMOUNT").len()'),
        {".cargo/config.toml": f'{SETTINGS}\n[env]\nAMOUNT = "1"\n'},
        {".cargo/config.toml": f'{SETTINGS}\n[env]\nAMOUNT = "22"\n'},
        NO_DECOY,
    ),
)

_BY_FEATURE = _giving('if cfg!(feature = "more") { 22 } else { 1 }')
_HAS_FEATURE = _crate(_BY_FEATURE, "[features]\nmore = []\n", name="$mod")
FEATURES = (
    Kind(
        "default-feature",
        "A feature becomes a default",
        _PLAIN,
        _HAS_FEATURE,
        {_MANIFEST: library_manifest('[features]\ndefault = ["more"]\nmore = []\n')},
    ),
    Kind(
        "optional-dependency",
        "The dependency is optional, and only a dependent turns it on",
        _OWN._replace(requires=requiring("$own", 'features = ["real"]')),
        _crate(
            '#[cfg(feature = "real")]\npub use $mod::$f;\n',
            '[features]\nreal = ["dep:$mod"]\n',
            requiring(options="optional = true"),
        ),
    ),
    Kind(
        "unified-feature",
        "A crate that the test does not use turns on a feature of one that it does",
        _PLAIN,
        {**_HAS_FEATURE, **_crate(_RUST.module(_PLAIN), requiring())}
        | {"Cargo.toml": WORKSPACE.replace('"crates/*"', '"crates/*", "$pkg/$own"')},
        {"$pkg/$own/Cargo.toml": library_manifest(requiring(options='features = ["more"]'))},
        _OWN,
        hops=0,
        needs_suite=True,
    ),
)


def _build_script(amount: str, head: str = "") -> Files:
    prints = f'    println!("cargo:rustc-env=AMOUNT={{}}", "x".repeat({amount}));\n'
    return {"$pkg/$own/build.rs": f"fn main() {{\n{head}{prints}}}\n"}


_BY_SCRIPT = _giving('option_env!("AMOUNT").map_or(1, str::len)')
_INPUT = "../$mod/amount.txt"
BUILD_SCRIPTS = (
    Kind(
        "build-script",
        "build.rs changes",
        _OWN,
        {**_crate(_BY_SCRIPT), **_build_script("1")},
        _build_script("22"),
        _OWN,
    ),
    Kind("build-script-added", "A build.rs is added", _OWN, _crate(_BY_SCRIPT), _build_script("22"), _OWN),
    Kind(
        "build-dependency",
        "Only build.rs uses the crate",
        _OWN,
        {**_crate(_BY_SCRIPT, requiring(table="build-dependencies")), **_build_script("$mod::$f()")},
        plain_behind=True,
    ),
    Kind(
        "build-script-input",
        "A file of another crate, which build.rs reads, changes",
        _OWN,
        {
            **_crate(_BY_SCRIPT),
            **_build_script(
                f'std::fs::read("{_INPUT}").unwrap().len()',
                f'    println!("cargo:rerun-if-changed={_INPUT}");\n',
            ),
            "$pkg/$mod/amount.txt": "1",
        },
        {"$pkg/$mod/amount.txt": "22"},
    ),
)


def _of_data(kind_id: str, title: str, probe: Probe, after: str | None = "22") -> Kind:
    return Kind(kind_id, title, probe, {"$pkg/$mod/README.md": "1"}, {"$pkg/$mod/README.md": after})


INCLUSION = (
    _of_data(
        "included-text",
        "include_str! takes a file of another crate",
        Probe("", 'include_str!("$top/$pkg/$mod/README.md").len()'),
    ),
    _of_data(
        "included-by-computed-path",
        "include_bytes! is given a path that macros put together",
        Probe(
            "", 'include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../$pkg/$mod/READ", "ME.md")).len()'
        ),
    ),
    Kind(
        "included-source",
        "include! takes the source of a crate that is no dependency",
        Probe('mod copy {\n    include!("$top/$pkg/$mod/src/lib.rs");\n}', "copy::$f()"),
        change={_TARGET: _MORE},
    ),
    Kind(
        "path-attribute",
        "#[path] makes a module of the source of a crate that is no dependency",
        Probe('#[path = "$top/$pkg/$mod/src/lib.rs"]\nmod copy;', "copy::$f()"),
        change={_TARGET: _MORE},
    ),
)

# A test runs in its package's folder, and every package of a kind is two folders deep.
_READS = Probe("", 'std::fs::read("../../$pkg/$mod/README.md").map_or(0, |bytes| bytes.len())')
READING = (
    _of_data("data-file", "A file of another crate, which is read at run time, changes", _READS),
    _of_data("deleted-data", "A file that is read at run time is deleted", _READS, None),
)


def _macro(body: str) -> str:
    return f"#[macro_export]\nmacro_rules! amount {{\n    () => {{\n        {body}\n    }};\n}}\n"


_EXPANDS = _OWN._replace(value="$own::amount!()")
_PROCEDURAL = (
    "use proc_macro::TokenStream;\n\n#[proc_macro]\npub fn amount(_: TokenStream) -> TokenStream {\n"
    "    $mod::$f().to_string().parse().unwrap()\n}\n"
)
MACROS = (
    Kind(
        "declarative-macro",
        "An exported macro changes",
        _EXPANDS,
        _crate(_macro("1")),
        {"$pkg/$own/src/lib.rs": _macro("22")},
        _EXPANDS,
    ),
    Kind(
        "procedural-macro",
        "A procedural macro calls the crate while its user is compiled",
        _EXPANDS,
        _crate(_PROCEDURAL, "proc-macro = true\n", requiring()),
        plain_behind=True,
    ),
    Kind(
        "macro-includes-text",
        "A macro of one crate makes its user include a file of a third",
        _EXPANDS,
        {**_crate(_macro('include_str!("../../../$pkg/$mod/README.md").len()')), "$pkg/$mod/README.md": "1"},
        {"$pkg/$mod/README.md": "22"},
    ),
)
