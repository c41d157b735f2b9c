from django.urls import path, re_path

from diary.views.blog import entry, feed, lists, sitemap

urlpatterns = [
    path("@<str:name>/", lists.home, name="blog"),
    path("@<str:name>/archive/", lists.archive, name="blog_archive"),
    re_path(r"^@(?P<name>[^/]+)/(?P<year>[0-9]{4})/(?P<month>[0-9]{2})/\Z", lists.month, name="blog_month"),
    path("@<str:name>/feed.xml", feed.feed, name="blog_feed"),
    path("s/<slug:token>/", entry.shared_entry, name="shared_entry"),
    path("sitemap.xml", sitemap.sitemap, name="sitemap"),
    path("sitemap-blogs.xml", sitemap.blogs_part, name="sitemap_blogs"),
    re_path(r"^sitemap-(?P<number>[0-9]{1,12})\.xml\Z", sitemap.entries_part, name="sitemap_entries"),
    path("robots.txt", sitemap.robots, name="robots"),
]
