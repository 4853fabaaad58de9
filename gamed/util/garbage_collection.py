"""Keeping Python's cycle collector from slowing start-up, or from causing long pauses later."""

import gc


def pause() -> None:
    """Stop collecting. Call this before large imports, which make no garbage worth finding."""
    gc.disable()


def freeze_and_resume() -> None:
    """Collect again, but never scan the objects that exist now, not even when the process exits."""
    gc.freeze()
    gc.set_threshold(10_000, 5, 5)
    gc.enable()
