"""Static files, served from where they lie, so that there is nothing to collect."""

from functools import cache
from typing import Any

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders


async def _not_found(scope: dict[str, Any], receive: Any, send: Any) -> None:
    await send({"type": "http.response.start", "status": 404, "headers": [(b"content-type", b"text/plain")]})
    await send({"type": "http.response.body", "body": b"Not found\n"})


@cache
def static_files() -> Any:
    from servestatic import ServeStaticASGI

    server = ServeStaticASGI(_not_found, autorefresh=settings.DEBUG, max_age=0 if settings.DEBUG else 600)
    folders = [storage.location for finder in get_finders() for storage in getattr(finder, "storages", {}).values()]
    for folder in reversed(folders):
        server.add_files(folder, prefix=settings.STATIC_URL)
    return server
