"""What one would write first: a plain async Django view that relays the SDK's stream, and a plain DetailView.

python -m tests.benchmarks.baseline PORT DATABASE. It has startproject's middleware and uvicorn's plain install.
"""

import json
import os
import sys

import django
import markdown
import uvicorn
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.db import connection, models
from django.http import HttpResponse, JsonResponse, StreamingHttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.generic import DetailView
from openai import AsyncOpenAI

PAGE = "<!doctype html><title>{{ object.title }}</title><h1>{{ object.title }}</h1>{{ object.html|safe }}"
settings.configure(
    SECRET_KEY="benchmark",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=[f"django.contrib.{name}" for name in ("admin", "auth", "contenttypes", "sessions", "messages")],
    MIDDLEWARE=[
        "django.middleware.security.SecurityMiddleware",
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "django.middleware.clickjacking.XFrameOptionsMiddleware",
    ],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": sys.argv[2], "OPTIONS": {"timeout": 30}}},
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "OPTIONS": {
                "loaders": [
                    ("django.template.loaders.cached.Loader", [("django.template.loaders.locmem.Loader", {"p": PAGE})])
                ]
            },
        }
    ],
)
django.setup()
client = AsyncOpenAI(base_url=os.environ["OPENAI_BASE_URL"], api_key="none")
PARAMETERS = {"type": "object", "properties": {"title": {"type": "string"}, "body": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "create_diary", "parameters": PARAMETERS}}]


class Diary(models.Model):
    title = models.CharField(max_length=200)
    body = models.TextField()

    class Meta:
        app_label = "baseline"

    def __str__(self):
        return self.title

    def html(self):
        return markdown.markdown(self.body, extensions=["extra", "nl2br"])


async def turn(messages):
    while True:
        call_id, arguments = "", ""
        async for chunk in await client.chat.completions.create(model="m", messages=messages, tools=TOOLS, stream=True):
            delta = chunk.choices[0].delta
            if delta.content:
                yield f"event: text\ndata: {json.dumps({'delta': delta.content})}\n\n"
            for call in delta.tool_calls or ():
                call_id, arguments = call.id or call_id, arguments + call.function.arguments
        if not call_id:
            break
        diary = await Diary.objects.acreate(**json.loads(arguments))
        result = json.dumps({"success": True, "diary_url": f"/d/{diary.pk}/"})
        yield f"event: saved\ndata: {result}\n\n"
        call = {"id": call_id, "type": "function", "function": {"name": "create_diary", "arguments": arguments}}
        messages += [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call_id, "content": result},
        ]
    yield "event: done\ndata: {}\n\n"


@csrf_exempt
async def message(request, chat):
    messages = [{"role": "user", "content": json.loads(request.body)["text"]}]
    return StreamingHttpResponse(turn(messages), content_type="text/event-stream")


@csrf_exempt
def diaries(request):
    if request.method == "POST":
        return JsonResponse({"id": Diary.objects.create(**json.loads(request.body)).pk})
    start = int(request.GET["offset"])
    return JsonResponse({"items": list(Diary.objects.order_by("-pk").values("body")[start : start + 1000])})


urlpatterns = [
    path("healthz", lambda request: HttpResponse("ok")),
    path("api/chats", csrf_exempt(lambda request: JsonResponse({"id": "none"}))),
    path("api/chats/<chat>/messages", message),
    path("api/diaries", diaries),
    path("d/<int:pk>/", DetailView.as_view(model=Diary, template_name="p")),
]

if __name__ == "__main__":
    if not connection.introspection.table_names():
        with connection.schema_editor() as editor:
            editor.create_model(Diary)
    uvicorn.run(get_asgi_application(), port=int(sys.argv[1]), loop="asyncio", http="h11", ws="none")
