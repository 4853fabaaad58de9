"""The constants by which strengths and their errors are shown as Elo."""

import math

ELO = 400 / math.log(10)
"""Elo points for each unit of log odds."""
Z_95 = 1.959964
"""The half-width of a 95% interval, in standard errors."""
