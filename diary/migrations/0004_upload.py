import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import diary.models.ids


class Migration(migrations.Migration):
    dependencies = [
        ("diary", "0003_batches"),
    ]

    operations = [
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
    ]
