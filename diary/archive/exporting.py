"""A writer's whole diary as a zip, made piece by piece: a vault of Markdown files, photos, and `diaryai.json`."""

import io
import json
import re
import tempfile
import unicodedata
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import timezone

from diary.archive import chats, dates, schema
from diary.archive.paging import pages
from diary.archive.saving import PHOTO_ADDRESS
from diary.models import Diary, Photo, Revision, Writer

_REVISION_FIELDS = list(schema.Revision.model_fields)
_NOT_IN_NAMES = re.compile(r'[\\/:*?"<>|#^\[\]\x00-\x1f\x7f]')  # on any system, or in an Obsidian link
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


@dataclass
class Totals:
    entries: int = 0
    chats: int = 0
    photos: int = 0
    missing_photos: list[str] = field(default_factory=list)


class _Pipe(io.RawIOBase):
    """Where the zip is written. As it cannot seek, ZipFile never goes back, and each piece can be sent at once."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self.pieces.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        pieces, self.pieces = self.pieces, []
        return b"".join(pieces)


def export(writer: Writer, totals: Totals) -> Iterator[bytes]:
    pipe = _Pipe()
    # A zip takes one file at a time, so the JSON waits on disk, where the diary itself is kept.
    with tempfile.TemporaryFile(dir=settings.DIARY_DATA_DIR) as spool:
        with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED) as archive:
            for _step in _fill(archive, spool, writer, totals):
                if piece := pipe.drain():
                    yield piece
        yield pipe.drain()


def _fill(archive: zipfile.ZipFile, spool: IO[bytes], writer: Writer, totals: Totals) -> Iterator[None]:
    now = timezone.localtime(timezone=writer.zone)

    def member(name: str, compression: int = zipfile.ZIP_DEFLATED) -> zipfile.ZipInfo:
        info = zipfile.ZipInfo(name, when)
        info.compress_type, info.external_attr = compression, 0o100600 << 16
        return info

    when = now.timetuple()[:6]
    shown: set[str] = set()
    names: Counter[str] = Counter()
    head = {"format": schema.FORMAT, "version": schema.VERSION, "exported_at": now.isoformat(timespec="seconds")}
    spool.write(json.dumps(head)[:-1].encode() + b', "entries": [')
    for diaries in pages(Diary.objects.owned_by(writer) | Diary.objects.trash_of(writer)):
        for entry in _entries(diaries):
            note = _markdown(entry).encode()
            entry.file, entry.file_crc32 = _file_name(entry, names), zlib.crc32(note)
            archive.writestr(member(entry.file), note)
            spool.write(b",\n"[not totals.entries :] + entry.model_dump_json().encode())
            shown.update(*(revision.photo_ids for revision in entry.revisions))
            totals.entries += 1
        yield
    spool.write(b'\n], "chats": [')
    for chat in chats.exported(writer):
        spool.write(b",\n"[not totals.chats :] + chat.model_dump_json(exclude_unset=True).encode())
        shown.update(*(turn.photo_ids for turn in chat.turns))
        totals.chats += 1

    for photo in [photo for photo in Photo.objects.filter(owner=writer).order_by("pk") if photo.pk in shown]:
        try:
            with default_storage.open(photo.storage_name) as file:
                archive.writestr(member(f"photos/{photo.pk}.jpg", zipfile.ZIP_STORED), file.read())
            totals.photos += 1
        except FileNotFoundError:
            totals.missing_photos.append(photo.pk)
        yield
    spool.write(b'\n], "missing_photos": ' + json.dumps(totals.missing_photos).encode() + b"}\n")

    info = member(schema.FILE)
    info.file_size = spool.tell()  # tells ZipFile whether it needs 64-bit sizes
    spool.seek(0)
    with archive.open(info, "w") as target:
        while block := spool.read(1 << 20):
            target.write(block)
            yield


def _entries(diaries: list[Diary]) -> Iterator[schema.Entry]:
    history = defaultdict(list)
    rows = Revision.objects.filter(diary__in=diaries).order_by("diary", "number").values("diary", *_REVISION_FIELDS)
    for row in rows:
        history[row["diary"]].append(row)
    for diary in diaries:
        if history[diary.pk]:  # unless it was erased a moment ago
            fields = {name: value for name, value in vars(diary).items() if name in schema.Entry.model_fields}
            yield schema.Entry.model_validate({**fields, "id": diary.uid, "revisions": history[diary.pk]})


def _file_name(entry: schema.Entry, names: Counter[str]) -> str:
    latest = entry.revisions[-1]
    title = " ".join(_NOT_IN_NAMES.sub(" ", unicodedata.normalize("NFC", latest.title[:50])).split())
    name = f"{'.trash' if entry.trashed_at else f'{latest.date.year:04}'}/{latest.date} {title}".rstrip(" .")
    names[name.casefold()] += 1
    # An id, not a count, since another entry's title may end in that very count.
    return f"{name}.md" if names[name.casefold()] == 1 else f"{name} {entry.id}.md"


def _markdown(entry: schema.Entry) -> str:
    latest = entry.revisions[-1]
    written = entry.written_at.astimezone(dates.zone_named(entry.zone) or timezone.get_default_timezone())
    optional = {"tags": latest.tags, "mood": latest.mood, "hidden_from_model": entry.hidden_from_model}
    fields = {
        "title": latest.title,
        **{name: value for name, value in optional.items() if value},
        "diaryai_id": entry.id,
    }
    # JSON's strings and lists are YAML's too.
    head = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())
    head = _NOT_IN_YAML.sub(lambda character: f"\\u{ord(character[0]):04x}", head)

    placed = set(PHOTO_ADDRESS.findall(latest.body))
    body = re.sub(r"(\]\(\s*<?|\]:[ \t]*)(?=/photos/[a-z0-9]+\.jpg)", r"\1..", latest.body)
    gallery = "".join(f"\n\n![](../photos/{photo}.jpg)" for photo in latest.photo_ids if photo not in placed)
    return f"---\n{head}date: {latest.date}\nwritten: {written.isoformat(timespec='seconds')}\n---\n{body}{gallery}\n"
