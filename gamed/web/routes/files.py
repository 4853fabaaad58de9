"""The routes for the scripts, styles and other files that the pages load."""

import re

from gamed.web.policy import WebPolicy
from gamed.web.request import WebRequest
from gamed.web.response import HttpError, Response
from gamed.web.router import Router
from gamed.web.static_files import StaticFile, read_game_file, read_page_file

_CONTENT_TYPES = {
    "html": "text/html; charset=utf-8",
    "css": "text/css; charset=utf-8",
    "js": "text/javascript; charset=utf-8",
    "json": "application/json",
    "svg": "image/svg+xml",
}
# Only names like these are served, so a path can't reach a game's Python or leave its folder.
_FILE_NAME = re.compile(rf"[a-z_]+\.({'|'.join(_CONTENT_TYPES)})")
_FOLDER_NAME = re.compile(r"[\w-]+")
_NO_SUCH_FILE = "there is no such file"

# img-src comes last, so that more sources of images can be appended.
_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; img-src 'self'"
)


class FileRoutes:
    """Serves the files in `static` and in the games' folders, under a strict security policy."""

    def __init__(self, policy: WebPolicy) -> None:
        self._policy = policy

    def add_to(self, router: Router) -> None:
        router.add("GET", "/static/<name>", self.get_page_file)
        router.add("GET", "/games/<folder>/<name>", self._get_game_file)

    def get_page_file(self, request: WebRequest, name: str) -> Response:
        content_type = _content_type(name)
        try:
            file = read_page_file(name)
        except OSError:
            raise HttpError(404, _NO_SUCH_FILE) from None
        return self._response(request, file, content_type)

    def not_found_page(self, request: WebRequest) -> Response:
        """The pages' HTML with the status 404. Its script then says that there is no such page."""
        page = read_page_file("index.html")
        return Response(page.content, _CONTENT_TYPES["html"], 404, self._security_headers())

    def _get_game_file(self, request: WebRequest, folder: str, name: str) -> Response:
        content_type = _content_type(name)
        if not _FOLDER_NAME.fullmatch(folder):
            raise HttpError(404, _NO_SUCH_FILE)
        try:
            file = read_game_file(folder, name)
        except OSError:
            raise HttpError(404, _NO_SUCH_FILE) from None
        return self._response(request, file, content_type)

    def _response(self, request: WebRequest, file: StaticFile, content_type: str) -> Response:
        headers = {"ETag": file.etag, **self._security_headers()}
        if request.header("if-none-match") == file.etag:
            return Response(b"", content_type, status=304, headers=headers)
        return Response(file.content, content_type, headers=headers)

    def _security_headers(self) -> dict[str, str]:
        security_policy = _SECURITY_POLICY
        if self._policy.head_images:
            security_policy += " https: http:"
        return {"Content-Security-Policy": security_policy, "Referrer-Policy": "same-origin"}


def _content_type(name: str) -> str:
    """The type of a file with this name. Raises `HttpError` unless such files may be served."""
    found = _FILE_NAME.fullmatch(name)
    if not found:
        raise HttpError(404, _NO_SUCH_FILE)
    return _CONTENT_TYPES[found[1]]
