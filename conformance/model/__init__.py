"""A case, its steps, the repository that they act on, and the answers that follow. Nothing here does I/O."""
