"""Whether this machine has a locale. A process that is given one that is missing silently takes `C`."""

import locale
from collections.abc import Mapping
from functools import cache


def missing_locales(variables: Mapping[str, str]) -> set[str]:
    named = {value for name, value in variables.items() if name == "LANG" or name.startswith("LC_")}
    return {name for name in named if not _is_installed(name)}


@cache
def _is_installed(name: str) -> bool:
    before = locale.setlocale(locale.LC_COLLATE)
    try:
        locale.setlocale(locale.LC_COLLATE, name)
    except locale.Error:
        return False
    locale.setlocale(locale.LC_COLLATE, before)
    return True
