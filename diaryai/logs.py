"""Logs that say where something broke, and never what was written."""

import logging
import traceback
from typing import Any

from django.conf import settings


class DiscreetFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        if match := getattr(getattr(record, "request", None), "resolver_match", None):
            record.msg, record.args = "Error in the view %s", (match.view_name,)  # The path can hold a token.
        elif record.name == "django.request":
            record.msg, record.args = "Error before any view", ()
        elif record.name == "asyncio":
            record.msg = str(record.msg).partition("\n")[0]  # The rest quotes the task and its exception.
        record.exc_text = None
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        """An exception's own message can quote a diary, so only its type and frames are kept."""
        if settings.DEBUG:
            return super().formatException(ei)
        kind, error, frames = ei
        cause = getattr(error, "strerror", None) or getattr(error, "sqlite_errorname", "")
        return "".join(traceback.format_tb(frames)) + f"{kind.__module__}.{kind.__name__} {cause}".rstrip()
