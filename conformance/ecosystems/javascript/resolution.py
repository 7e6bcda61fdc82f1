"""Imports whose file depends on the resolver, on settings, or on what else exists."""

import json
from collections.abc import Iterator

from conformance.ecosystems.javascript.language import JavaScript
from conformance.ecosystems.kind import Files, Kind, Probe


def manifest(js: JavaScript, **fields: object) -> Files:
    usual = json.loads(js.runner_files["package.json"])
    return {"package.json": json.dumps(usual | fields) + "\n"}


def alias(js: JavaScript) -> Files:
    """Settings under which `@/` stands for the package."""
    if js.is_jest:
        return js.settings("moduleNameMapper: { '^@/(.*)$': '<rootDir>/$pkg/$1' }")
    return js.settings(top="resolve: { alias: { '@': '/$pkg' } }")


def resolution(js: JavaScript) -> Iterator[Kind]:
    yield from _by_what_exists(js)
    yield from _by_manifest(js)
    yield from _by_jest_settings(js) if js.is_jest else _by_vite_settings(js)


def _by_what_exists(js: JavaScript) -> Iterator[Kind]:
    probe, weak, strong = js.rivals("$own")
    optional = js.loads("'$here/$own.js'")
    yield from (
        Kind("extensionless", "The import leaves out the extension", js.calling("$here/$mod")),
        Kind("folder-index", "The import names a folder", probe, {weak: js.passes_on("../$mod.js")}),
        Kind("parent-index", "The import is just two dots", js.calling("$here/$own/inner/leaf.js")).given(
            {weak: js.passes_on("../$mod.js"), "$pkg/$own/inner/leaf.js": js.passes_on("..")}
        ),
        Kind("file-shadows-folder", "An added file takes over the import of a folder", probe)
        .given_file(weak, js.giving(1))
        .when({strong: js.giving(22)}, decoy=js.tolerant("$own")),
        Kind("module-shadows-json", "An added module takes over the import of a JSON file")
        .using(js.imports("data", "$here/$own"), "data.amount")
        .given_file("$pkg/$own.json", '{"amount": 1}\n')
        .when({strong: js.default("{ amount: 22 }")}, decoy=js.tolerant("$own")),
        Kind("optional-module-appears", "A module appears whose import used to fail and be caught")
        .using(f"let amount = 1;\ntry {{ amount = {optional}.$f(); }} catch {{}}", "amount")
        .when({strong: js.giving(22)}, decoy=js.tolerant("$own")),
    )


def _by_manifest(js: JavaScript) -> Iterator[Kind]:
    def main(name: str) -> Files:
        fields = {"main": name, "type": "commonjs" if js.is_jest else "module"}
        return {"$pkg/$own/package.json": json.dumps(fields) + "\n"}

    folder = js.calling("$here/$own")
    subpath = manifest(js, imports={"#$own": "./$pkg/$mod.js"})
    yield from (
        Kind("folder-main", "The package.json of an imported folder names its main file", folder).given(
            main("entry.js"), {"$pkg/$own/entry.js": js.passes_on("../$mod.js")}
        ),
        Kind("folder-main-edit", "The package.json of an imported folder names another main file", folder)
        .given(main("entry.js"), {"$pkg/$own/entry.js": js.giving(1), "$pkg/$own/next.js": js.giving(22)})
        .when(main("next.js"), decoy=Probe(js.imports("data", "$here/$own/package.json"), "data.main")),
        Kind("subpath-import", "package.json maps a # name to the module", js.calling("#$own"), subpath),
        Kind("subpath-import-edit", "package.json maps a # name to another module", js.calling("#$own"))
        .given(subpath, {"$pkg/$own.js": js.giving(22)})
        .when(
            manifest(js, imports={"#$own": "./$pkg/$own.js"}),
            decoy=Probe(js.imports("data", "../package.json"), "data.name"),
        ),
        Kind("self-reference", "The project imports itself by its name")
        .using(js.calling("workspace/$own"))
        .given(manifest(js, exports={"./$own": "./$pkg/$mod.js"})),
    )


def _by_jest_settings(js: JavaScript) -> Iterator[Kind]:
    yield from (
        Kind("alias", "moduleNameMapper gives the package an alias", js.calling("@/$mod.js")).given(
            alias(js)
        ),
        Kind("redirected-import", "moduleNameMapper replaces a module that exists", js.plain("$own")).given(
            {"$pkg/$own.js": js.giving(333)},
            js.settings("moduleNameMapper: { '/$own[.]js$': '<rootDir>/$pkg/$mod.js' }"),
        ),
    )
    for kind_id, option in (
        ("module-paths", "modulePaths: ['<rootDir>/$pkg']"),
        ("module-directories", "moduleDirectories: ['node_modules', '$pkg']"),
    ):
        title = f"{option.partition(':')[0]} lets a bare name mean the module"
        yield Kind(kind_id, title, js.calling("$mod")).given(js.settings(option))
    resolver = (
        "(name, options) => options.defaultResolver(name.replace('own:', options.rootDir + '/'), options)"
    )
    yield from (
        Kind("custom-resolver", "The project's own resolver finds the module")
        .using(js.calling("own:$pkg/$mod.js"))
        .given({"$own.js": js.default(resolver)}, js.settings("resolver: './$own.js'")),
        Kind("extension-order", "moduleFileExtensions puts a platform's variant first")
        .using(js.calling("$here/$own"))
        .given(
            {"$pkg/$own.js": js.giving(333), "$pkg/$own.web.js": js.offering()},
            js.settings("moduleFileExtensions: ['web.js', 'js', 'json']"),
        ),
    )


def _by_vite_settings(js: JavaScript) -> Iterator[Kind]:
    typed = {"$pkg/$own.ts": js.offering()}
    plugin = (
        "{ name: 'own', resolveId: (id) => (id === 'virtual:$own' ? '\\0$own' : null),\n"
        "  load: (id) => (id === '\\0$own' ? \"export * from '/$pkg/$mod.js';\" : null) }"
    )
    yield from (
        Kind("alias", "resolve.alias gives the package an alias", js.calling("@/$mod.js")).given(alias(js)),
        Kind("redirected-import", "An alias replaces a module that exists", js.plain("$own")).given(
            {"$pkg/$own.js": js.giving(333)},
            js.settings("alias: [{ find: /^.*[/]$own[.]js$/, replacement: '/$pkg/$mod.js' }]"),
        ),
        Kind("root-import", "The import starts at the project's top", js.calling("/$pkg/$mod.js")),
        Kind("query-import", "The import carries a query", js.calling("$here/$mod.js?fresh")),
        Kind("extensionless-typescript", "An import without an extension means a .ts file")
        .using(js.calling("$here/$own"))
        .given(typed),
        Kind("js-means-ts", "In TypeScript, an import of a .js file means a .ts file")
        .using(js.calling("$here/outer_$own.ts"))
        .given(typed, {"$pkg/outer_$own.ts": js.passes_on("./$own.js")}),
        Kind("virtual-module", "A plugin makes up the module that holds the import")
        .using(js.calling("virtual:$own"))
        .given(js.settings(top=f"plugins: [{plugin}]")),
        Kind("tsconfig-edit", "tsconfig.json changes how a module is compiled")
        .using(js.calling("$here/$own/model.ts"))
        .given_file(
            "$pkg/$own/model.ts",
            js.module(Probe("class Row { a = 1; b?: number; }", "Object.keys(new Row()).length")),
        )
        .editing(
            "$pkg/$own/tsconfig.json",
            '{"compilerOptions": {"useDefineForClassFields": false}}\n',
            '{"compilerOptions": {"useDefineForClassFields": true}}\n',
            decoy=Probe(js.imports("data", "$here/$own/tsconfig.json"), "data.compilerOptions"),
        ),
    )
