import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("diary", "0002_search"),
    ]

    operations = [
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
                "indexes": [models.Index(fields=["batch", "stage", "line"], name="prompt_queue")],
                "constraints": [models.UniqueConstraint(fields=("batch", "fingerprint"), name="prompt_listed_once")],
            },
        ),
    ]
