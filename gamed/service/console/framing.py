"""What the console leaves in the data folder, and the words that frame its replies."""

SECRET_FILE = "console.secret"
ADDRESS_FILE = "console.address"

OK = "ok"
ERROR = "error: "
INDENT = "  "
"""Begins every other line, so that no player's name can pose as the end of a reply."""
