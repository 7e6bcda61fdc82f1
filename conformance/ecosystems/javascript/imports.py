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
    spread = (
        'const {\n  $f,\n} = require(\n  // the rules\n  "$here/$mod.js"\n);'
        if js.is_jest
        else 'import {\n  $f, // the rules\n} from\n  "$here/$mod.js";'
    )
    star = "module.exports = { ...require('./$mod.js') };\n" if js.is_jest else "export * from './$mod.js';\n"
    yield from (
        Kind("dynamic-literal", "The import is inside a function", lazy(js)),
        Kind("backtick-import", "The import's path is in backticks", lazy(js, "`$here/$mod.js`")),
        Kind("multi-line-import", "The import spans lines, with a comment").using(spread, plain.value),
        Kind("comment-marks-in-strings", "Strings around the import look like the ends of a comment").using(
            f"const glob = 'logs/*';\n{plain.head}\nconst type = '*/json';", plain.value
        ),
        Kind("star-reexport", "A module offers all of another", between).given_file("$pkg/$own.js", star),
        Kind("side-effect-import", "A module is imported only for what it does")
        .using(
            "require('$here/$own.js');" if js.is_jest else "import '$here/$own.js';",
            "await globalThis.$own()",
        )
        .given_file("$pkg/$own.js", f"{plain.head}\nglobalThis.$own = $f;\n"),
        Kind("import-cycle", "Two modules on the way import each other")
        .using(js.imports("{ ask }", "$here/$own.js"), "await ask()")
        .given(
            {
                "$pkg/$own.js": js.module(Probe(js.imports("{ tell }", "./back_$own.js"), "tell()"), "ask"),
                "$pkg/back_$own.js": js.module(
                    Probe(js.imports("{ ask }", "./$own.js") + "\n" + plain.head, plain.value), "tell"
                ),
            }
        ),
        Kind("test-helper", "A helper among the tests imports the module")
        .using(js.calling("../tests/helpers/$own.js"))
        .given_file("tests/helpers/$own.js", js.passes_on("../../$pkg/$mod.js")),
        Kind("windows-text", "A module on the way has a byte-order mark and CRLF", between).given_file(
            "$pkg/$own.js", "\ufeff" + js.offering().replace("\n", "\r\n")
        ),
        Kind("json-import", "An imported JSON file changes", from_json(js)).raising(
            "$pkg/$own.json", '{"amount": %d}\n', decoy=from_json(js)
        ),
    )
    for suffix in (".cjs", ".jsx") if js.is_jest else (".mjs", ".jsx", ".ts", ".mts", ".tsx"):
        yield (
            Kind(f"{suffix[1:]}-module", f"A module on the way is a {suffix} file")
            .using(js.calling(f"$here/$own{suffix}"))
            .given_file(f"$pkg/$own{suffix}", js.offering())
        )
    if not js.is_jest:
        yield from (
            Kind("create-require", "A CommonJS module is loaded through createRequire")
            .using(
                "import { createRequire } from 'node:module';\nconst load = createRequire(import.meta.url);",
                "load('$here/$own.cjs').amount",
            )
            .raising("$pkg/$own.cjs", "exports.amount = %d;\n", decoy=from_json(js, "$here/$own.cjs")),
            Kind("require-in-commonjs", "An imported CommonJS module requires another")
            .using(from_json(js, "$here/$own.cjs"))
            .given_file("$pkg/$own.cjs", "exports.amount = require('./inner_$own.cjs').amount;\n")
            .raising(
                "$pkg/inner_$own.cjs", "exports.amount = %d;\n", decoy=from_json(js, "$here/inner_$own.cjs")
            ),
        )


def names(js: JavaScript) -> Iterator[Kind]:
    plain = js.plain()
    suffix = ".jsx" if js.is_jest else ".ts"
    yield from (
        named_module(js, "spaced-module", "The module's name holds a space", "the $own"),
        named_module(js, "dotted-module", "The module's name holds further dots", "$own.config.v2"),
        Kind("spec-suffix", "The test's name ends in .spec.js", plain, test="tests/$own.spec.js"),
        Kind(f"{suffix[1:]}-test", f"The test is a {suffix} file", plain, test=f"tests/$own.test{suffix}"),
    )
    for kind_id, folder in (("build-folder", "dist"), ("hidden-folder", ".generated")):
        yield (
            Kind(kind_id, f"A module on the way is in a folder named {folder}")
            .using(js.calling(f"$here/{folder}/$own.js"))
            .given_file(f"$pkg/{folder}/$own.js", js.passes_on("../$mod.js"))
        )


def deletion(js: JavaScript) -> Iterator[Kind]:
    gone, tolerant = {js.target: None}, js.tolerant()
    probe, weak, strong = js.rivals("$own")
    yield from (
        Kind("deleted-lazy-import", "A module that a function imports is deleted", lazy(js)).when(
            gone, decoy=tolerant
        ),
        Kind("deleted-extensionless", "A module that is imported without its extension is deleted")
        .using(js.calling("$here/$mod"))
        .when(gone, decoy=tolerant),
        Kind("deleted-folder", "A folder that is imported by its name is deleted", js.calling("$here/$own"))
        .given_file("$pkg/$own/index.js", js.giving(1))
        .when({"$pkg/$own": None}, decoy=js.tolerant("$own/index")),
        Kind("deleted-shadow", "A module is deleted, and its import now leads to a folder of that name")
        .using(probe)
        .given({weak: js.giving(22), strong: js.giving(1)})
        .when({strong: None}, decoy=js.tolerant("$own")),
    )
