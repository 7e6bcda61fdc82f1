"""A conformance suite for test-scope planners and executors.

The supported interface is the command line and the files that it reads and writes. The public Python names
are `__version__` and those that docs/architecture.md lists; every other is internal.
"""

__version__ = "0.2.0"
