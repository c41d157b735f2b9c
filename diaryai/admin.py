"""The admin site. It is outside `diary.admin`, whose modules need it in order to load."""

from typing import Any

from django.contrib import admin
from django.contrib.admin import apps
from django.http import HttpRequest
from django.urls import URLPattern, URLResolver
from django.utils.translation import gettext_lazy as _


class Site(admin.AdminSite):
    site_header = site_title = "DiaryAI"
    index_title = _("Admin")
    enable_nav_sidebar = False

    def has_permission(self, request: HttpRequest) -> bool:
        """A reviewer need not be staff as well."""
        return super().has_permission(request) or getattr(request.user, "may_review", False)

    def get_urls(self) -> list[URLResolver | URLPattern]:
        """Django's "view on site" gives the address of any row of any table, whoever may read it."""
        return [url for url in super().get_urls() if getattr(url, "name", "") != "view_on_site"]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """The entries come first, and a model's admin may give its list a `title`."""
        found = sorted(super().get_app_list(request, app_label), key=lambda app: app["app_label"] != "diary")
        for app in found:
            app["models"].sort(key=lambda row: row["object_name"] != "Diary")
            for row in app["models"]:
                row["name"] = getattr(self.get_model_admin(row["model"]), "title", row["name"])
        return found


class AdminConfig(apps.AdminConfig):
    default_site = "diaryai.admin.Site"
