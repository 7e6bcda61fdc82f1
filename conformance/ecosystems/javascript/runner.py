"""What Jest and Vitest load by themselves: settings, set-up files, mocks and snapshots."""

from collections.abc import Iterator

from conformance.ecosystems.javascript.language import JavaScript
from conformance.ecosystems.kind import NO_DECOY, Kind, Probe


def settings(js: JavaScript) -> Iterator[Kind]:
    top_import = js.imports("{ $f }", "./$pkg/$mod.js")
    from_global = Probe("", "await globalThis.$own()")
    opens_setup = Probe("require('../$own.js');" if js.is_jest else "import '../$own.js';", "true")
    options = {"setup-file": "setupFiles"} | ({"setup-after-env": "setupFilesAfterEnv"} if js.is_jest else {})
    for kind_id, option in options.items():
        listed = js.settings(f"{option}: ['./$own.js']")
        yield from (
            Kind(kind_id, f"A file in {option} changes", from_global)
            .given(listed)
            .raising("$own.js", "globalThis.$own = () => %d;\n", decoy=opens_setup),
            Kind(f"{kind_id}-import", f"A file in {option} imports the module", from_global).given(
                listed, {"$own.js": f"{top_import}\nglobalThis.$own = $f;\n"}
            ),
        )
    amount = {"$pkg/$own.js": js.exports("amount", "1")}
    raised = {"$pkg/$own.js": js.exports("amount", "22")}
    opens_amount = Probe(js.imports("{ amount }", "$here/$own.js"), "amount")
    takes_amount = js.imports("{ amount }", "./$pkg/$own.js")
    yield from (
        Kind("runner-config", "The runner's settings change")
        .using("", "globalThis.$own ?? 1")
        .given_file("$own.js", "globalThis.$own = 22;\n")
        .when(
            js.settings("setupFiles: ['./$own.js']"),
            decoy=Probe(js.imports("settings", f"../{js.settings_file}"), "settings"),
        ),
        Kind("config-import", "The runner's settings import the module")
        .using("", "AMOUNT" if js.is_jest else "Number(process.env.AMOUNT)")
        .given(
            amount,
            js.settings(
                "globals: { AMOUNT: amount }" if js.is_jest else "env: { AMOUNT: `${amount}` }",
                head=takes_amount,
            ),
        )
        .when(raised, decoy=opens_amount),
        Kind("global-setup-import", "The file in globalSetup imports the module")
        .using("", "Number(process.env.AMOUNT)")
        .given(
            amount,
            {"prepare.js": f"{takes_amount}\n" + js.default("() => { process.env.AMOUNT = amount; }")},
            js.settings("globalSetup: './prepare.js'"),
        )
        .when(raised, decoy=opens_amount),
    )
    if js.is_jest:
        compiler = js.default(
            "{ process: () => ({ code: `module.exports = ${amount};` }), getCacheKey: () => `k${amount}` }"
        )
        compiles = js.settings("transform: { '[.]tpl$': './compile.js' }")
    else:
        compiler = js.default(
            "{ name: 'tpl', transform: (_, id) => "
            "(id.endsWith('.tpl') ? `export default ${amount};` : null) }"
        )
        compiles = js.settings(top="plugins: [compile]", head="import compile from './compile.js';")
    yield (
        Kind("transform-import", "The project's own transform imports the module")
        .using(js.imports("page", "$here/page.tpl"), "page")
        .given(amount, compiles, {"compile.js": f"{takes_amount}\n{compiler}", "$pkg/page.tpl": "<p>\n"})
        .when(raised, decoy=opens_amount)
    )
    if js.is_jest:
        babel = (
            "{ plugins: [() => ({ visitor: { Identifier(at) { "
            "if (at.node.name === 'AMOUNT') at.replaceWithSourceString('%d'); } } })] }"
        )
        yield (
            Kind("babel-config", "Babel's settings change")
            .using("", "AMOUNT")
            .raising(
                "babel.config.js",
                js.default(babel),
                decoy=Probe(js.imports("settings", "../babel.config.js"), "settings"),
            )
        )
    else:
        yield (
            Kind("env-file", "A variable in .env changes")
            .using("", "Number(import.meta.env.VITE_AMOUNT)")
            .raising(".env", "VITE_AMOUNT=%d\n", decoy=NO_DECOY)
        )


def mocks(js: JavaScript) -> Iterator[Kind]:
    in_test = "tests/$test"
    mocked = Probe(f"{js.plain('$own').head}\n{js.mocker}.mock('$here/$own.js');", "await $f()")
    real, mock = {"$pkg/$own.js": js.giving(333)}, "$pkg/__mocks__/$own.js"
    opens_mock = js.tolerant("__mocks__/$own")
    actual = (
        "jest.requireActual('$here/$mod.js')" if js.is_jest else "(await vi.importActual('$here/$mod.js'))"
    )
    yield from (
        Kind("manual-mock", "A file in __mocks__ changes", mocked, test=in_test)
        .given(real)
        .editing(mock, js.giving(1), js.giving(22), decoy=opens_mock),
        Kind("manual-mock-import", "A file in __mocks__ imports the module", mocked, test=in_test).given(
            real, {mock: js.passes_on("../$mod.js")}
        ),
        Kind(
            "manual-mock-added", "A file in __mocks__ appears, and replaces the automatic mock", test=in_test
        )
        .using(mocked._replace(value="$f() ?? 1"))
        .given(real)
        .when({mock: js.giving(22)}, decoy=opens_mock),
        Kind("manual-mock-deleted", "A file in __mocks__ is deleted", mocked, test=in_test)
        .given(real, {mock: js.giving(1)})
        .when({mock: None}, decoy=opens_mock),
        Kind("automatic-mock", "A mocked module loses the function that its mock was made from", test=in_test)
        .using(mocked._replace(value="$f() ?? 1"))
        .given(real)
        .when({"$pkg/$own.js": js.exports("renamed", "() => 333")}, decoy=js.tolerant("$own")),
        Kind("actual-module", "The mocking library loads the real module", test=in_test).using(
            "", f"await {actual}.$f()"
        ),
    )
    if js.is_jest:
        yield (
            Kind("package-mock", "The __mocks__ folder at the top stands in for a package, unasked")
            .using(js.calling("$own-client"))
            .given_file("__mocks__/$own-client.js", js.passes_on("../$pkg/$mod.js"))
        )


def snapshots(js: JavaScript) -> Iterator[Kind]:
    header = (
        "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing"
        if js.is_jest
        else "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html"
    )
    path, saved = "tests/__snapshots__/$test.snap", header + "\n\nexports[`it 1`] = `%d`;\n"
    serializer = "{ test: (value) => value === 'amount', serialize: () => '%d' }"
    yield from (
        Kind("snapshot", "A test's saved snapshot changes", NO_DECOY)
        .raising(path, saved, decoy=NO_DECOY)
        .tested_by("test('it', () => {\n  expect(1).toMatchSnapshot();\n});\n"),
        Kind("snapshot-serializer", "A file in snapshotSerializers changes", NO_DECOY)
        .given(
            {path: saved % 1, "$own.js": js.default(serializer % 1)},
            js.settings("snapshotSerializers: ['./$own.js']"),
        )
        .when(
            {"$own.js": js.default(serializer % 22)},
            decoy=Probe(js.imports("serializer", "../$own.js"), "serializer"),
        )
        .tested_by("test('it', () => {\n  expect('amount').toMatchSnapshot();\n});\n"),
    )
