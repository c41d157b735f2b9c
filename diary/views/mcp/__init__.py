"""/mcp: the diary's tools for another assistant. The SDK is large, so it loads when a valid token first comes."""

import asyncio
from importlib import import_module
from typing import Any

from diary.accounts import tokens
from diary.site.threads import in_database

PATHS = ("/mcp", "/mcp/")


async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
    """No cookie counts here, so a web page cannot borrow the writer's login."""
    scheme, _space, secret = dict(scope["headers"]).get(b"authorization", b"").decode("latin-1").partition(" ")
    token = await in_database(tokens.find, secret.strip()) if scheme.lower() == "bearer" else None
    if token is None:
        headers = [(b"content-type", b"application/json"), (b"www-authenticate", b"Bearer")]
        await send({"type": "http.response.start", "status": 401, "headers": headers})
        await send({"type": "http.response.body", "body": b'{"detail": "Send a token from api_token --mcp."}'})
        return
    server = await asyncio.to_thread(import_module, "diary.views.mcp.server")
    await server.serve(token.writer, scope, receive, send)
