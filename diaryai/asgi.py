"""The ASGI application: static files, then Django, with a clean start and stop."""

import asyncio
import gc
import multiprocessing
import os
from typing import Any

import django
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "diaryai.settings")
django.setup(set_prefix=False)

from diary.chat import runner  # noqa: E402
from diary.views import mcp  # noqa: E402
from diaryai.handler import PooledHandler  # noqa: E402
from diaryai.server import GRACE_SECONDS  # noqa: E402
from diaryai.static import static_files  # noqa: E402

pages = PooledHandler()


async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
    if scope["type"] == "lifespan":
        await _lifespan(receive, send)
    elif scope["type"] == "http":
        # With an https address a proxy stands in front, and a request was secure unless the proxy says otherwise.
        if settings.SECURE_SSL_REDIRECT and (b"x-forwarded-proto", b"http") not in scope["headers"]:
            scope["scheme"] = "https"
        if scope["path"].startswith(settings.STATIC_URL):
            await static_files()(scope, receive, send)
        else:
            await (mcp.application if scope["path"] in mcp.PATHS else pages)(scope, receive, send)


async def _lifespan(receive: Any, send: Any) -> None:
    await receive()
    if (parent := multiprocessing.parent_process()) and os.name == "posix":
        # A worker whose supervisor was killed would otherwise keep the port for ever.
        asyncio.get_running_loop().add_reader(parent.sentinel, os._exit, 1)
    gc.freeze()  # What start-up made lives for ever, so the collector need not keep walking it.
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await runner.shut_down(GRACE_SECONDS)
    await send({"type": "lifespan.shutdown.complete"})
