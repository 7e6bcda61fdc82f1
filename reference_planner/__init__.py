"""The reference planner and consumer of the test-scope contract. README.md says what to read first."""

CONTRACT_VERSION = "1.0"


def package_version() -> str:
    from importlib.metadata import version  # Slow to load, and a plan does not need it.

    return version("test-scope-conformance")
