"""How a Jest or a Vitest project is spelled."""

import json
import posixpath

from conformance.ecosystems.kind import Files, Probe
from conformance.ecosystems.language import ScriptLanguage
from conformance.model.steps import WriteTest
from conformance.model.witnesses import WITNESS_FILE, record_of

_ENDINGS = {
    "passes": "});\n",
    "noisy": "  process.stdout.write('1 failed, 2 errors\\n'.repeat(100000));\n});\n",
    "fails": "  expect(1 + 1).toBe(3);\n});\n",
    "fails-late": "});\ntest('later', () => { expect('all passed').toBe(''); });\n",
    "errors": "});\nafterEach(() => { throw new Error('the hook fails'); });\n",
    "uncollectable": "});\nthrow new Error('this file cannot be collected');\n",
    # What these runners make of a worker that is killed depends on their settings.
    "killed": "  throw new Error('stopped');\n});\n",
}


class JavaScript(ScriptLanguage):
    """CommonJS for Jest and ES modules for Vitest, since neither then needs a further package."""

    suffix = ".js"
    collected = ("*.test.js", "*.spec.js")
    smoke_kinds = ("dynamic-computed", "setup-file-import", "deleted-module")

    def __init__(self, name: str) -> None:
        self.name = name
        self.is_jest = name == "jest"
        self.mocker = "jest" if self.is_jest else "vi"
        self.folder = "__dirname" if self.is_jest else "import.meta.dirname"
        self.settings_file = f"{name}.config.js"
        module_type = "commonjs" if self.is_jest else "module"
        self.runner_files = {
            "package.json": f'{{"name": "workspace", "private": true, "type": "{module_type}"}}\n',
            self.settings_file: self.default("{}" if self.is_jest else "{ test: { globals: true } }"),
        }

    def imports(self, names: str, source: str) -> str:
        """`names` is `{ a, b }`, or one name for the default."""
        return f"const {names} = require('{source}');" if self.is_jest else f"import {names} from '{source}';"

    def loads(self, source: str) -> str:
        """An expression for the module that the expression `source` names."""
        return f"require({source})" if self.is_jest else f"(await import({source}))"

    def exports(self, name: str, value: str) -> str:
        return f"exports.{name} = {value};\n" if self.is_jest else f"export const {name} = {value};\n"

    def default(self, value: str) -> str:
        return f"module.exports = {value};\n" if self.is_jest else f"export default {value};\n"

    def passes_on(self, source: str) -> str:
        """A module that offers the `$f` of another."""
        if self.is_jest:
            return self.exports("$f", f"require('{source}').$f")
        return f"export {{ $f }} from '{source}';\n"

    def settings(self, test: str = "", top: str = "", head: str = "") -> Files:
        """`top` is for Vite's own options."""
        options = f"{{ {test} }}" if self.is_jest else f"{{ test: {{ globals: true, {test} }}, {top} }}"
        return {self.settings_file: f"{head}\n{self.default(options)}".lstrip()}

    def calling(self, source: str) -> Probe:
        return Probe(self.imports("{ $f }", source), "await $f()")

    def plain(self, module: str = "$mod") -> Probe:
        return self.calling(f"$here/{module}.js")

    def tolerant(self, module: str = "$mod") -> Probe:
        return Probe(f"try {{ {self.loads(repr(f'$here/{module}.js'))}; }} catch {{}}", "true")

    def rivals(self, module: str) -> tuple[Probe, str, str]:
        return self.calling(f"$here/{module}"), f"$pkg/{module}/index.js", f"$pkg/{module}.js"

    def offering(self) -> str:
        return self.passes_on("./$mod.js")

    def module(self, probe: Probe, function: str = "$f") -> str:
        arrow = "async () =>" if "await " in probe.value else "() =>"
        return f"{probe.head}\n\n{self.exports(function, f'{arrow} {probe.value}')}".lstrip()

    def test(self, probe: Probe, expected: int | None = 1) -> str:
        claim = "toBeTruthy()" if expected is None else f"toBe({expected})"
        return f"{probe.head}\n\ntest('it', async () => {{\n  expect({probe.value}).{claim};\n}});\n".lstrip()

    def test_name(self, stem: str) -> str:
        return f"{stem}.test.js"

    def other_test_name(self, stem: str) -> str:
        return f"{stem}.spec.js"

    def statement(self, assignment: str) -> str:
        return "const " + assignment

    def render_test(self, test: WriteTest) -> str:
        folder = posixpath.dirname("/" + test.path)
        modules = [json.dumps("./" + posixpath.relpath("/" + path, folder)) for path in test.imports]
        loads = (f"require({module});\n" if self.is_jest else f"import {module};\n" for module in modules)
        head = f"{self.imports('fs', 'node:fs')}\n{''.join(loads)}"
        return f"{head}\ntest('it', () => {{\n{self._witnessing(test.path)}{_ENDINGS[test.behaviour]}"

    def witnessed(self, text: str, path: str) -> str:
        head, claim, rest = text.replace("test('it', () =>", "test('it', async () =>").rpartition("  expect(")
        recording = f"{{\n  const fs = {self.loads(repr('node:fs'))};\n{self._witnessing(path)}  }}\n"
        return f"{head}  {recording}{claim}{rest}"

    def _witnessing(self, path: str) -> str:
        top = f"{self.folder} + '/{'../' * path.count('/')}"
        return (
            f"  fs.mkdirSync({top}.cache', {{ recursive: true }});\n"
            f"  fs.appendFileSync({top}{WITNESS_FILE}', '{record_of(path)}');\n"
        )
