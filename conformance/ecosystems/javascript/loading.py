"""Modules that are named in strings, or run in another process or thread."""

from collections.abc import Iterator
from dataclasses import replace

from conformance.ecosystems.javascript.imports import lazy
from conformance.ecosystems.javascript.language import JavaScript
from conformance.ecosystems.kind import Files, Kind, Script

_PROCESSES = "node:child_process"


def strings(js: JavaScript) -> Iterator[Kind]:
    name = "const name = $split;"
    yield from (
        Kind("dynamic-computed", "The import's path is in a variable").using(
            lazy(js, "where", "const where = ['$here', $split + '.js'].join('/');")
        ),
        Kind("dynamic-concatenated", "The import's path starts with a literal").using(
            lazy(js, "'../$pkg/' + name + '.js'", name)
        ),
        Kind("dynamic-template", "The import's path is a template", lazy(js, "`../$pkg/${name}.js`", name)),
        Kind("dynamic-joined", "The import's path is joined from its segments").using(
            lazy(js, f"path.join({js.folder}, '..', '$pkg', $split + '.js')", js.imports("path", "node:path"))
        ),
        Kind("name-given-to-loader", "A loader imports the module that its caller names")
        .using(js.imports("{ load }", "$here/$own.js"), "await (await load('$mod')).$f()")
        .given_file(
            "$pkg/$own.js", js.exports("load", "async (name) => " + js.loads("'../$pkg/' + name + '.js'"))
        ),
        Kind("name-in-data", "A JSON file names the module")
        .using(lazy(js, "data.module", js.imports("data", "$here/$own.json")))
        .given_file("$pkg/$own.json", '{"module": "../$pkg/$mod.js"}\n'),
    )
    if js.is_jest:
        yield from (
            Kind("aliased-require", "require is called by another name").using(
                "const load = require;", "await load('$here/$mod.js').$f()"
            ),
            Kind("module-require", "The import goes through module.require").using(
                "", "await module.require('$here/$mod.js').$f()"
            ),
            Kind("require-resolve", "require.resolve finds the module").using(
                lazy(js, "require.resolve('$here/$mod.js')")
            ),
            Kind("evaluated-import", "The import is in a string that is evaluated").using(
                "", "await eval('req' + 'uire')('$here/' + $split).$f()"
            ),
            Kind("create-require", "The module is loaded through createRequire").using(
                "const load = require('node:module').createRequire(__filename);",
                "await load('$here/$mod.js').$f()",
            ),
        )
    else:
        yield Kind("import-by-url", "The import's path is a URL").using(
            lazy(js, "new URL('$here/$mod.js', import.meta.url).href")
        )


def spawning(js: JavaScript) -> Iterator[Kind]:
    def program(ending: str, head: str = "") -> Files:
        return {
            "$pkg/$own.js": f"{head}{js.plain().head}\nPromise.resolve($f()).then((amount) => {ending});\n"
        }

    prints = program("console.log(`${amount}`)")
    kinds = (
        Kind("subprocess", "A program that imports the module is started")
        .using(
            js.imports("{ execFileSync }", _PROCESSES),
            "Number(execFileSync(process.execPath, ['$pkg/$own.js']))",
        )
        .given(prints),
        Kind("shell-command", "A shell starts that program")
        .using(
            js.imports("processes", "child_process"),
            'Number(processes.execSync(`"${process.execPath}" $pkg/$own.js`))',
        )
        .given(prints),
        Kind("shell-script", "A shell script starts that program")
        .using(
            js.imports("{ spawnSync }", _PROCESSES),
            "Number(spawnSync('./bin/$own', [process.execPath]).stdout)",
        )
        .given(prints, {"bin/$own": Script('#!/bin/sh\nexec "$1" $pkg/$own.js\n')}),
        Kind("inline-program", "A program in a string imports the module").using(
            js.imports("{ execFileSync }", _PROCESSES),
            "Number(execFileSync(process.execPath, ['-e', \"import('./$pkg/$mod.js').then((m) => "
            'm.$f()).then(String).then(console.log)"]))',
        ),
        Kind("forked-process", "A forked process imports the module")
        .using(
            js.imports("{ fork }", _PROCESSES),
            "await new Promise((done) => fork('$pkg/$own.js', { execArgv: [] }).on('exit', done))",
        )
        .given(program("process.exit(amount === 1 ? 1 : 22)")),
        Kind("worker-thread", "A worker thread imports the module")
        .using(
            js.imports("{ Worker }", "node:worker_threads"),
            "await new Promise((done) => new Worker('./$pkg/$own.js', { execArgv: [] }).on('message', done))",
        )
        .given(
            program(
                "parentPort.postMessage(amount)", js.imports("{ parentPort }", "node:worker_threads") + "\n"
            )
        ),
    )
    return (replace(kind, plain_behind=True) for kind in kinds)
