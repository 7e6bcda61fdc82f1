"""Imports that name their file: how they are spelled, odd names, and files that go away."""

from collections.abc import Iterator

from conformance.ecosystems.common import named_module
from conformance.ecosystems.javascript.language import JavaScript
from conformance.ecosystems.kind import Kind, Probe


def lazy(js: JavaScript, source: str = "'$here/$mod.js'", head: str = "") -> Probe:
    return Probe(head, f"await {js.loads(source)}.$f()")


def from_json(js: JavaScript, source: str = "$here/$own.json") -> Probe:
    return Probe(js.imports("data", source), "data.amount")


def imports(js: JavaScript) -> Iterator[Kind]:
    plain, between = js.plain(), js.plain("$own")
    yield Kind("dynamic-literal", "The import is inside a function", lazy(js))
    yield Kind("backtick-import", "The import's path is in backticks", lazy(js, "`$here/$mod.js`"))
    spread = (
        'const {\n  $f,\n} = require(\n  // the rules\n  "$here/$mod.js"\n);'
        if js.is_jest
        else 'import {\n  $f, // the rules\n} from\n  "$here/$mod.js";'
    )
    yield Kind("multi-line-import", "The import spans lines, with a comment", Probe(spread, plain.value))
    yield Kind(
        "comment-marks-in-strings",
        "Strings around the import look like the ends of a comment",
        Probe(f"const glob = 'logs/*';\n{plain.head}\nconst type = '*/json';", plain.value),
    )
    star = "module.exports = { ...require('./$mod.js') };\n" if js.is_jest else "export * from './$mod.js';\n"
    yield Kind("star-reexport", "A module offers all of another", between, {"$pkg/$own.js": star})
    yield Kind(
        "side-effect-import",
        "A module is imported only for what it does",
        Probe(
            "require('$here/$own.js');" if js.is_jest else "import '$here/$own.js';",
            "await globalThis.$own()",
        ),
        {"$pkg/$own.js": f"{plain.head}\nglobalThis.$own = $f;\n"},
    )
    yield Kind(
        "import-cycle",
        "Two modules on the way import each other",
        Probe(js.imports("{ ask }", "$here/$own.js"), "await ask()"),
        {
            "$pkg/$own.js": js.module(Probe(js.imports("{ tell }", "./back_$own.js"), "tell()"), "ask"),
            "$pkg/back_$own.js": js.module(
                Probe(js.imports("{ ask }", "./$own.js") + "\n" + plain.head, plain.value), "tell"
            ),
        },
    )
    yield Kind(
        "test-helper",
        "A helper among the tests imports the module",
        js.calling("../tests/helpers/$own.js"),
        {"tests/helpers/$own.js": js.passes_on("../../$pkg/$mod.js")},
    )
    yield Kind(
        "windows-text",
        "A module on the way has a byte-order mark and CRLF",
        between,
        {"$pkg/$own.js": "\ufeff" + js.offering().replace("\n", "\r\n")},
    )
    yield Kind(
        "json-import",
        "An imported JSON file changes",
        from_json(js),
        {"$pkg/$own.json": '{"amount": 1}\n'},
        {"$pkg/$own.json": '{"amount": 22}\n'},
        from_json(js),
    )
    for suffix in (".cjs", ".jsx") if js.is_jest else (".mjs", ".jsx", ".ts", ".mts", ".tsx"):
        yield Kind(
            f"{suffix[1:]}-module",
            f"A module on the way is a {suffix} file",
            js.calling(f"$here/$own{suffix}"),
            {f"$pkg/$own{suffix}": js.offering()},
        )
    if not js.is_jest:
        yield Kind(
            "create-require",
            "A CommonJS module is loaded through createRequire",
            Probe(
                "import { createRequire } from 'node:module';\nconst load = createRequire(import.meta.url);",
                "load('$here/$own.cjs').amount",
            ),
            {"$pkg/$own.cjs": "exports.amount = 1;\n"},
            {"$pkg/$own.cjs": "exports.amount = 22;\n"},
            from_json(js, "$here/$own.cjs"),
        )
        yield Kind(
            "require-in-commonjs",
            "An imported CommonJS module requires another",
            from_json(js, "$here/$own.cjs"),
            {
                "$pkg/$own.cjs": "exports.amount = require('./inner_$own.cjs').amount;\n",
                "$pkg/inner_$own.cjs": "exports.amount = 1;\n",
            },
            {"$pkg/inner_$own.cjs": "exports.amount = 22;\n"},
            from_json(js, "$here/inner_$own.cjs"),
        )


def names(js: JavaScript) -> Iterator[Kind]:
    plain = js.plain()
    yield named_module(js, "spaced-module", "The module's name holds a space", "the $own")
    yield named_module(js, "dotted-module", "The module's name holds further dots", "$own.config.v2")
    yield Kind("spec-suffix", "The test's name ends in .spec.js", plain, test="tests/$own.spec.js")
    suffix = ".jsx" if js.is_jest else ".ts"
    yield Kind(f"{suffix[1:]}-test", f"The test is a {suffix} file", plain, test=f"tests/$own.test{suffix}")
    for kind_id, folder in (("build-folder", "dist"), ("hidden-folder", ".generated")):
        yield Kind(
            kind_id,
            f"A module on the way is in a folder named {folder}",
            js.calling(f"$here/{folder}/$own.js"),
            {f"$pkg/{folder}/$own.js": js.passes_on("../$mod.js")},
        )


def deletion(js: JavaScript) -> Iterator[Kind]:
    gone, tolerant = {js.target: None}, js.tolerant()
    yield Kind(
        "deleted-lazy-import", "A module that a function imports is deleted", lazy(js), {}, gone, tolerant
    )
    yield Kind(
        "deleted-extensionless",
        "A module that is imported without its extension is deleted",
        js.calling("$here/$mod"),
        change=gone,
        decoy=tolerant,
    )
    yield Kind(
        "deleted-folder",
        "A folder that is imported by its name is deleted",
        js.calling("$here/$own"),
        {"$pkg/$own/index.js": js.giving(1)},
        {"$pkg/$own": None},
        js.tolerant("$own/index"),
    )
    probe, weak, strong = js.rivals("$own")
    yield Kind(
        "deleted-shadow",
        "A module is deleted, and its import now leads to a folder of that name",
        probe,
        {weak: js.giving(22), strong: js.giving(1)},
        {strong: None},
        js.tolerant("$own"),
    )
