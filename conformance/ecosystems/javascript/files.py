"""Files that are read, found by listing a folder, or reached through a link."""

from collections.abc import Iterator

from conformance.ecosystems.javascript.imports import from_json
from conformance.ecosystems.javascript.language import JavaScript
from conformance.ecosystems.kind import Kind, Probe, Script, Symlink

_BEFORE, _AFTER = '{"amount": 1}\n', '{"amount": 22}\n'


def _with_fs(js: JavaScript, value: str) -> Probe:
    return Probe(js.imports("fs", "node:fs"), value)


def reading(js: JavaScript) -> Iterator[Kind]:
    for kind_id, title, path in (
        ("data-file", "A text file that is read changes", "$pkg/$own.txt"),
        ("test-data", "A file among the tests that is read changes", "tests/fixtures/$own.csv"),
        ("documentation", "A Markdown file that is read changes", "docs/$own.md"),
        ("dotfile", "A dotfile that is read changes", ".$own"),
    ):
        stem, _, rest = path.partition("$own")
        hidden = _with_fs(js, f"Number(fs.readFileSync(['{stem}', '$own', '{rest}'].join(''), 'utf8'))")
        yield Kind(kind_id, title, hidden).raising(path, decoy=_with_fs(js, f"fs.readFileSync('{path}')"))
    data = "$pkg/$own.json"
    for kind_id, title, probe in (
        (
            "json-read",
            "A JSON file is both imported and read",
            _with_fs(js, f"JSON.parse(fs.readFileSync('{data}')).amount"),
        ),
        (
            "json-read-by-promise",
            "A JSON file is read through fs/promises",
            Probe(
                js.imports("{ readFile }", "fs/promises"),
                f"JSON.parse(await readFile({js.folder} + '/$here/$own.json')).amount",
            ),
        ),
    ):
        yield Kind(kind_id, title, probe).editing(data, _BEFORE, _AFTER, decoy=from_json(js))
    edit = {js.target: js.giving(22)}
    counts = "'$pkg/' + $split + '.js', 'utf8').split('=> 1').length - 1"
    yield from (
        Kind("source-as-text", "A module is read as text", _with_fs(js, f"fs.readFileSync({counts}")).when(
            edit
        ),
        Kind("comment-read", "Only a comment changes, in a module that is read as text")
        .using(
            js.imports("{ readFileSync as read }" if not js.is_jest else "{ readFileSync: read }", "fs"),
            "read('$pkg/$mod.js', 'utf8').split('TODO').length",
        )
        .when({js.target: "// TODO\n" + js.giving(1)}),
        Kind("file-size", "A test looks at a module's size")
        .using(_with_fs(js, "Number(fs.statSync('$pkg/' + $split + '.js').size < 60)"))
        .when({js.target: js.giving(1) + "\n" * 60}),
        Kind("exec-bit", "A module is no longer executable")
        .using(_with_fs(js, "(fs.statSync('$pkg/$mod.js').mode >> 6) & 1"))
        .editing(js.target, Script(js.giving(1)), js.giving(1)),
        Kind("deleted-data", "A file that is read is deleted")
        .using(_with_fs(js, "Number(fs.readFileSync('$pkg/$own' + '.txt', 'utf8'))"))
        .given_file("$pkg/$own.txt", "1\n")
        .when({"$pkg/$own.txt": None}, decoy=_with_fs(js, "[fs.existsSync('$pkg/$own.txt')]")),
    )
    if not js.is_jest:
        raw = Probe("import text from '$here/$mod.js?raw';", "text.split('=> 1').length - 1")
        yield Kind("raw-import", "A module is imported as text", raw).when(edit)


def listing(js: JavaScript) -> Iterator[Kind]:
    first, added = "$pkg/$own/first.js", "$pkg/$own/second.js"
    loads = js.loads("'$here/$own/' + name")
    finders = {
        "plugin": (
            "a listed folder",
            _with_fs(
                js,
                f"await Promise.all(fs.readdirSync('$pkg/$own').map(async (name) => "
                f"{loads}.$f())).then((all) => all.reduce((a, b) => a + b, 0))",
            ),
        )
    }
    if not js.is_jest:
        finders["glob"] = (
            "an import.meta.glob",
            Probe(
                "const found = Object.values(import.meta.glob('$here/$own/*.js', { eager: true }));",
                "await Promise.all(found.map((each) => each.$f())).then((all) => all.reduce((a, b) => "
                "a + b, 0))",
            ),
        )
    for name, (where, probe) in finders.items():
        yield from (
            Kind(f"{name}-import", f"A module in {where} imports the changed one", probe).given_file(
                first, js.passes_on("../$mod.js")
            ),
            Kind(f"{name}-added", f"A module is added to {where}", probe)
            .given_file(first, js.giving(1))
            .when({added: js.giving(22)}, decoy=js.tolerant("$own/second")),
            Kind(f"{name}-removed", f"A module is removed from {where}", probe)
            .given({first: js.giving(0), added: js.giving(1)})
            .when({added: None}, decoy=js.tolerant("$own/second")),
        )
    yield from (
        Kind("data-added", "A file is added to a folder of examples")
        .using(_with_fs(js, "fs.readdirSync('tests/$own').length"))
        .given_file("tests/$own/first.json", _BEFORE)
        .when(
            {"tests/$own/second.json": _AFTER},
            decoy=_with_fs(js, "[fs.existsSync('tests/$own/second.json')]"),
        ),
        Kind("module-appears", "A module appears whose existence is checked")
        .using(_with_fs(js, "Number(!fs.existsSync('$pkg/$own' + '.js'))"))
        .when({"$pkg/$own.js": js.giving(1)}, decoy=js.tolerant("$own")),
    )


def links(js: JavaScript) -> Iterator[Kind]:
    yield from (
        Kind("linked-folder", "The import passes through a link to a folder")
        .using(js.calling("../$own/$mod.js"))
        .given_file("$own", Symlink("$pkg")),
        Kind("linked-data", "A file is read through a link")
        .using(_with_fs(js, "JSON.parse(fs.readFileSync('tests/link_$own')).amount"))
        .given_file("tests/link_$own", Symlink("../$pkg/$own.json"))
        .editing("$pkg/$own.json", _BEFORE, _AFTER, decoy=from_json(js)),
    )
