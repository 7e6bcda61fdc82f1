"""Modules that are named in a string, and not in an import statement."""

from conformance.ecosystems.kind import Kind, Probe
from conformance.ecosystems.python.snippets import MODULE, OPENS_MODULE

_NAME, _PATH = "'$pkg.' + $split", "'$pkg/' + $split + '.py'"
_RENAMED = {MODULE: "def renamed():\n    return 1\n"}


def _loads(kind_id: str, title: str, head: str, module: str) -> Kind:
    return Kind(kind_id, title, Probe(head, f"{module}.$f()"))


def _patches(kind_id: str, title: str, probe: Probe) -> Kind:
    return Kind(kind_id, title, probe, change=_RENAMED, decoy=OPENS_MODULE)


KINDS = (
    _loads(
        "importlib-literal",
        "import_module is given a literal",
        "import importlib",
        "importlib.import_module('$pkg.$mod')",
    ),
    _loads(
        "importlib-relative",
        "import_module is given a relative name",
        "import importlib",
        "importlib.import_module('.$mod', '$pkg')",
    ),
    _loads(
        "importlib-keyword",
        "import_module is given its name by keyword",
        "import importlib",
        "importlib.import_module(name='$pkg.$mod')",
    ),
    _loads(
        "importlib-computed",
        "import_module is given a computed name",
        "import importlib",
        f"importlib.import_module({_NAME})",
    ),
    _loads(
        "importlib-f-string",
        "import_module is given an f-string",
        "from importlib import import_module\n\nNAME = $split",
        "import_module(f'$pkg.{NAME}')",
    ),
    _loads(
        "importlib-aliased",
        "import_module is imported under another name",
        "from importlib import import_module as load",
        f"load({_NAME})",
    ),
    _loads(
        "importlib-assigned",
        "import_module is kept in a variable",
        "import importlib as machinery\n\nload = machinery.import_module",
        f"load({_NAME})",
    ),
    _loads("dunder-import", "__import__ is given a literal", "", "__import__('$pkg.$mod').$mod"),
    _loads(
        "dunder-import-fromlist",
        "__import__ finds the module in fromlist",
        "",
        "getattr(__import__('$pkg', fromlist=[$split]), $split)",
    ),
    _loads(
        "resolve-name",
        "pkgutil.resolve_name imports the module",
        "import pkgutil",
        f"pkgutil.resolve_name({_NAME})",
    ),
    _loads("pydoc-locate", "pydoc.locate imports the module", "import pydoc", f"pydoc.locate({_NAME})"),
    _loads(
        "entry-point",
        "An entry point names the module",
        "from importlib.metadata import EntryPoint",
        "EntryPoint('rules', '$pkg.$mod', 'plugins').load()",
    ),
    _loads(
        "spec-from-file",
        "The module is loaded from its path",
        f"import importlib.util\n\nspec = importlib.util.spec_from_file_location('$own', {_PATH})\n"
        "$own = importlib.util.module_from_spec(spec)\nspec.loader.exec_module($own)",
        "$own",
    ),
    Kind(
        "name-given-to-loader",
        "A loader imports the module that its caller names",
        Probe("from $pkg.$own import load", "load('$mod').$f()"),
        {
            "$pkg/$own.py": "import importlib\n\n\ndef load(name):\n"
            "    return importlib.import_module('$pkg.' + name)\n"
        },
    ),
    Kind(
        "name-in-data",
        "A data file names the module",
        Probe("import importlib", "importlib.import_module(open('$pkg/$own.txt').read()).$f()"),
        {"$pkg/$own.txt": "$pkg.$mod"},
    ),
    Kind(
        "run-module",
        "runpy runs the module by name",
        Probe("import runpy", f"runpy.run_module({_NAME})['$f']()"),
    ),
    Kind(
        "run-path",
        "runpy runs the module by path",
        Probe("from runpy import run_path", f"run_path({_PATH})['$f']()"),
    ),
    Kind(
        "exec-import",
        "The import is in a string given to exec",
        Probe(f"exec('from ' + {_NAME} + ' import $f')", "$f()"),
    ),
    Kind(
        "eval-import",
        "The import is in a string given to eval",
        Probe("", 'eval("__imp" + "ort__(\'$pkg.$mod\')").$mod.$f()'),
    ),
    Kind(
        "pickle",
        "A pickle names the function",
        Probe("import pickle", r"pickle.loads(b'c$pkg.$mod\n$f\n.')()"),
    ),
    Kind(
        "logging-config",
        "Logging's settings name the function",
        Probe("import logging.config", "logging.config.BaseConfigurator({}).convert('ext://$pkg.$mod.$f')()"),
    ),
    Kind(
        "doctest-run",
        "A test runs the examples in a docstring",
        Probe(
            "import doctest\n\nEXAMPLE = doctest.DocTestParser().get_doctest(\n"
            '    ">>> from $pkg.$mod import $f\\n>>> $f()\\n1", {}, "example", None, 0\n)',
            "1 + doctest.DocTestRunner(verbose=False).run(EXAMPLE).failed",
        ),
        test="tests/$test",
    ),
    Kind(
        "importorskip",
        "pytest.importorskip imports the module",
        Probe("import pytest", "pytest.importorskip('$pkg.$mod').$f()"),
        test="tests/$test",
    ),
    _patches(
        "mock-patch",
        "mock.patch names a function that is renamed",
        Probe(
            "from unittest import mock\n\n\ndef $own():\n    with mock.patch('$pkg.$mod.$f'):\n"
            "        return 1",
            "$own()",
        ),
    ),
    _patches(
        "mock-patch-decorator",
        "A patch decorator computes the name of a function that is renamed",
        Probe(
            f"from unittest.mock import patch\n\n\n@patch({_NAME} + '.$f', None)\ndef $own():\n    return 1",
            "$own()",
        ),
    ),
    _patches(
        "monkeypatch",
        "monkeypatch names a function that is renamed",
        Probe("", "(monkeypatch.setattr('$pkg.$mod.$f', None) or 1)", "monkeypatch"),
    ),
    Kind(
        "warning-class-in-mark",
        "A filterwarnings mark names a class of the module",
        Probe(
            "import warnings\n\nimport pytest\n\n"
            "pytestmark = pytest.mark.filterwarnings('error::$pkg.$mod.Severe')",
            "(warnings.warn('old') or 1)",
        ),
        {MODULE: "class Severe(Warning):\n    pass\n"},
        {MODULE: "Severe = UserWarning\n"},
        OPENS_MODULE,
        "tests/$test",
    ),
)
