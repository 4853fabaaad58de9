"""Everything in gamed that depends on a private or undocumented part of Twisted.

Each module says why the public interfaces are not enough. `tests/net/test_twisted_private.py` has a
test for each dependency, which fails if Twisted changes it. Run those tests before raising the
upper bound on Twisted in `pyproject.toml`.
"""
