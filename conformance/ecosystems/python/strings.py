"""Modules that are named in a string, and not in an import statement."""

from conformance.ecosystems.kind import Kind
from conformance.ecosystems.python.snippets import MODULE, OPENS_MODULE

_NAME, _PATH = "'$pkg.' + $split", "'$pkg/' + $split + '.py'"
_RENAMED = {MODULE: "def renamed():\n    return 1\n"}


KINDS = (
    Kind("importlib-literal", "import_module is given a literal").using(
        "import importlib", "importlib.import_module('$pkg.$mod').$f()"
    ),
    Kind("importlib-relative", "import_module is given a relative name").using(
        "import importlib", "importlib.import_module('.$mod', '$pkg').$f()"
    ),
    Kind("importlib-keyword", "import_module is given its name by keyword").using(
        "import importlib", "importlib.import_module(name='$pkg.$mod').$f()"
    ),
    Kind("importlib-computed", "import_module is given a computed name").using(
        "import importlib", f"importlib.import_module({_NAME}).$f()"
    ),
    Kind("importlib-f-string", "import_module is given an f-string").using(
        "from importlib import import_module\n\nNAME = $split", "import_module(f'$pkg.{NAME}').$f()"
    ),
    Kind("importlib-aliased", "import_module is imported under another name").using(
        "from importlib import import_module as load", f"load({_NAME}).$f()"
    ),
    Kind("importlib-assigned", "import_module is kept in a variable").using(
        "import importlib as machinery\n\nload = machinery.import_module", f"load({_NAME}).$f()"
    ),
    Kind("dunder-import", "__import__ is given a literal").using("", "__import__('$pkg.$mod').$mod.$f()"),
    Kind("dunder-import-fromlist", "__import__ finds the module in fromlist").using(
        "", "getattr(__import__('$pkg', fromlist=[$split]), $split).$f()"
    ),
    Kind("resolve-name", "pkgutil.resolve_name imports the module").using(
        "import pkgutil", f"pkgutil.resolve_name({_NAME}).$f()"
    ),
    Kind("pydoc-locate", "pydoc.locate imports the module").using(
        "import pydoc", f"pydoc.locate({_NAME}).$f()"
    ),
    Kind("entry-point", "An entry point names the module").using(
        "from importlib.metadata import EntryPoint", "EntryPoint('rules', '$pkg.$mod', 'plugins').load().$f()"
    ),
    Kind("spec-from-file", "The module is loaded from its path").using(
        f"import importlib.util\n\nspec = importlib.util.spec_from_file_location('$own', {_PATH})\n"
        "$own = importlib.util.module_from_spec(spec)\nspec.loader.exec_module($own)",
        "$own.$f()",
    ),
    Kind("name-given-to-loader", "A loader imports the module that its caller names")
    .using("from $pkg.$own import load", "load('$mod').$f()")
    .given_file(
        "$pkg/$own.py",
        "import importlib\n\n\ndef load(name):\n    return importlib.import_module('$pkg.' + name)\n",
    ),
    Kind("name-in-data", "A data file names the module")
    .using("import importlib", "importlib.import_module(open('$pkg/$own.txt').read()).$f()")
    .given_file("$pkg/$own.txt", "$pkg.$mod"),
    Kind("run-module", "runpy runs the module by name").using(
        "import runpy", f"runpy.run_module({_NAME})['$f']()"
    ),
    Kind("run-path", "runpy runs the module by path").using(
        "from runpy import run_path", f"run_path({_PATH})['$f']()"
    ),
    Kind("exec-import", "The import is in a string given to exec").using(
        f"exec('from ' + {_NAME} + ' import $f')"
    ),
    Kind("eval-import", "The import is in a string given to eval").using(
        "", 'eval("__imp" + "ort__(\'$pkg.$mod\')").$mod.$f()'
    ),
    Kind("pickle", "A pickle names the function").using(
        "import pickle", r"pickle.loads(b'c$pkg.$mod\n$f\n.')()"
    ),
    Kind("logging-config", "Logging's settings name the function").using(
        "import logging.config", "logging.config.BaseConfigurator({}).convert('ext://$pkg.$mod.$f')()"
    ),
    Kind("doctest-run", "A test runs the examples in a docstring", test="tests/$test").using(
        "import doctest\n\nEXAMPLE = doctest.DocTestParser().get_doctest(\n"
        '    ">>> from $pkg.$mod import $f\\n>>> $f()\\n1", {}, "example", None, 0\n)',
        "1 + doctest.DocTestRunner(verbose=False).run(EXAMPLE).failed",
    ),
    Kind("importorskip", "pytest.importorskip imports the module", test="tests/$test").using(
        "import pytest", "pytest.importorskip('$pkg.$mod').$f()"
    ),
    Kind("mock-patch", "mock.patch names a function that is renamed")
    .using(
        "from unittest import mock\n\n\ndef $own():\n    with mock.patch('$pkg.$mod.$f'):\n        return 1",
        "$own()",
    )
    .when(_RENAMED, decoy=OPENS_MODULE),
    Kind("mock-patch-decorator", "A patch decorator computes the name of a function that is renamed")
    .using(
        f"from unittest.mock import patch\n\n\n@patch({_NAME} + '.$f', None)\ndef $own():\n    return 1",
        "$own()",
    )
    .when(_RENAMED, decoy=OPENS_MODULE),
    Kind("monkeypatch", "monkeypatch names a function that is renamed")
    .using("", "(monkeypatch.setattr('$pkg.$mod.$f', None) or 1)", "monkeypatch")
    .when(_RENAMED, decoy=OPENS_MODULE),
    Kind("warning-class-in-mark", "A filterwarnings mark names a class of the module", test="tests/$test")
    .using(
        "import warnings\n\nimport pytest\n\n"
        "pytestmark = pytest.mark.filterwarnings('error::$pkg.$mod.Severe')",
        "(warnings.warn('old') or 1)",
    )
    .editing(MODULE, "class Severe(Warning):\n    pass\n", "Severe = UserWarning\n", decoy=OPENS_MODULE),
)
