from django.urls import path

from diary.views.diaries import marks, photo

urlpatterns = [
    path("d/<slug:uid>/checked/", marks.checked, name="entry_checked"),
    path("photos/<slug:id>.jpg", photo.photo, name="photo"),
]
