"""Drafts the table `[calls]` for a service, from what it says of itself and from what it answers.

`operations` reads its tools or routes, `roles` says which may serve for what, `arguments` fills them in,
`jobs` tells a job that is under way from its outcome, and `trial` tries it all in a real workspace.
"""
