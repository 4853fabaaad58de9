"""Keeping Python's cycle collector from costing start-up time, or long pauses later."""

import gc


def hold() -> None:
    """Call before large imports, which make no garbage worth looking for."""
    gc.disable()


def settle() -> None:
    """What exists now is there for good, and needn't be gone through again, even at the exit."""
    gc.freeze()
    gc.set_threshold(10_000, 5, 5)
    gc.enable()
