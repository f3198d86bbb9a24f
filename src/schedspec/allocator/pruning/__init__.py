"""Tells the search which picks lead nowhere. It changes how soon the answer comes, never the answer.

`lookahead` guides the search by asking `solver` whether the remaining requests can be met in any order at
all. The solver works on a `model` of bit masks, narrows each `state` by `propagation` (counting, `matching`
and `packing` bounds), and tries only one of the choices that `symmetry` shows to be alike.
"""
