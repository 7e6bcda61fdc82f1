"""Real projects for own mode, with a change that breaks tests known by construction.

Start reading at `ecosystems.kind.Kind`, then `strategies.one_kind`.
"""
