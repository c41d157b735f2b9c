"""What an import did, or would do."""

from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from diary.archive.records import Note, Record

_SAMPLE = 8


@dataclass
class Report:
    formats: list[str] = field(default_factory=list)
    encodings: list[str] = field(default_factory=list)  # other than Unicode, so guessed
    new: int = 0
    already: int = 0
    extended: int = 0
    illustrated: int = 0
    photos: int = 0
    chats: int = 0
    public: int = 0  # of the new entries, at their source
    submitted: int = 0
    first_day: str = ""
    last_day: str = ""
    sample: list[tuple[str, str]] = field(default_factory=list)
    # Names, by the reason: entries that could not be read, and all else that was left out.
    failed: dict[str, list[str]] = field(default_factory=dict)
    left_out: dict[str, list[str]] = field(default_factory=dict)
    complete: bool = True  # every file was read to its end

    @property
    def recognised(self) -> bool:
        return bool(self.formats or self.chats)

    @property
    def has_news(self) -> bool:
        return bool(self.new or self.extended or self.illustrated or self.chats)

    def nothing_found(self) -> str:
        return _(
            "No entry was found. DiaryAI reads Day One, jrnl, Journey, Markdown files, Movable Type, WordPress, "
            "and its own export."
        )

    def facts(self, preview: bool) -> list[tuple[str, str]]:
        """The labelled lines of the summary."""
        counts = [
            (_("Already here"), self.already),
            (_("Longer than when last imported"), self.extended),
            (_("With photos that were missing before"), self.illustrated),
            (_("Could not be read"), sum(map(len, self.failed.values()))),
            (_("Photos"), self.photos),
            (_("Chats"), self.chats),
            (_("Sent to review"), self.submitted),
        ]
        facts = [
            (_("Format"), ", ".join(self.formats)),
            (_("Read in the encoding"), ", ".join(self.encodings)),
            (_("New entries") if preview else _("Imported"), f"{self.new:,}"),
            (_("Days"), " – ".join(dict.fromkeys((self.first_day, self.last_day)))),
            *((label, f"{count:,}") for label, count in counts if count),
        ]
        return [(label, value) for label, value in facts if value]

    def note(self, *notes: Note) -> None:
        for note in notes:
            (self.failed if note.failed else self.left_out).setdefault(note.reason, []).append(note.name)

    def count(self, record: Record) -> None:
        day = record.day.isoformat()
        self.new += 1
        self.public += record.public
        self.first_day, self.last_day = min(self.first_day or day, day), max(self.last_day, day)
        if len(self.sample) < _SAMPLE:
            self.sample.append((day, record.title))
        self.note(*record.left_out)
