"""Making an account with a tournament's join code, or joining with an account that exists."""

import hmac
import math
from functools import partial
from http import HTTPStatus

from cachetools import LRUCache

from gamed.core.house import HOUSE
from gamed.engines.entrant import MOST_ENTRANTS
from gamed.net.limits import TokenBucket
from gamed.store import submissions
from gamed.store.account_editor import AccountEditor, NameInUse
from gamed.store.store import Store
from gamed.store.submissions import StoredAuthor
from gamed.submissions.refusal import NotAccepted
from gamed.submissions.rules import SubmissionRules
from gamed.tournaments.contest_keys import plain_join_code
from gamed.tournaments.roster import Roster

# These are the wrong codes that may be tried at once, and then the same again in each period. A
# class may share one address, so there is room for its mistakes. The second limit is for someone
# who has many addresses.
_WRONG_CODES_OF_AN_ADDRESS = 20, 600.0
_WRONG_CODES_IN_ALL = 300, 3600.0
_ADDRESSES_KEPT = 10_000


class SignUps:
    """Adds authors to one tournament's roster. Its methods raise `NotAccepted`."""

    def __init__(
        self, store: Store, accounts: AccountEditor, rules: SubmissionRules, roster: Roster
    ) -> None:
        self._store, self._accounts, self._rules, self._roster = store, accounts, rules, roster
        self._wrong_codes: LRUCache[str | None, TokenBucket] = LRUCache(_ADDRESSES_KEPT)
        self._all_wrong_codes = TokenBucket(*_WRONG_CODES_IN_ALL)

    async def sign_up(self, wish: str, code: str | None, caller: str | None) -> tuple[str, str]:
        """Make an account that may submit here, and return its name and its token."""
        self._check_may_join(code, caller)
        try:
            name = self._accounts.checked_name(wish)
            self._rules.check_name(name)
            if name.casefold() == HOUSE:
                raise NameInUse(name)
            author = StoredAuthor(tournament=self._roster.tournament, name=name)
            token = await self._accounts.sign_up(
                name, partial(submissions.save_author, author=author)
            )
        except NameInUse:
            why = "that name is in use; choose another, or log in with your token if it is yours"
            raise NotAccepted(HTTPStatus.CONFLICT, why) from None
        except ValueError as error:
            raise NotAccepted(HTTPStatus.BAD_REQUEST, f"name: {error}") from None
        self._roster.author(name)
        return name, token

    async def join(self, name: str, code: str | None, caller: str | None) -> None:
        """Let an existing account submit here."""
        self._check_may_join(code, caller)
        self._rules.check_name(name)
        if name not in self._roster.authors:
            author = StoredAuthor(tournament=self._roster.tournament, name=name)
            await self._store.write(partial(submissions.save_author, author=author))
            self._roster.author(name)

    def _check_may_join(self, code: str | None, caller: str | None) -> None:
        keys = self._rules.keys
        if keys.join_code:
            self._check_code(keys.join_code, code or "", caller)
        elif not keys.open:
            why = "this tournament has no sign-up; its organiser gives out the tokens"
            raise NotAccepted(HTTPStatus.FORBIDDEN, why)
        if not self._rules.is_open():
            raise NotAccepted(HTTPStatus.FORBIDDEN, "the deadline has passed")
        if len(self._roster.authors) >= MOST_ENTRANTS:
            why = f"this tournament is full: it has {MOST_ENTRANTS} authors"
            raise NotAccepted(HTTPStatus.FORBIDDEN, why)

    def _check_code(self, right: str, given: str, caller: str | None) -> None:
        """Once the wrong codes are used up, the right one is refused too, or it would show."""
        if not given.strip():
            raise NotAccepted(HTTPStatus.FORBIDDEN, "this needs the organiser's join code")
        own = self._wrong_codes.setdefault(caller, TokenBucket(*_WRONG_CODES_OF_AN_ADDRESS))
        if wait := max(own.wait(), self._all_wrong_codes.wait()):
            why = f"too many wrong join codes have been tried; try again in {math.ceil(wait)} s"
            raise NotAccepted(HTTPStatus.TOO_MANY_REQUESTS, why)
        if not hmac.compare_digest(plain_join_code(given).encode(errors="replace"), right.encode()):
            own.owe()
            self._all_wrong_codes.owe()
            raise NotAccepted(HTTPStatus.FORBIDDEN, "that isn't this tournament's join code")
