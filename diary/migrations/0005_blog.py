from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("diary", "0004_upload")]
    operations = [
        migrations.AddField("writer", "has_published", models.BooleanField(default=False, editable=False)),
        migrations.AlterField("writer", "blog_changed_at", models.DateTimeField(auto_now=True)),
        migrations.AddIndex(
            "diary", models.Index(fields=["id"], name="diary_sitemap", condition=models.Q(public_date__isnull=False))
        ),
        migrations.AddIndex(
            "diary", models.Index(fields=["id"], name="diary_submitted", condition=models.Q(submitted__isnull=False))
        ),
        migrations.AddIndex(
            "diary", models.Index(fields=["author", "id"], name="diary_latest", condition=models.Q(trashed_at=None))
        ),
    ]
