"""The routes by which authors sign up, submit, challenge and read their own logs."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from gamed.core.accounts import Accounts
from gamed.core.record import Status
from gamed.core.settings import Model
from gamed.net import json_codec
from gamed.store import seat_logs
from gamed.store.store import Store
from gamed.store.submissions import Submission
from gamed.submissions.contest import Contest
from gamed.submissions.contests import Contests
from gamed.web.incoming_body import IncomingBody
from gamed.web.request import WebRequest
from gamed.web.response import HttpError, Response
from gamed.web.router import Router
from gamed.web.routes.login import logged_in

_LONGEST_VERSION = 9


class _SignUpBody(Model):
    name: str | None = None
    join_code: str | int | None = None


class _UploadQuery(BaseModel):
    filename: str | None = None


class _UrlBody(Model):
    url: str


class _ChallengeBody(Model):
    opponent: Annotated[str, Field(min_length=1)] | None = None
    version: int | None = None

    @model_validator(mode="after")
    def _check_one_rival(self) -> Self:
        if (self.opponent is None) == (self.version is None):
            raise ValueError("needs either opponent, or a version of your own")
        return self


class _LogQuery(BaseModel):
    seat: int | None = None
    """Against an earlier version, both seats are the caller's."""


class SubmissionRoutes:
    """Every route but sign-up needs a login, and serves only what is that account's own."""

    def __init__(self, accounts: Accounts, store: Store, contests: Contests) -> None:
        self._accounts, self._store, self._contests = accounts, store, contests

    def add_to(self, router: Router) -> None:
        base = "/api/tournaments/<name>"
        router.add("POST", f"{base}/signup", self._sign_up, cancellable=False)
        router.add_upload(f"{base}/submissions", self._submit)
        router.add("GET", f"{base}/submissions", self._list)
        router.add(
            "POST", f"{base}/submissions/<version>/activate", self._activate, cancellable=False
        )
        router.add("POST", f"{base}/challenges", self._challenge)
        router.add("GET", "/api/matches/<match_id>/log", self._get_log)

    async def _sign_up(self, request: WebRequest, name: str) -> Response:
        """With a token, or with a login and no other name, the account that exists joins."""
        body, contest = request.body(_SignUpBody), await self._contest(request, name)
        code = None if body.join_code is None else str(body.join_code)
        account = request.account(self._accounts)
        has_token = request.credential is not None and request.header("authorization")
        if has_token or (account and body.name in (None, account)):
            account = request.required_account(self._accounts)
            await contest.sign_ups.join(account, code, request.caller)
            return Response(json_codec.line({"name": account}), status=201)
        account, token = await contest.sign_ups.sign_up(body.name or "", code, request.caller)
        answer = {"name": account, "token": token}
        return logged_in(request, self._accounts.new_login(account), answer, 201)

    async def _submit(self, request: WebRequest, body: IncomingBody, name: str) -> Response:
        account = request.required_account(self._accounts)
        contest = await self._contest(request, name)
        if file_name := request.query(_UploadQuery).filename:
            if "multipart/" in (request.header("content-type") or ""):
                raise HttpError(400, "send the file itself as the body, as curl --data-binary does")
            submission = await contest.inbox.receive_file(account, file_name, body)
        else:
            contest.rules.check_may_act(account)
            content = await body.read_all(request.limits.request_size)
            if not content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
                raise HttpError(400, "name the file in the query, as in ?filename=bot.zip")
            url = request.body(_UrlBody, content).url
            submission = await contest.inbox.receive_url(account, url, request.caller)
        return _describe(contest, submission, 202)

    async def _list(self, request: WebRequest, name: str) -> Mapping[str, object]:
        return await self._contests.author_page(name, request.required_account(self._accounts))

    async def _activate(self, request: WebRequest, name: str, version: str) -> Response:
        account = request.required_account(self._accounts)
        contest = await self._contest(request, name)
        if not (version.isascii() and version.isdigit() and len(version) <= _LONGEST_VERSION):
            raise HttpError(404, "a version is a number, from 1")
        return _describe(contest, await contest.inbox.activate(account, int(version)), 200)

    async def _challenge(self, request: WebRequest, name: str) -> Response:
        account = request.required_account(self._accounts)
        body, contest = request.body(_ChallengeBody), await self._contest(request, name)
        await self._contests.wait_while_starting(lambda: contest.has_started)
        match_id = contest.challenge(account, body.opponent, body.version)
        return Response(json_codec.line({"match": match_id}), status=202)

    async def _get_log(self, request: WebRequest, match_id: str) -> Mapping[str, object]:
        account = request.required_account(self._accounts)
        wanted = request.query(_LogQuery).seat
        logs = await self._store.read(seat_logs.of_match, match_id)
        own = [seat for seat, log in logs.items() if log.author == account]
        if seats := [seat for seat in own if wanted in (None, seat)]:
            return {"match": match_id, "seat": seats[0], "seats": own, **logs[seats[0]].as_json()}
        record = await self._store.find_record(match_id)
        if not record:
            raise HttpError(404, "there is no such match, or it hasn't started yet")
        versions = record.fixture.versions if record.fixture else ()
        authors = [name for name, version in zip(record.names, versions, strict=False) if version]
        if own or account not in authors:
            raise HttpError(403, "a seat's log is only for the author of its bot")
        if record.status is Status.LIVE:
            raise HttpError(409, "the log can be read once the match is over")
        raise HttpError(410, "the log is no longer kept, as the oldest make room for new ones")

    async def _contest(self, request: WebRequest, name: str) -> Contest:
        contest = await self._contests.find(name)
        if contest.rules.keys.open and request.caller is not None:
            raise HttpError(403, "an open tournament is only for the daemon's own host")
        return contest


def _describe(contest: Contest, submission: Submission, status: int) -> Response:
    author = contest.roster.authors[submission.author]
    answer = {"version": submission.version, "status": author.status(submission)}
    return Response(json_codec.line(answer), status=status)
