"""Bringing the planner into a repository. The contract needs none of this."""
