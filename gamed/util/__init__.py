"""Small helpers for files, text and timers. Nothing here knows about matches."""
