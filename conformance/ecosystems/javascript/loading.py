"""Modules that are named in strings, or run in another process or thread."""

from collections.abc import Iterator

from conformance.ecosystems.javascript.imports import lazy
from conformance.ecosystems.javascript.language import JavaScript
from conformance.ecosystems.kind import Files, Kind, Probe, Script


def strings(js: JavaScript) -> Iterator[Kind]:
    name = "const name = $split;"
    yield Kind(
        "dynamic-computed",
        "The import's path is in a variable",
        lazy(js, "where", "const where = ['$here', $split + '.js'].join('/');"),
    )
    yield Kind(
        "dynamic-concatenated",
        "The import's path starts with a literal",
        lazy(js, "'../$pkg/' + name + '.js'", name),
    )
    yield Kind("dynamic-template", "The import's path is a template", lazy(js, "`../$pkg/${name}.js`", name))
    yield Kind(
        "dynamic-joined",
        "The import's path is joined from its segments",
        lazy(js, f"path.join({js.folder}, '..', '$pkg', $split + '.js')", js.imports("path", "node:path")),
    )
    yield Kind(
        "name-given-to-loader",
        "A loader imports the module that its caller names",
        Probe(js.imports("{ load }", "$here/$own.js"), "await (await load('$mod')).$f()"),
        {"$pkg/$own.js": js.exports("load", "async (name) => " + js.loads("'../$pkg/' + name + '.js'"))},
    )
    yield Kind(
        "name-in-data",
        "A JSON file names the module",
        lazy(js, "data.module", js.imports("data", "$here/$own.json")),
        {"$pkg/$own.json": '{"module": "../$pkg/$mod.js"}\n'},
    )
    if js.is_jest:
        yield Kind(
            "aliased-require",
            "require is called by another name",
            Probe("const load = require;", "await load('$here/$mod.js').$f()"),
        )
        yield Kind(
            "module-require",
            "The import goes through module.require",
            Probe("", "await module.require('$here/$mod.js').$f()"),
        )
        yield Kind(
            "require-resolve",
            "require.resolve finds the module",
            lazy(js, "require.resolve('$here/$mod.js')"),
        )
        yield Kind(
            "evaluated-import",
            "The import is in a string that is evaluated",
            Probe("", "await eval('req' + 'uire')('$here/' + $split).$f()"),
        )
        yield Kind(
            "create-require",
            "The module is loaded through createRequire",
            Probe(
                "const load = require('node:module').createRequire(__filename);",
                "await load('$here/$mod.js').$f()",
            ),
        )
    else:
        yield Kind(
            "import-by-url",
            "The import's path is a URL",
            lazy(js, "new URL('$here/$mod.js', import.meta.url).href"),
        )


def spawning(js: JavaScript) -> Iterator[Kind]:
    def program(ending: str, head: str = "") -> Files:
        return {
            "$pkg/$own.js": f"{head}{js.plain().head}\nPromise.resolve($f()).then((amount) => {ending});\n"
        }

    def spawns(
        kind_id: str, title: str, names: str, value: str, files: Files, module: str = "node:child_process"
    ) -> Kind:
        return Kind(kind_id, title, Probe(js.imports(names, module), value), files, plain_behind=True)

    prints = program("console.log(`${amount}`)")
    yield spawns(
        "subprocess",
        "A program that imports the module is started",
        "{ execFileSync }",
        "Number(execFileSync(process.execPath, ['$pkg/$own.js']))",
        prints,
    )
    yield spawns(
        "shell-command",
        "A shell starts that program",
        "processes",
        'Number(processes.execSync(`"${process.execPath}" $pkg/$own.js`))',
        prints,
        "child_process",
    )
    yield spawns(
        "shell-script",
        "A shell script starts that program",
        "{ spawnSync }",
        "Number(spawnSync('./bin/$own', [process.execPath]).stdout)",
        {**prints, "bin/$own": Script('#!/bin/sh\nexec "$1" $pkg/$own.js\n')},
    )
    yield spawns(
        "inline-program",
        "A program in a string imports the module",
        "{ execFileSync }",
        "Number(execFileSync(process.execPath, ['-e', \"import('./$pkg/$mod.js').then((m) => "
        'm.$f()).then(String).then(console.log)"]))',
        {},
    )
    yield spawns(
        "forked-process",
        "A forked process imports the module",
        "{ fork }",
        "await new Promise((done) => fork('$pkg/$own.js', { execArgv: [] }).on('exit', done))",
        program("process.exit(amount === 1 ? 1 : 22)"),
    )
    yield spawns(
        "worker-thread",
        "A worker thread imports the module",
        "{ Worker }",
        "await new Promise((done) => new Worker('./$pkg/$own.js', { execArgv: [] }).on('message', done))",
        program("parentPort.postMessage(amount)", js.imports("{ parentPort }", "node:worker_threads") + "\n"),
        "node:worker_threads",
    )
