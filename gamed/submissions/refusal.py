"""The error for something that an author asked for and can't have."""

from http import HTTPStatus


class NotAccepted(Exception):
    """The text is for the author, and `status` is for the web port's answer."""

    def __init__(self, status: HTTPStatus, why: str) -> None:
        super().__init__(why)
        self.status = status
