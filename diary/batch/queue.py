"""The way to the workers' code, which needs a setting and packages that one machine does without."""

from types import ModuleType

from django.conf import settings
from django.utils.translation import gettext as _

from diary.limits import Refused


def workers() -> ModuleType:
    if not settings.REDIS_URL.startswith(("redis://", "rediss://", "redis+socket://")):
        raise Refused(_("Workers need REDIS_URL, such as redis://127.0.0.1:6379/0. See docs/deployment.md."))
    try:
        from diary.batch import workers
    except ModuleNotFoundError as error:
        raise Refused(_("Workers need the packages in requirements-cluster.txt, which ./run installs.")) from error
    workers.check_broker()
    return workers
