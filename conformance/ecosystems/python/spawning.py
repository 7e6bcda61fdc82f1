"""Modules that run in another process."""

from dataclasses import replace

from conformance.ecosystems.kind import Kind, Probe, Script
from conformance.ecosystems.python.snippets import OFFERS, SUBPACKAGE

_PRINTS = OFFERS + "\nif __name__ == '__main__':\n    print($f())\n"
_PROGRAM = {"$pkg/$own.py": _PRINTS}
_EXITS = {"$pkg/$own.py": OFFERS + "\nraise SystemExit(1 if $f() == 1 else 22)\n"}
_ARGV = "[sys.executable, '-m', '$pkg.$own']"
_COMMAND = "f'\"{sys.executable}\" -m $pkg.$own'"


def _output_of(arguments: str) -> Probe:
    return Probe("import subprocess\nimport sys", f"int(subprocess.check_output({arguments}))")


_STARTING_PYTHON = (
    Kind("subprocess", "python -m starts a module that imports the changed one", _output_of(_ARGV)).given(
        _PROGRAM
    ),
    Kind("subprocess-main", "python -m starts a package's __main__.py", _output_of(_ARGV)).given(
        {SUBPACKAGE: "", "$pkg/$own/__main__.py": _PRINTS}
    ),
    Kind("subprocess-script", "A script is started by its path")
    .using(_output_of("[sys.executable, 'run-$own.py']"))
    .given_file("run-$own.py", _PRINTS),
    Kind("subprocess-without-suffix", "A script whose name has no .py is started")
    .using(_output_of("[sys.executable, 'run-$own']"))
    .given_file("run-$own", _PRINTS),
    Kind("inline-program", "python -c imports the module").using(
        _output_of("[sys.executable, '-c', 'from $pkg.' + $split + ' import $f; print($f())']")
    ),
    Kind("shell-script", "A shell script starts the program")
    .using(_output_of("['bin/$own.sh', sys.executable]"))
    .given(_PROGRAM, {"bin/$own.sh": Script('#!/bin/sh\nexec "$1" -m $pkg.$own\n')}),
    Kind("subprocess-aliased", "subprocess.call is imported under another name")
    .using("import sys\nfrom subprocess import call as start", f"start({_ARGV})")
    .given(_EXITS),
    Kind("os-system", "os.system starts the program")
    .using("import os\nimport sys", f"os.system({_COMMAND}) >> 8")
    .given(_EXITS),
    Kind("os-popen", "os.popen starts the program")
    .using("import sys\nfrom os import popen", f"int(popen({_COMMAND}).read())")
    .given(_PROGRAM),
    Kind("posix-spawn", "os.posix_spawn starts the program")
    .using(
        "import os\nimport sys", f"os.waitpid(os.posix_spawn(sys.executable, {_ARGV}, os.environ), 0)[1] >> 8"
    )
    .given(_EXITS),
    Kind("asyncio-subprocess", "asyncio starts the program")
    .using(
        f"import asyncio\nimport sys\n\n\nasync def start():\n"
        f"    return await (await asyncio.create_subprocess_exec(*{_ARGV})).wait()",
        "asyncio.run(start())",
    )
    .given(_EXITS),
)
KINDS = (
    *(replace(kind, plain_behind=True) for kind in _STARTING_PYTHON),
    Kind("script-edit", "A shell script that is started changes")
    .using("import subprocess", "int(subprocess.check_output(['sh', 'bin/$own' + '.sh']))")
    .raising("bin/$own.sh", "echo %d\n", decoy=Probe("", "'bin/$own.sh'")),
)
