from hypothesis import HealthCheck, settings


def seeded(examples, **more):
    """The same examples on every run, with no clock and no database."""
    checks = list(HealthCheck)
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=checks,
        **more,
    )
