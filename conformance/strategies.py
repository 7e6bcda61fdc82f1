"""Hypothesis strategies for the tests of an adapter that is written in Python."""
