"""An entry, and the one rule for who reads it."""

from typing import Self

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from diary.models.ids import absolute_url, random_id
from diary.models.writer import Writer

Reader = Writer | AnonymousUser


class Visibility(models.TextChoices):
    PRIVATE = "private", _("Private")
    LINK = "link", _("Anyone with the link")
    PUBLIC = "public", _("Public")


class Review(models.TextChoices):
    PENDING = "pending", _("Pending")
    APPROVED = "approved", _("Approved")
    REJECTED = "rejected", _("Rejected")


class Source(models.TextChoices):
    CHAT = "chat", _("Chat")
    BATCH = "batch", _("Batch")
    MCP = "mcp", _("Another assistant")
    VERBATIM = "verbatim", _("Chat, word for word")
    TYPED = "typed", _("Typed")
    IMPORT = "import", _("Imported")


GENERATED = (Source.CHAT, Source.BATCH, Source.MCP)
NEWEST_FIRST = ("-date", "-written_at", "-id")
BLOG_ORDER = ("-public_date", "-written_at", "-id")


class DiaryQuerySet(models.QuerySet["Diary"]):
    """Every way in starts from one of these. Each names the revision that its reader is shown."""

    def owned_by(self, writer: Writer) -> Self:
        """The author reads `current`."""
        return self.filter(author=writer, trashed_at=None)

    def trash_of(self, writer: Writer) -> Self:
        return self.filter(author=writer, trashed_at__isnull=False)

    def open_to_model(self, writer: Writer) -> Self:
        """The author's model reads `current`."""
        return self.owned_by(writer).filter(hidden_from_model=False)

    def published(self) -> Self:
        """Anyone reads `approved`, on the blog."""
        return self.filter(public_date__isnull=False, author__is_active=True)

    def shared_with(self, token: str) -> Self:
        """Whoever has the link reads `approved`."""
        return self.filter(
            share_token=token, visibility=Visibility.LINK, approved__isnull=False, author__is_active=True
        )

    def reviewable_by(self, reader: Reader) -> Self:
        """A reviewer reads `Diary.revision_for(reviewer)`."""
        if not (isinstance(reader, Writer) and reader.may_review):
            return self.none()
        return self.filter(Q(author=reader) | Q(submitted__isnull=False), trashed_at=None)


class Diary(models.Model):
    """An entry's identity and state. Its words are in its revisions, and only `diary.entries` writes to either."""

    uid = models.CharField(max_length=32, unique=True, default=random_id, editable=False)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "diaries", verbose_name=_("author"))
    written_at = models.DateTimeField(_("written at"), default=timezone.now)
    zone = models.CharField(max_length=64)

    # Null only inside the transaction that creates the entry.
    current = models.ForeignKey("Revision", models.DO_NOTHING, "+", null=True)
    # The latest revision that the author offered to readers, and the one that they are shown. Null while private.
    submitted = models.ForeignKey("Revision", models.DO_NOTHING, "+", null=True)
    approved = models.ForeignKey("Revision", models.DO_NOTHING, "+", null=True)

    visibility = models.CharField(_("visibility"), max_length=16, choices=Visibility, default=Visibility.PRIVATE)
    share_token = models.CharField(max_length=64, unique=True, null=True)  # noqa: DJ001 (null is never a duplicate)
    review = models.CharField(_("review"), max_length=16, choices=Review, default=Review.PENDING)
    review_note = models.TextField(_("note for the author"), blank=True)
    queued_at = models.DateTimeField(null=True)  # Set while `submitted` waits for a reviewer.
    trashed_at = models.DateTimeField(null=True)
    hidden_from_model = models.BooleanField(default=False)

    source = models.CharField(_("source"), max_length=16, choices=Source, default=Source.TYPED)
    turn = models.ForeignKey("Turn", models.SET_NULL, "diaries", null=True)
    import_key = models.CharField(max_length=128, null=True)  # noqa: DJ001 (the same)

    # Copied from the revisions, so that lists come straight off an index.
    date = models.DateField(_("date"))
    public_date = models.DateField(null=True)  # The approved revision's, while the entry is on the blog.

    objects = DiaryQuerySet.as_manager()

    class Meta:
        verbose_name = _("entry")
        verbose_name_plural = _("entries")
        permissions = [("review_diary", "Can review entries")]
        constraints = [models.UniqueConstraint(fields=["author", "import_key"], name="diary_imported_once")]
        indexes = [
            models.Index(fields=["author", *NEWEST_FIRST], name="diary_timeline", condition=Q(trashed_at=None)),
            models.Index(fields=["author", *BLOG_ORDER], name="diary_blog", condition=Q(public_date__isnull=False)),
            models.Index(fields=["id"], name="diary_sitemap", condition=Q(public_date__isnull=False)),
            models.Index(fields=["id"], name="diary_submitted", condition=Q(submitted__isnull=False)),
            models.Index(fields=["author", "id"], name="diary_latest", condition=Q(trashed_at=None)),
            models.Index(fields=["queued_at"], name="diary_queue", condition=Q(queued_at__isnull=False)),
            models.Index(fields=["author", "trashed_at"], name="diary_trash", condition=Q(trashed_at__isnull=False)),
        ]

    def __str__(self) -> str:
        return self.uid  # Not the title: Django copies this into admin logs and confirmations that others see.

    def get_absolute_url(self) -> str:
        return f"/d/{self.uid}/"

    @property
    def url(self) -> str:
        return absolute_url(self.get_absolute_url())

    @property
    def share_url(self) -> str | None:
        """The address to give to others."""
        if self.visibility == Visibility.LINK:
            return absolute_url(f"/s/{self.share_token}/")
        return self.url if self.visibility == Visibility.PUBLIC else None

    @property
    def generated(self) -> bool:
        return self.source in GENERATED

    @property
    def latest(self) -> "Revision":
        """`current`, for code that knows that the entry is saved."""
        assert self.current is not None
        return self.current

    @property
    def has_unshared_changes(self) -> bool:
        """The entry is shared, and the model or a script has changed it since."""
        return self.submitted_id is not None and self.submitted_id != self.current_id

    def revision_for(self, reviewer: Writer) -> "Revision":
        """What `reviewable_by` lets this reviewer read."""
        revision = self.current if self.author_id == reviewer.pk else self.submitted
        assert revision is not None
        return revision


class Mood(models.TextChoices):
    GREAT = "great", _("Great")
    GOOD = "good", _("Good")
    OKAY = "okay", _("Okay")
    LOW = "low", _("Low")
    AWFUL = "awful", _("Awful")


class Origin(models.TextChoices):
    PERSON = "person", _("You")
    MODEL = "model", _("The model")
    SCRIPT = "script", _("A script")
    IMPORT = "import", _("Import")


class RevisionQuerySet(models.QuerySet["Revision"]):
    def readable_by(self, reader: Reader, token: str = "") -> Self:
        """The revisions behind all the lists of `DiaryQuerySet`, for things that belong to a revision."""

        def approved_in(diaries: DiaryQuerySet) -> Q:
            return Q(models.Exists(diaries.filter(approved=models.OuterRef("pk"))))

        rule = approved_in(Diary.objects.published())
        if token:
            rule |= approved_in(Diary.objects.shared_with(token))
        if isinstance(reader, Writer):
            under_review = Diary.objects.reviewable_by(reader).filter(
                Q(submitted=models.OuterRef("pk")) | Q(approved=models.OuterRef("pk"))
            )
            rule |= Q(diary__author=reader) | Q(models.Exists(under_review))
        return self.filter(rule)


class Revision(models.Model):
    """One version of an entry. Its content never changes."""

    diary = models.ForeignKey(Diary, models.CASCADE, related_name="revisions", db_index=False)
    number = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    origin = models.CharField(max_length=16, choices=Origin, default=Origin.PERSON)
    model = models.CharField(_("model"), max_length=200, blank=True)
    turn = models.ForeignKey("Turn", models.SET_NULL, "revisions", null=True)
    was_submitted = models.BooleanField(default=False)  # Under the entry's present visibility.

    # Short columns come first: SQLite reads a row from its start.
    date = models.DateField(_("date"))
    mood = models.CharField(_("mood"), max_length=16, choices=Mood, blank=True)
    words = models.PositiveIntegerField(default=0)
    has_marks = models.BooleanField(default=False)
    marks = models.JSONField(default=list)  # The [start, end] spans of the body that the writer never said.
    tags = models.JSONField(_("tags"), default=list)
    photo_ids = models.JSONField(default=list)  # In order. `Photo.revisions` holds the same, for the reading rule.
    title = models.TextField(_("title"), blank=True)
    excerpt = models.TextField()
    body = models.TextField(_("body"))
    html = models.TextField()

    objects = RevisionQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["diary", "number"], name="revision_numbered_once")]

    def __str__(self) -> str:
        return f"#{self.number}"

    @property
    def spans(self) -> list[tuple[int, int]]:
        return [(start, end) for start, end in self.marks]

    @property
    def gallery(self) -> list[str]:
        """The photos that the body does not place itself."""
        return [photo for photo in self.photo_ids if f'src="/photos/{photo}.jpg"' not in self.html]


class Tag(models.Model):
    """An index of tags: the current revision's for the author, and the approved one's (`public`) for the blog."""

    diary = models.ForeignKey(Diary, models.CASCADE, related_name="tag_rows")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    public = models.BooleanField()
    name = models.TextField()
    date = models.DateField()

    class Meta:
        indexes = [models.Index(fields=["author", "public", "name", "-date"], name="tag_lookup")]

    def __str__(self) -> str:
        return self.name


class Verdict(models.TextChoices):
    APPROVED = "approved", _("Approved")
    REJECTED = "rejected", _("Rejected")
    TAKEN_DOWN = "taken_down", _("Taken down")


class Decision(models.Model):
    """Who decided what. It holds none of the entry's words, which may since have gone private."""

    diary = models.ForeignKey(Diary, models.CASCADE, "decisions", verbose_name=_("entry"))
    revision_number = models.PositiveIntegerField(_("revision"))
    visibility = models.CharField(_("visibility"), max_length=16, choices=Visibility)
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, "+", null=True, verbose_name=_("reviewer"))
    verdict = models.CharField(_("decision"), max_length=16, choices=Verdict)
    note = models.TextField(_("note for the author"), blank=True)
    made_at = models.DateTimeField(_("decided at"), default=timezone.now)

    class Meta:
        verbose_name = _("decision")
        verbose_name_plural = _("decisions")

    def __str__(self) -> str:
        return self.get_verdict_display()
