"""The surroundings in which the suite runs git: none of the user's settings, and no way to a remote."""

import os


def git_environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return inherited | {
        # Git runs in a workspace, where a relative entry would find a program that a case wrote.
        "PATH": os.pathsep.join(folder for folder in os.get_exec_path() if os.path.isabs(folder)),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_ALLOW_PROTOCOL": "",
    }
