"""The process's environment, and the settings that change only what git prints."""

from conformance.generate.draw import Draw, Value
from conformance.model import steps as s

DISPLAY_SETTINGS = (
    {"color.ui": "always", "color.status": "always", "color.diff": "always"},
    {"status.showUntrackedFiles": "no"},
    {"core.quotePath": "false"},
    {"core.abbrev": "5", "log.abbrevCommit": "true", "log.decorate": "full", "format.pretty": "oneline"},
    {"diff.renames": "copies", "status.renames": "copies"},
    {
        "diff.renames": "false",
        "diff.noprefix": "true",
        "diff.mnemonicPrefix": "true",
        "diff.relative": "true",
    },
    {"status.short": "true", "status.branch": "true", "status.relativePaths": "false", "column.ui": "always"},
    {"diff.ignoreSubmodules": "all", "diff.submodule": "log", "status.submoduleSummary": "true"},
)
# Few and fixed, since each needs a process of its own. The zones are always on different dates.
ENVIRONMENTS = (
    {"PYTHONHASHSEED": "1", "LC_ALL": "C", "LANG": "C", "TZ": "EAST-14"},
    {
        "PYTHONHASHSEED": "2",
        "LC_ALL": "sv_SE.UTF-8",
        "LANG": "sv_SE.UTF-8",
        "LANGUAGE": "sv",
        "TZ": "WEST+12",
    },
    {"PYTHONHASHSEED": "3", "LC_ALL": "tr_TR.UTF-8", "LANG": "tr_TR.UTF-8", "TZ": "Asia/Kathmandu"},
)
OTHER_REPOSITORY = (
    {"GIT_DIR": "{decoy}/.git", "GIT_WORK_TREE": "{decoy}"},
    {"GIT_INDEX_FILE": "{decoy}/.git/index"},
    {"GIT_COMMON_DIR": "{decoy}/.git", "GIT_OBJECT_DIRECTORY": "{decoy}/.git/objects"},
)


def _inherit(draw: Draw) -> None:
    """Always with GIT_DIR, since few cases of an executor get here."""
    draw.do(s.SetEnvironment(OTHER_REPOSITORY[0] | draw.pick(OTHER_REPOSITORY)))


def _configure(draw: Draw) -> None:
    draw.do(*map(s.Configure, draw.some(DISPLAY_SETTINGS, 4, len(DISPLAY_SETTINGS))))


ENVIRONMENT = (
    Value("plain"),
    Value("git-variables", _inherit, needs=("own-process", "wire-format")),
    Value("c-locale", lambda draw: draw.do(s.SetEnvironment(ENVIRONMENTS[0])), needs=("own-process",)),
    Value("display-settings", _configure, evidence=("display-settings",)),
)
