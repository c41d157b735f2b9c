"""Output files hold a whole diary: they are the owner's alone, and appear whole or not at all."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.utils.translation import gettext as _

from diary.limits import Refused


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """An earlier zip at `path` is replaced only once the new one is on disk. Any other file is left alone."""
    path = path.resolve()
    try:
        if path.exists() and not (path.is_file() and (not path.stat().st_size or zipfile.is_zipfile(path))):
            raise Refused(_("%(path)s exists and is not a zip file. Choose another name.") % {"path": path})
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(prefix=".diaryai-", suffix=".part", dir=path.parent)  # mode 0600
        try:
            with os.fdopen(handle, "wb") as file:
                yield file
                file.flush()
                os.fsync(handle)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise Refused(_("Cannot write %(path)s: %(reason)s") % {"path": path, "reason": error.strerror}) from error
