"""Account names, which match however they are typed: in any letter case, and in full or half width."""

import unicodedata

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from diary.models import Writer


def tidy(typed: str) -> str:
    """The name goes into the blog's address, so spaces become hyphens."""
    return "-".join(unicodedata.normalize("NFKC", typed).split())


def find(typed: str) -> Writer | None:
    """`createsuperuser` can make names that differ only in case. Each then has to be typed exactly."""
    if exact := Writer.objects.filter(username=tidy(typed)).first():
        return exact
    alike = _alike(typed)
    return Writer.objects.filter(pk=alike[0]).first() if len(alike) == 1 else None


def check(typed: str, writer: Writer) -> str:
    """The account name for what was typed, if `writer` may have it."""
    name = tidy(typed)
    if name == writer.username:
        return name
    try:
        Writer._meta.get_field("username").run_validators(name)
    except ValidationError as error:
        raise ValidationError(_("Use up to 150 letters and digits, in any script, and . _ - + @")) from error
    if any(pk != writer.pk for pk in _alike(name)):
        raise ValidationError(_("Someone here already has this name."))
    return name


def _alike(typed: str) -> list[int]:
    # Compared here because SQLite knows the case of ASCII letters only.
    wanted = tidy(typed).casefold()
    return [pk for pk, name in Writer.objects.values_list("pk", "username") if tidy(name).casefold() == wanted]
