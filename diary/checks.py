"""Settings that cannot work are reported at the start, not in the middle of someone's diary."""

from typing import Any

from django.core.checks import Error, register
from django.core.exceptions import ImproperlyConfigured


@register("diary")
def model_and_tools(**kwargs: Any) -> list[Error]:
    from django.conf import settings

    from diary.chat import model

    try:
        model.configured()
        if settings.DIARY_TOOLS:
            from diary.tools import registry

            registry()
    except ImproperlyConfigured as error:
        return [Error(str(error), hint="See docs/settings.md.", id="diary.E001")]
    return []
