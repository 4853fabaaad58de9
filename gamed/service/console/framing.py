"""What the console and `gamed ctl` must agree on: two files' names, and how a reply ends.

A reply is any number of indented lines, and then one line that is `OK` or begins with `ERROR`.
"""

SECRET_FILE = "console.secret"
ADDRESS_FILE = "console.address"

OK = "ok"
ERROR = "error: "
INDENT = "  "
"""This begins each line but a reply's last, so that no player's name can pose as the end."""
