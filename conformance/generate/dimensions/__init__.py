"""What a case can have beside its scenario: a state of git, sizes, events between calls, and an ending."""
