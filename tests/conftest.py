import signal

from tests.nights import pytest_addoption, pytest_collection_modifyitems  # noqa: F401  They are hooks.

# A shell starts a background job with SIGINT ignored, and each process that a test starts would inherit that.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)
