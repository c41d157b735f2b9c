import datetime

import django.contrib.auth.models
import django.contrib.auth.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import diary.models.ids


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Writer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email address")),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                ("date_joined", models.DateTimeField(default=django.utils.timezone.now, verbose_name="date joined")),
                ("display_name", models.CharField(blank=True, max_length=100, verbose_name="name")),
                ("blog_title", models.CharField(blank=True, max_length=200, verbose_name="blog title")),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("ja", "日本語")],
                        default="en",
                        max_length=8,
                        verbose_name="language",
                    ),
                ),
                ("time_zone", models.CharField(default="UTC", max_length=64, verbose_name="time zone")),
                ("day_ends_at", models.TimeField(default=datetime.time(4, 0), verbose_name="end of day")),
                (
                    "rewrite",
                    models.CharField(
                        choices=[("words", "My words"), ("tidied", "Tidied"), ("polished", "Polished")],
                        default="tidied",
                        max_length=16,
                        verbose_name="rewriting",
                    ),
                ),
                ("style_note", models.TextField(blank=True, max_length=1000, verbose_name="style note")),
                ("weather_enabled", models.BooleanField(default=False, verbose_name="look up the weather")),
                ("recall_host", models.CharField(blank=True, max_length=255)),
                ("recall_allowed", models.BooleanField(default=False, verbose_name="let the model read past entries")),
                ("blog_changed_at", models.DateTimeField(auto_now=True)),
                ("has_published", models.BooleanField(default=False, editable=False)),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "verbose_name": "writer",
                "verbose_name_plural": "writers",
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(blank=True, max_length=100, verbose_name="name")),
                (
                    "scope",
                    models.CharField(
                        choices=[
                            ("write", "Read and write"),
                            ("publish", "Read, write, publish and delete"),
                            ("mcp", "Another assistant (MCP)"),
                        ],
                        default="write",
                        max_length=16,
                        verbose_name="what it may do",
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("last_used_on", models.DateField(null=True)),
                (
                    "writer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=64)),
                ("name", models.TextField(blank=True, verbose_name="file")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="started at")),
                ("repeating", models.BooleanField(default=False)),
                ("edition", models.PositiveIntegerField(default=0)),
                ("concurrency", models.PositiveIntegerField(default=1)),
                ("submit", models.BooleanField(default=False)),
                ("queued", models.BooleanField(default=False)),
                ("allowed", models.FloatField(default=1)),
                ("paused_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("misses", models.PositiveIntegerField(default=0)),
                ("halted", models.TextField(blank=True)),
                (
                    "writer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="batches",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="writer",
                    ),
                ),
            ],
            options={
                "verbose_name": "batch",
                "verbose_name_plural": "batches",
            },
        ),
        migrations.CreateModel(
            name="Chat",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "uid",
                    models.CharField(default=diary.models.ids.random_id, editable=False, max_length=32, unique=True),
                ),
                ("day", models.DateField()),
                ("title", models.CharField(blank=True, max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "writer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chats",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Diary",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "uid",
                    models.CharField(default=diary.models.ids.random_id, editable=False, max_length=32, unique=True),
                ),
                ("written_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="written at")),
                ("zone", models.CharField(max_length=64)),
                (
                    "visibility",
                    models.CharField(
                        choices=[("private", "Private"), ("link", "Anyone with the link"), ("public", "Public")],
                        default="private",
                        max_length=16,
                        verbose_name="visibility",
                    ),
                ),
                ("share_token", models.CharField(max_length=64, null=True, unique=True)),
                (
                    "review",
                    models.CharField(
                        choices=[("pending", "Pending"), ("approved", "Approved"), ("rejected", "Rejected")],
                        default="pending",
                        max_length=16,
                        verbose_name="review",
                    ),
                ),
                ("review_note", models.TextField(blank=True, verbose_name="note for the author")),
                ("queued_at", models.DateTimeField(null=True)),
                ("trashed_at", models.DateTimeField(null=True)),
                ("hidden_from_model", models.BooleanField(default=False)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("chat", "Chat"),
                            ("batch", "Batch"),
                            ("mcp", "Another assistant"),
                            ("verbatim", "Chat, word for word"),
                            ("typed", "Typed"),
                            ("import", "Imported"),
                        ],
                        default="typed",
                        max_length=16,
                        verbose_name="source",
                    ),
                ),
                ("import_key", models.CharField(max_length=128, null=True)),
                ("date", models.DateField(verbose_name="date")),
                ("public_date", models.DateField(null=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="diaries",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="author",
                    ),
                ),
            ],
            options={
                "verbose_name": "entry",
                "verbose_name_plural": "entries",
                "permissions": [("review_diary", "Can review entries")],
            },
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision_number", models.PositiveIntegerField(verbose_name="revision")),
                (
                    "visibility",
                    models.CharField(
                        choices=[("private", "Private"), ("link", "Anyone with the link"), ("public", "Public")],
                        max_length=16,
                        verbose_name="visibility",
                    ),
                ),
                (
                    "verdict",
                    models.CharField(
                        choices=[("approved", "Approved"), ("rejected", "Rejected"), ("taken_down", "Taken down")],
                        max_length=16,
                        verbose_name="decision",
                    ),
                ),
                ("note", models.TextField(blank=True, verbose_name="note for the author")),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="decided at")),
                (
                    "reviewer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="reviewer",
                    ),
                ),
                (
                    "diary",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="diary.diary",
                        verbose_name="entry",
                    ),
                ),
            ],
            options={
                "verbose_name": "decision",
                "verbose_name_plural": "decisions",
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("note", models.CharField(blank=True, max_length=100, verbose_name="who it is for")),
                ("reviewer", models.BooleanField(default=False, verbose_name="may review entries")),
                ("expires_at", models.DateTimeField()),
                (
                    "made_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("person", "You"),
                            ("model", "The model"),
                            ("script", "A script"),
                            ("import", "Import"),
                        ],
                        default="person",
                        max_length=16,
                    ),
                ),
                ("model", models.CharField(blank=True, max_length=200, verbose_name="model")),
                ("was_submitted", models.BooleanField(default=False)),
                ("date", models.DateField(verbose_name="date")),
                (
                    "mood",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("great", "Great"),
                            ("good", "Good"),
                            ("okay", "Okay"),
                            ("low", "Low"),
                            ("awful", "Awful"),
                        ],
                        max_length=16,
                        verbose_name="mood",
                    ),
                ),
                ("words", models.PositiveIntegerField(default=0)),
                ("has_marks", models.BooleanField(default=False)),
                ("marks", models.JSONField(default=list)),
                ("tags", models.JSONField(default=list, verbose_name="tags")),
                ("photo_ids", models.JSONField(default=list)),
                ("title", models.TextField(blank=True, verbose_name="title")),
                ("excerpt", models.TextField()),
                ("body", models.TextField(verbose_name="body")),
                ("html", models.TextField()),
                (
                    "diary",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="diary.diary",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Photo",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=diary.models.ids.random_id, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="photos", to=settings.AUTH_USER_MODEL
                    ),
                ),
                ("revisions", models.ManyToManyField(related_name="photos", to="diary.revision")),
            ],
        ),
        migrations.AddField(
            model_name="diary",
            name="approved",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name="+", to="diary.revision"
            ),
        ),
        migrations.AddField(
            model_name="diary",
            name="current",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name="+", to="diary.revision"
            ),
        ),
        migrations.AddField(
            model_name="diary",
            name="submitted",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name="+", to="diary.revision"
            ),
        ),
        migrations.CreateModel(
            name="Tag",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("public", models.BooleanField()),
                ("name", models.TextField()),
                ("date", models.DateField()),
                (
                    "author",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "diary",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tag_rows", to="diary.diary"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(default=diary.models.ids.random_id, max_length=200)),
                (
                    "mode",
                    models.CharField(
                        choices=[("auto", "Auto"), ("write", "Write"), ("none", "None")], default="auto", max_length=8
                    ),
                ),
                ("day", models.DateField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("waiting", "Waiting for the writer"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("stopped", "Stopped"),
                        ],
                        default="running",
                        max_length=8,
                        verbose_name="state",
                    ),
                ),
                ("attempt", models.PositiveIntegerField(default=1)),
                ("owner", models.BigIntegerField(null=True)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="started at")),
                ("followed", models.BooleanField(default=False)),
                ("failure", models.CharField(blank=True, max_length=32, verbose_name="failure")),
                ("error", models.TextField(blank=True)),
                ("model", models.CharField(blank=True, max_length=200, verbose_name="model")),
                ("input_tokens", models.PositiveBigIntegerField(default=0, verbose_name="input tokens")),
                ("output_tokens", models.PositiveBigIntegerField(default=0, verbose_name="output tokens")),
                ("withheld", models.BooleanField(default=False)),
                ("photo_ids", models.JSONField(default=list)),
                ("preset", models.JSONField(default=dict)),
                ("text", models.TextField()),
                ("transcript", models.JSONField(default=list)),
                ("live", models.JSONField(default=dict)),
                (
                    "chat",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="diary.chat",
                    ),
                ),
                ("entries", models.ManyToManyField(related_name="mentioned_in", to="diary.diary")),
                (
                    "writer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "turn",
                "verbose_name_plural": "turns",
            },
        ),
        migrations.AddField(
            model_name="revision",
            name="turn",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="revisions", to="diary.turn"
            ),
        ),
        migrations.CreateModel(
            name="Prompt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fingerprint", models.CharField(max_length=64)),
                ("line", models.PositiveIntegerField(verbose_name="line")),
                ("edition", models.PositiveIntegerField()),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=8,
                        verbose_name="state",
                    ),
                ),
                ("owner", models.BigIntegerField(null=True)),
                ("rate_limited", models.PositiveSmallIntegerField(default=0)),
                ("tokens", models.PositiveBigIntegerField(default=0, verbose_name="tokens")),
                ("error", models.TextField(blank=True, verbose_name="error")),
                ("submitted", models.BooleanField(default=False)),
                (
                    "batch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="prompts",
                        to="diary.batch",
                        verbose_name="batch",
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="diary.diary",
                        to_field="uid",
                    ),
                ),
                (
                    "turn",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="prompt", to="diary.turn"
                    ),
                ),
            ],
            options={
                "verbose_name": "prompt",
                "verbose_name_plural": "prompts",
            },
        ),
        migrations.AddField(
            model_name="diary",
            name="turn",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="diaries", to="diary.turn"
            ),
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "uid",
                    models.CharField(default=diary.models.ids.random_id, editable=False, max_length=32, unique=True),
                ),
                ("name", models.CharField(max_length=255)),
                ("size", models.BigIntegerField()),
                ("modified_at", models.DateTimeField(null=True)),
                ("touched_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "step",
                    models.CharField(
                        choices=[
                            ("receiving", "Receiving"),
                            ("previewing", "Previewing"),
                            ("ready", "Ready"),
                            ("importing", "Importing"),
                            ("done", "Done"),
                        ],
                        default="receiving",
                        max_length=16,
                    ),
                ),
                ("owner", models.BigIntegerField(null=True)),
                ("options", models.JSONField(default=dict)),
                ("read", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(default=0)),
                ("report", models.JSONField(default=dict)),
                ("error", models.TextField(blank=True)),
                (
                    "writer",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="upload", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="chat",
            index=models.Index(fields=["writer", "-id"], name="chat_list"),
        ),
        migrations.AddIndex(
            model_name="tag",
            index=models.Index(fields=["author", "public", "name", "-date"], name="tag_lookup"),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(fields=["chat", "-id"], name="turn_history"),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(fields=["writer", "started_at"], name="turn_rate"),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(condition=models.Q(("owner__isnull", False)), fields=["owner"], name="turn_running"),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.UniqueConstraint(fields=("chat", "key"), name="turn_sent_once"),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "running")), fields=("chat",), name="turn_one_at_a_time"
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("diary", "number"), name="revision_numbered_once"),
        ),
        migrations.AddIndex(
            model_name="prompt",
            index=models.Index(fields=["batch", "stage", "line"], name="prompt_queue"),
        ),
        migrations.AddConstraint(
            model_name="prompt",
            constraint=models.UniqueConstraint(fields=("batch", "fingerprint"), name="prompt_listed_once"),
        ),
        migrations.AddIndex(
            model_name="diary",
            index=models.Index(
                condition=models.Q(("trashed_at", None)),
                fields=["author", "-date", "-written_at", "-id"],
                name="diary_timeline",
            ),
        ),
        migrations.AddIndex(
            model_name="diary",
            index=models.Index(
                condition=models.Q(("public_date__isnull", False)),
                fields=["author", "-public_date", "-written_at", "-id"],
                name="diary_blog",
            ),
        ),
        migrations.AddIndex(
            model_name="diary",
            index=models.Index(condition=models.Q(("public_date__isnull", False)), fields=["id"], name="diary_sitemap"),
        ),
        migrations.AddIndex(
            model_name="diary",
            index=models.Index(condition=models.Q(("submitted__isnull", False)), fields=["id"], name="diary_submitted"),
        ),
        migrations.AddIndex(
            model_name="diary",
            index=models.Index(condition=models.Q(("trashed_at", None)), fields=["author", "id"], name="diary_latest"),
        ),
        migrations.AddIndex(
            model_name="diary",
            index=models.Index(
                condition=models.Q(("queued_at__isnull", False)), fields=["queued_at"], name="diary_queue"
            ),
        ),
        migrations.AddIndex(
            model_name="diary",
            index=models.Index(
                condition=models.Q(("trashed_at__isnull", False)), fields=["author", "trashed_at"], name="diary_trash"
            ),
        ),
        migrations.AddConstraint(
            model_name="diary",
            constraint=models.UniqueConstraint(fields=("author", "import_key"), name="diary_imported_once"),
        ),
    ]
