"""The git settings and environment variables that a case may set.

They are listed, because others could run a program, write outside the workspace, or change the right
answer in a way that the model does not follow.
"""

import re

from conformance.model import ci

_GIT_SETTING = re.compile(
    r"""core\.(quotepath|abbrev|autocrlf|safecrlf|whitespace|untrackedcache|preloadindex)
    | color\.\w+ | column\.\w+ | advice\.\w+ | format\.pretty | log\.(decorate|date|abbrevcommit)
    | diff\.(renames|renamelimit|noprefix|mnemonicprefix|relative|ignoresubmodules|submodule|algorithm)
    | diff\.context
    | status\.(renames|showuntrackedfiles|short|branch|relativepaths|submodulesummary|showstash|aheadbehind)
    | submodule\.[\w./-]+\.ignore | init\.defaultbranch | user\.(name|email)""",
    re.VERBOSE | re.IGNORECASE,
)
# Git reads none of these sections, so only an implementation can give them a meaning.
FOREIGN_GIT_SETTING = re.compile(
    r"""(?!(add|advice|alias|am|apply|attr|author|blame|branch|bundle|checkout|clean|clone|color|column|commit
    |commitgraph|committer|core|credential|diff|difftool|extensions|feature|fetch|filter|format|fsck|fsmonitor
    |gc|gpg|grep|help|hook|http|i18n|include|includeif|index|init|log|lsrefs|mailmap|maintenance|merge|notes|pack
    |pager|pretty|promisor|protocol|pull|push|rebase|receive|reftable|remote|remotes|repack|rerere|safe|sequence
    |sparse|splitindex|ssh|stash|status|submodule|tag|trace2|trailer|transfer|uploadpack|url|user|worktree)\.)
    [a-z][a-z\d-]*(\.[\w-]+)?\.[a-z][a-z\d-]*""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_PROCESS_VARIABLE = re.compile(r"PYTHONHASHSEED|PERL_HASH_SEED|LANG|LANGUAGE|LC_[A-Z]+|TZ|COLUMNS|TERM")
REPOSITORY_VARIABLE = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES)"
)
CI_VARIABLE = re.compile("|".join((*ci.NAMES, r"CI_(COMMIT|MERGE_REQUEST|DEFAULT|PIPELINE)_\w+")))
PLAIN_VALUE = re.compile(r"[\w@%+:,./ -]*", re.ASCII)


def check_git_settings(settings: dict[str, str]) -> None:
    for key, value in settings.items():
        # A later git may take such a key for a program, so its value names none that does anything.
        is_switch = FOREIGN_GIT_SETTING.fullmatch(key) and value in ("true", "false")
        if not (is_switch or (_GIT_SETTING.fullmatch(key) and PLAIN_VALUE.fullmatch(value))):
            raise ValueError(f"a case may not set git's {key!r} to {value!r}")


def check_environment(variables: dict[str, str]) -> None:
    for name, value in variables.items():
        if REPOSITORY_VARIABLE.fullmatch(name):
            allowed = re.fullmatch(r"\{decoy\}(/\.?\w+)*", value)
        else:
            allowed = _PROCESS_VARIABLE.fullmatch(name) and PLAIN_VALUE.fullmatch(value)
        if not allowed:
            raise ValueError(f"a case may not set the variable {name!r} to {value!r}")


def check_ci_variables(variables: dict[str, str]) -> None:
    for name, value in variables.items():
        if not (CI_VARIABLE.fullmatch(name) and PLAIN_VALUE.fullmatch(value)):
            raise ValueError(f"{name}={value!r} is not a CI variable that a case may set")
