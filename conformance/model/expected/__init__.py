"""The right answers, computed from the model of a case and never from git or an implementation."""
