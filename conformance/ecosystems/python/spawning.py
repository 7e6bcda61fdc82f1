"""Modules that run in another process."""

from conformance.ecosystems.kind import Files, Kind, Probe, Script
from conformance.ecosystems.python.snippets import OFFERS, SUBPACKAGE

_SUBPROCESS = "import subprocess\nimport sys"
_PRINTS = OFFERS + "\nif __name__ == '__main__':\n    print($f())\n"
_PROGRAM = {"$pkg/$own.py": _PRINTS}
_EXITS = {"$pkg/$own.py": OFFERS + "\nraise SystemExit(1 if $f() == 1 else 22)\n"}
_ARGV = "[sys.executable, '-m', '$pkg.$own']"
_COMMAND = "f'\"{sys.executable}\" -m $pkg.$own'"


def _spawns(kind_id: str, title: str, head: str, value: str, files: Files) -> Kind:
    return Kind(kind_id, title, Probe(head, value), files, plain_behind=True)


def _prints(kind_id: str, title: str, arguments: str, files: Files) -> Kind:
    return _spawns(kind_id, title, _SUBPROCESS, f"int(subprocess.check_output({arguments}))", files)


KINDS = (
    _prints("subprocess", "python -m starts a module that imports the changed one", _ARGV, _PROGRAM),
    _prints(
        "subprocess-main",
        "python -m starts a package's __main__.py",
        _ARGV,
        {SUBPACKAGE: "", "$pkg/$own/__main__.py": _PRINTS},
    ),
    _prints(
        "subprocess-script",
        "A script is started by its path",
        "[sys.executable, 'run-$own.py']",
        {"run-$own.py": _PRINTS},
    ),
    _prints(
        "subprocess-without-suffix",
        "A script whose name has no .py is started",
        "[sys.executable, 'run-$own']",
        {"run-$own": _PRINTS},
    ),
    _prints(
        "inline-program",
        "python -c imports the module",
        "[sys.executable, '-c', 'from $pkg.' + $split + ' import $f; print($f())']",
        {},
    ),
    _prints(
        "shell-script",
        "A shell script starts the program",
        "['bin/$own.sh', sys.executable]",
        {**_PROGRAM, "bin/$own.sh": Script('#!/bin/sh\nexec "$1" -m $pkg.$own\n')},
    ),
    _spawns(
        "subprocess-aliased",
        "subprocess.call is imported under another name",
        "import sys\nfrom subprocess import call as start",
        f"start({_ARGV})",
        _EXITS,
    ),
    _spawns(
        "os-system",
        "os.system starts the program",
        "import os\nimport sys",
        f"os.system({_COMMAND}) >> 8",
        _EXITS,
    ),
    _spawns(
        "os-popen",
        "os.popen starts the program",
        "import sys\nfrom os import popen",
        f"int(popen({_COMMAND}).read())",
        _PROGRAM,
    ),
    _spawns(
        "posix-spawn",
        "os.posix_spawn starts the program",
        "import os\nimport sys",
        f"os.waitpid(os.posix_spawn(sys.executable, {_ARGV}, os.environ), 0)[1] >> 8",
        _EXITS,
    ),
    _spawns(
        "asyncio-subprocess",
        "asyncio starts the program",
        f"import asyncio\nimport sys\n\n\nasync def start():\n"
        f"    return await (await asyncio.create_subprocess_exec(*{_ARGV})).wait()",
        "asyncio.run(start())",
        _EXITS,
    ),
    Kind(
        "script-edit",
        "A shell script that is started changes",
        Probe("import subprocess", "int(subprocess.check_output(['sh', 'bin/$own' + '.sh']))"),
        {"bin/$own.sh": "echo 1\n"},
        {"bin/$own.sh": "echo 22\n"},
        Probe("", "'bin/$own.sh'"),
    ),
)
