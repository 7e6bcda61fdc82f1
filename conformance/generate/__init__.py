"""The strategies that draw cases. Nothing here does I/O."""
