"""What can go wrong that is not an implementation's broken rule."""

import errno
import os
import traceback


class UsageError(Exception):
    """The user's arguments or files are wrong. The message says where and how."""


class Blocked(Exception):
    """Nothing can be judged: the implementation never shook hands, or the suite itself failed."""


class NotCovered(Exception):
    """This machine or target cannot provide what a case needs. The message says what is missing."""


class TimedOut(Exception):
    """A call outlasted --timeout in a case so large that this breaks no rule. The message gives the size."""


def blocked_by(error: Exception) -> Blocked:
    """An error that the suite did not expect, in one line. It is never the implementation's."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Blocked(f"{error}. Free some space, or set TMPDIR to a folder with room for the workspaces.")
    if os.environ.get("CONFORMANCE_TRACEBACK"):
        traceback.print_exception(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return Blocked(f"the suite itself failed: {error!r} in {place.name}")
