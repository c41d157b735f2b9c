"""Getting back into an account. Only the host's command line offers this: whoever holds the link reads the diary."""

from allauth.mfa.models import Authenticator
from django.contrib.auth.tokens import default_token_generator
from django.utils.http import urlsafe_base64_encode

from diary.models import Writer
from diary.models.ids import absolute_url


def reset_link(writer: Writer) -> str:
    """A new password or a sign-in spends it."""
    account = urlsafe_base64_encode(str(writer.pk).encode())
    return absolute_url(f"/accounts/password/reset/{account}/{default_token_generator.make_token(writer)}/")


def clear_second_factors(writer: Writer) -> bool:
    """Whether there were any."""
    removed, _ = Authenticator.objects.filter(user=writer).delete()
    return bool(removed)
