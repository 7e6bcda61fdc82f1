"""The certificate of a run: what it is bound to, its passport, its signature, and their verification."""
