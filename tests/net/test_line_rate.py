"""`LineRateLimit` on its own. test_lines.py tests it as a part of a connection."""

import pytest
from twisted.internet.task import Clock

from gamed.net.line_rate import LineRateLimit

PER_SECOND = 5


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def limit(clock):
    """A limit whose first free line and whose bucket have been used up."""
    limit = LineRateLimit(PER_SECOND, clock.seconds)
    assert read(limit, 100) == 1 + PER_SECOND
    return limit


def read(limit, lines, reply=False):
    """Count a batch of lines, and return how many of them were within the limit."""
    allowed = 0
    limit.begin_batch()
    for _ in range(lines):
        if limit.take_line():
            allowed += 1
            if reply:
                limit.message_sent()
    limit.end_batch()
    return allowed


def test_unrequested_lines_are_allowed_at_the_rate_and_are_not_saved_up(limit, clock):
    assert read(limit, 100) == 0
    clock.advance(1)
    assert read(limit, 100) == PER_SECOND
    clock.advance(60)
    assert read(limit, 100) == PER_SECOND


def test_the_replies_to_a_flood_earn_one_line_and_only_in_the_next_batch(limit, clock):
    clock.advance(1)
    assert read(limit, 100, reply=True) == PER_SECOND
    assert read(limit, 100) == 1


def test_lines_in_lock_step_with_their_replies_are_free(limit):
    limit.message_sent()
    assert all(read(limit, 1, reply=True) for _ in range(1000))


@pytest.mark.parametrize(("prompts", "free_lines"), [(30, 30), (20_000, 10_000)])
def test_each_prompt_earns_a_line_up_to_a_maximum(limit, prompts, free_lines):
    for _ in range(prompts):
        limit.message_sent()
    assert read(limit, prompts + 1) == free_lines
