"""What can go wrong that is not an implementation's broken rule."""


class UsageError(Exception):
    """The user's arguments or files are wrong. The message says where and how."""


class Blocked(Exception):
    """Nothing can be judged: the implementation never shook hands, or the suite itself failed."""


class NotCovered(Exception):
    """This machine or target cannot provide what a case needs. The message says what is missing."""


class TimedOut(Exception):
    """A call outlasted --timeout in a case so large that this breaks no rule. The message gives the size."""
