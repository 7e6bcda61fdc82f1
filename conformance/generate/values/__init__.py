"""A Hypothesis strategy for each kind of value: a grammar, with dictionaries mixed in.

Characters come from ranges of integers. `st.text` would read the Unicode tables of the running Python, and
cache them in the working directory.
"""
