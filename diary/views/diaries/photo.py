from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_safe

from diary.entries.content import storable
from diary.models import Photo


@require_safe
def photo(request: HttpRequest, id: str) -> HttpResponse:
    """A browser may keep it, but asks again each time, so an entry that goes private takes its photos along."""
    found = get_object_or_404(Photo.objects.readable_by(request.user, storable(request.GET.get("share", ""))), pk=id)
    etag = f'"{found.id}"'
    response = get_conditional_response(request, etag=etag)
    if response is None:
        try:
            with default_storage.open(found.storage_name) as file:
                response = HttpResponse(file.read(), content_type="image/jpeg")
        except FileNotFoundError:
            raise Http404 from None
    response["ETag"] = etag
    response["Cache-Control"] = "private, no-cache"
    return response
