"""A very small term. The benchmark `term` runs the same with 40 authors."""

import pytest

from tests.support.daemon import needs
from tests.support.term import run_term

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(400),
    *map(needs, ("bwrap", "node", "g++", "javac")),
]


def test_nothing_is_lost_though_the_daemon_is_killed(serve, tmp_path, reserved_port):
    sizes = {"authors": 6, "each": 3, "kills": 4, "seconds": 14, "top": 3}
    counts = run_term(serve, tmp_path, reserved_port, patience=300, **sizes)
    assert counts["accepted"] + counts["refused as late"] >= 18 and counts["broken"]
