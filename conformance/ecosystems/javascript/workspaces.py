"""A monorepo of workspace packages. A module of a kind is a package, and so is each of its tests.

Packages find one another as pnpm installs them: by a link in the dependent's own, ignored, node_modules.
The top's node_modules is left to the executor.
"""

import json
import posixpath
from collections.abc import Iterator
from dataclasses import replace

from conformance.ecosystems.javascript.language import JavaScript
from conformance.ecosystems.javascript.resolution import alias
from conformance.ecosystems.kind import NO_DECOY, Files, Kind, Probe, Symlink

LAYOUT = "workspaces"
_LOCK = "package-lock.json"


class Workspaces(JavaScript):
    ignored = (".turbo/", ".nx/")

    def __init__(self, name: str) -> None:
        super().__init__(name)
        top = json.loads(self.runner_files["package.json"])
        self.module_type = top["type"]
        self.scripts = {"test": "jest" if self.is_jest else "vitest run --globals"}
        fields = {"workspaces": ["packages/*"], "packageManager": "npm@10.8.2"}
        self.runner_files = {**self.runner_files, "package.json": _json(top | fields)}

    def module_path(self, stem: str) -> str:
        return f"packages/{stem}/index.js"

    def test_path(self, stem: str) -> str:
        return f"packages/{stem}/{self.test_name(stem)}"

    def plain(self, module: str = "$mod") -> Probe:
        return self.calling(f"@acme/{module}")._replace(requires=module)

    def package(self, stem: str, *uses: str, table: str | None = "dependencies", **fields: object) -> Files:
        """With no `table`, the packages that it uses are installed and not declared."""
        declared = {table: {f"@acme/{name}": "*" for name in uses}} if table and uses else {}
        usual = {"name": f"@acme/{stem}", "version": "1.0.0", "type": self.module_type}
        manifest = usual | declared | fields
        links = {f"packages/{stem}/node_modules/@acme/{name}": Symlink(f"../../../{name}") for name in uses}
        return {f"packages/{stem}/package.json": _json(manifest), **links}

    def manifest(self, path: str, probe: Probe) -> Files:
        if probe.requires == _BROUGHT:
            return {}
        stem, uses = posixpath.basename(posixpath.dirname(path)), probe.requires.split()
        if path == self.module_path(stem):
            return self.package(stem, *uses)
        return self.package(stem, *uses, scripts=self.scripts)


_BROUGHT = "-"
"""As `Probe.requires`: the kind brings the manifest of the test's package."""
_OWN_TEST = "packages/$own/$test"


def _json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"


def monorepo(js: Workspaces) -> Iterator[Kind]:
    for kind in (*_between_packages(js), *_entry_points(js), *_settings(js)):
        yield replace(kind, layout=LAYOUT)
    yield from _below_the_top(js)


def _between_packages(js: Workspaces) -> Iterator[Kind]:
    plain, own, index = js.plain(), js.plain("$own"), js.module_path("$own")
    yield from (
        Kind("workspace-dependency", "A package depends on the changed one", plain),
        Kind("workspace-chain", "The dependency passes through eight packages", plain, hops=7),
        Kind("workspace-committed", "A package changes in a commit on a branch", plain, delivery="committed"),
    )
    for word, table in (("dev", "devDependencies"), ("peer", "peerDependencies"), ("undeclared", None)):
        yield (
            Kind(
                f"workspace-{word}-dependency",
                f"The changed package is in {table}"
                if table
                else "A package uses one that it does not declare",
            )
            .using(own)
            .given(js.package("$own", "$mod", table=table), {index: js.module(plain)})
        )
    yield from (
        Kind("workspace-relative-import", "A package imports a file of another by a relative path").using(
            js.calling("../$mod/index.js")
        ),
        Kind("workspace-alias", "A package is installed under another name", own).given(
            js.package("$own", dependencies={"dep": "file:../$mod"}),
            {"packages/$own/node_modules/dep": Symlink("../../$mod"), index: js.module(js.calling("dep"))},
        ),
        Kind("workspace-deleted-module", "The main file of a package is deleted", plain).when(
            {js.target: None}, decoy=NO_DECOY
        ),
    )
    for kind_id, title, path in (
        ("workspace-data", "A package reads a file of another", "packages/$mod/amount.txt"),
        ("workspace-shared-data", "A package reads a file that is in no package", "fixtures/$own.txt"),
    ):
        reads = Probe(js.imports("files", "node:fs"), f"files.statSync({js.folder} + '/../../{path}').size")
        yield Kind(kind_id, title, reads).raising(path, "%d")
    yield (
        Kind("workspace-shared-module", "A package imports a file that is in no package")
        .using(shared := js.calling("../../tools/$own.js"))
        .editing("tools/$own.js", js.giving(1), js.giving(22), decoy=shared)
    )


def _entry_points(js: Workspaces) -> Iterator[Kind]:
    def exporting(name: str) -> Files:
        return js.package("$own", "$mod", exports={"./amount": f"./src/{name}.js"})

    subpath = js.calling("@acme/$own/amount")._replace(requires="$own")
    first, second = "packages/$own/src/first.js", "packages/$own/src/second.js"
    yield from (
        Kind("workspace-exports", "A package's exports map a subpath to another file", subpath).given(
            exporting("first"), {first: js.module(js.plain())}
        ),
        Kind("workspace-exports-edit", "A package's exports point a subpath at another file", subpath)
        .given(exporting("first"), {first: js.giving(1), second: js.giving(22)})
        .when(exporting("second"), decoy=subpath),
    )


def _settings(js: Workspaces) -> Iterator[Kind]:
    """The top's settings make a project of one package, and another of all the rest."""
    rest = (
        "testPathIgnorePatterns: ['/packages/$own/']"
        if js.is_jest
        else "exclude: ['packages/$own/**', '**/node_modules']"
    )
    others = f"{{ {rest} }}" if js.is_jest else f"{{ test: {{ globals: true, {rest} }} }}"
    split = js.settings(f"projects: [{others}, '{'<rootDir>/' * js.is_jest}packages/$own']")
    setup, from_setup = "packages/$own/setup.js", Probe("", "await globalThis.amount()", requires=_BROUGHT)

    def own_settings(options: str = "", head: str = "") -> Files:
        return {f"packages/$own/{name}": text for name, text in js.settings(options, head=head).items()}

    with_setup = {**split, **own_settings("setupFiles: ['./setup.js']")}
    raising = {
        **split,
        **js.package("$own", scripts=js.scripts),
        "packages/$own/raise.js": "globalThis.amount = 22;\n",
    }
    raised, raises = from_setup._replace(value="globalThis.amount ?? 1"), "setupFiles: ['./raise.js']"
    inheriting = own_settings("...shared", js.imports("shared", "../../tools/$own.js"))
    yield from (
        Kind(
            "workspace-setup-file",
            "A package's own settings name a set-up file that imports the changed package",
            test=_OWN_TEST,
        )
        .using(from_setup)
        .given(
            with_setup,
            js.package("$own", "$mod", table="devDependencies", scripts=js.scripts),
            {setup: f"{js.plain().head}\nglobalThis.amount = $f;\n"},
        ),
        Kind("workspace-settings-edit", "A package's own settings change", raised, test=_OWN_TEST)
        .given(raising, own_settings())
        .when(own_settings(raises), decoy=NO_DECOY),
        Kind(
            "workspace-shared-settings",
            "Settings at the top, which a package's own import, change",
            test=_OWN_TEST,
        )
        .using(raised)
        .given(raising, inheriting)
        .editing(
            "tools/$own.js",
            js.default("{}"),
            js.default(f"{{ {raises} }}"),
            decoy=Probe(js.imports("shared", "../../tools/$own.js"), "shared"),
        ),
    )

    def lock(version: str) -> Files:
        entries = {"": {"name": "workspace"}, "node_modules/left-pad": {"version": version}}
        return {_LOCK: _json({"name": "workspace", "lockfileVersion": 3, "packages": entries})}

    locked = Probe(js.imports("lock", f"../../{_LOCK}"), "lock.packages['node_modules/left-pad'].version")
    yield (
        Kind("workspace-lock-file", "The shared lock file changes, and a package checks what it pins")
        .using(
            js.imports("files", "node:fs"),
            f"Number(files.readFileSync({js.folder} + '/../../{_LOCK}').includes('1.1.0'))",
        )
        .given(lock("1.1.0"))
        .when(lock("1.3.0"), decoy=locked)
    )


def _below_the_top(js: Workspaces) -> Iterator[Kind]:
    """The runner can be started at the top, or in the folder that holds the project."""
    flat = JavaScript(js.name)
    pointing = flat.settings(f"projects: ['{'<rootDir>/' * js.is_jest}web']")
    files: Files = {
        **{f"/{name}": text for name, text in pointing.items()},
        "package.json": flat.runner_files["package.json"].replace("workspace", "web"),
        **flat.settings(),
    }
    edit, where = {flat.target: flat.giving(22)}, "the runner's root is a folder below git's"
    outside = flat.calling("../../common/$own.js")
    yield from (
        Kind("root-below", f"A module changes, and {where}", flat.plain(), files, edit, root="web/"),
        Kind("root-below-alias", f"An alias starts at the runner's root, and {where}", root="web/")
        .using(flat.calling("@/$mod.js"))
        .given(files, alias(flat))
        .when(edit),
        Kind("root-below-outside", f"A module outside the project changes, and {where}", root="web/")
        .using(outside)
        .given(files)
        .editing("/common/$own.js", flat.giving(1), flat.giving(22), decoy=outside),
    )
