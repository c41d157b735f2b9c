"""Who is calling: a script with a token, or a page with its login."""

from dataclasses import dataclass

from django.http import HttpRequest
from django.utils import translation
from django.utils.translation import gettext as _
from ninja.errors import HttpError
from ninja.security import HttpBearer, SessionAuth

from diary.accounts import tokens
from diary.models import Origin, Scope, Writer


@dataclass(frozen=True)
class Caller:
    writer: Writer
    may_publish: bool

    @property
    def origin(self) -> Origin:
        """Only an edit in person goes on to readers."""
        return Origin.PERSON if self.may_publish else Origin.SCRIPT

    def require_publish(self) -> None:
        if not self.may_publish:
            raise HttpError(403, _("This token may not delete or change what readers see. Make one with --publish."))


class Request(HttpRequest):
    auth: Caller


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Caller | None:
        found = tokens.find(token)
        if found is None or found.scope == Scope.MCP:
            return None
        translation.activate(found.writer.language)
        return Caller(found.writer, found.scope == Scope.PUBLISH)


class Login(SessionAuth):
    def __call__(self, request: HttpRequest) -> Caller | None:
        """Nobody at all is a 401, before the CSRF check can make it a 403."""
        if not isinstance(request.user, Writer):
            return None
        try:
            super().__call__(request)
        except HttpError as error:  # Ninja's wording is for programmers, and in English only.
            raise HttpError(403, _("This page failed the CSRF check. Reload it, with cookies allowed.")) from error
        return Caller(request.user, may_publish=True)
