"""`gamed rerun`, which brings a bot back to a position of a match, and asks for its move."""
