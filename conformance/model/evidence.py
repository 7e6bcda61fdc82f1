"""What the name of a kind of evidence says of it, in any planner's words."""

import re
from typing import Literal

_FIRM = re.compile("exact|structur|changed.?test|direct|owner|import|graph|depend", re.I)
_PREDICTED = re.compile("predict|heurist|guess|likel|semantic|similar|embedding|probab|speculat", re.I)
_NEITHER = re.compile(r"fall.?back|(\b|_)(no|non|not|without)(\b|_)", re.I)


def weight_of(name: str) -> Literal["firm", "predicted"] | None:
    """Exact and structural evidence are firm. None for a name that says neither, or both."""
    is_firm, is_predicted = bool(_FIRM.search(name)), bool(_PREDICTED.search(name))
    if is_firm == is_predicted or _NEITHER.search(name):
        return None
    return "firm" if is_firm else "predicted"
