"""The types of the query keys by which a client asks for one page of a long list."""

from typing import Annotated

from pydantic import AfterValidator, Field

LARGEST_PAGE = 500

PageSize = Annotated[int, Field(ge=1), AfterValidator(lambda size: min(size, LARGEST_PAGE))]
"""A size that is too large is reduced, and is not an error."""
PageStart = Annotated[int, Field(ge=0, lt=2**62)]
"""An offset or a match's number. The upper bound keeps it within SQLite's integers."""
