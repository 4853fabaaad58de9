"""How paths and methods reach handlers, and the routes that need no daemon."""

import json

import pytest

from gamed.net.limits import ConnectionLimiter, Limits
from gamed.web.policy import WebPolicy
from gamed.web.router import Router
from gamed.web.routes.files import FileRoutes
from gamed.web.routes.pages import PageRoutes
from gamed.web.routes.tournaments import TournamentRoutes
from tests.web.fake_request import fake_request


class OneTournament:
    """Stands for both the manager and the contests."""

    async def wait_while_starting(self, is_there):
        pass

    async def page(self, name):
        return {"name": name, "cross_table": {"ann": {}}, "bracket": [[]]}


@pytest.fixture
def send():
    """Sends a request to a router, and returns it once it has been answered."""
    limiter, policy = ConnectionLimiter(Limits()), WebPolicy()
    router, files = Router(limiter, policy), FileRoutes(policy)
    files.add_to(router)
    PageRoutes({}, limiter, policy, files, exhibitions=None, on_match_page=None).add_to(router)
    TournamentRoutes(OneTournament(), OneTournament(), None).add_to(router)
    router.add("GET", "/echo/<name>", lambda request, name: {"name": name})
    router.add("PUT", "/put.only", lambda request: {})

    def send(method, path, **headers):
        request = fake_request(method, path)
        for name, value in headers.items():
            request.requestHeaders.addRawHeader(name.replace("_", "-"), value)
        router.render(request)
        assert request.finished
        return request

    return send


def body(request):
    return json.loads(*request.written)


def header(request, name):
    (value,) = request.responseHeaders.getRawHeaders(name)
    return value


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/echo/ann", "ann"),
        ("/echo/ann/", "ann"),
        ("/echo/a%2Fb", "a/b"),
        ("/echo/a%252Fb", "a%2Fb"),
        ("/echo/a+b%20%E4%BA%94", "a+b 五"),
    ],
)
def test_a_part_of_a_path_is_decoded_once_after_matching(send, path, name):
    assert body(send("GET", path)) == {"name": name}


@pytest.mark.parametrize(
    "path", ["/echo", "/echo/", "/echo//ann", "/echo/ann//", "//echo/ann", "echo/ann", "/putXonly"]
)
def test_a_path_that_nearly_matches_is_not_found_and_not_redirected(send, path):
    request = send("GET", path)
    assert request.responseCode == 404
    assert body(request) == {"error": {"message": "there is no such route"}}


@pytest.mark.parametrize(
    ("method", "path", "allowed"),
    [("POST", "/echo/ann", "GET"), ("OPTIONS", "/", "GET"), ("HEAD", "/put.only/", "PUT")],
)
def test_a_wrong_method_is_told_the_right_one(send, method, path, allowed):
    request = send(method, path)
    assert (request.responseCode, header(request, "Allow")) == (405, allowed)
    assert body(request) == {"error": {"message": f"this route takes {allowed}"}}


def test_another_site_may_get_and_head_but_not_put(send):
    other_site = {"origin": "http://other.test", "host": "localhost"}
    assert send("GET", "/echo/ann", **other_site).responseCode == 200
    assert send("HEAD", "/echo/ann", **other_site).responseCode == 200
    assert send("PUT", "/put.only", **other_site).responseCode == 403


def test_a_brief_tournament_has_no_cross_table_or_bracket(send):
    assert body(send("GET", "/api/tournaments/cup"))["cross_table"]
    brief = body(send("GET", "/api/tournaments/cup?brief=true"))
    assert brief == {"name": "cup", "cross_table": None, "bracket": None, "rounds": None}


def test_only_a_browser_gets_a_page_for_a_path_with_no_route(send):
    page = send("GET", "/nope", accept="text/html,*/*")
    assert (page.responseCode, header(page, "Content-Type")) == (404, "text/html; charset=utf-8")
    assert "default-src 'none'" in header(page, "Content-Security-Policy")
    for other in (send("GET", "/nope"), send("GET", "/api/nope", accept="text/html")):
        assert (other.responseCode, *body(other)) == (404, "error")


def test_a_page_has_a_strict_security_policy(send):
    policy = header(send("GET", "/"), "Content-Security-Policy")
    assert "default-src 'none'" in policy and policy.endswith("img-src 'self'")


def test_a_file_that_the_browser_has_is_not_sent_again(send):
    etag = header(send("GET", "/games/gomoku/board.js"), "ETag")
    again = send("GET", "/games/gomoku/board.js", if_none_match=etag)
    assert (again.responseCode, again.written) == (304, [b""])


@pytest.mark.parametrize(
    "path", ["/games/gomoku/rules.py", "/games/..%2f..%2fetc/config.json", "/static/..%2fapp.py"]
)
def test_only_the_files_for_pages_are_served(send, path):
    assert send("GET", path).responseCode == 404
