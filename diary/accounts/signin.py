"""Where allauth is fitted to this site."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.auth_backends import AuthenticationBackend
from allauth.mfa.models import Authenticator
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest
from django.urls import reverse

from diary.accounts import names


class Backend(AuthenticationBackend):
    def _authenticate_by_username(self, username: str, password: str) -> Any:
        return self._check_password(names.find(username), password)


class Adapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_login_stages(self) -> list[str]:
        """The second factor's stage loads the cryptography library, which a site with none can do without."""
        return super().get_login_stages() if Authenticator.objects.exists() else []

    def login(self, request: HttpRequest, user: Any) -> None:
        SessionStore.clear_expired()
        super().login(request, user)

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("mfa_index")
