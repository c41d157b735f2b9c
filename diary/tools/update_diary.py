"""The model names its change, and never resends the entry, so it cannot drop what it did not mention."""

from collections.abc import Callable
from dataclasses import replace

from pydantic import BaseModel, ConfigDict, Field

from diary.entries import writes
from diary.entries.content import Content
from diary.tools.arguments import MoodName, Tags, day, entry
from diary.tools.base import Context, Result, ToolError, generation
from diary.tools.registry import tool


class Change(BaseModel):
    model_config = ConfigDict(extra="forbid")  # A whole new "body" must be refused, not ignored.

    diary_url: str = Field("", description="Leave out for the entry last saved in this chat.")
    append: str = Field("", description="New text to add at the end.")
    old_text: str = Field("", description="Exact text to correct.")
    new_text: str | None = Field(None, description="What replaces old_text.")
    title: str = ""
    date: str = Field("", description="YYYY-MM-DD")
    add_tags: Tags = []
    mood: MoodName = ""


@tool(writes=True, plans=True)
def update_diary(context: Context, change: Change) -> Callable[[], Result]:
    """Add to or correct a saved entry. Pass only what changes."""
    diary = entry(change.diary_url or context.last_entry_url, context)
    old = diary.latest
    content = replace(
        Content.of(old),
        title=change.title.strip() or old.title,
        body=_edited(old.body, change),
        date=day(change.date, context) or old.date,
        tags=(*old.tags, *change.add_tags),
        mood=change.mood or old.mood,
        photo_ids=(*old.photo_ids, *context.photo_ids),
    )
    save = writes.plan_revision(diary, content, base=old.number, generation=generation(context))

    def write() -> Result:
        revision = save()
        entry(diary.uid, context)  # Again, now that the row is held: it may have been hidden or trashed.
        if revision == old:
            raise ToolError("Nothing changed. Pass append, or old_text with new_text.")
        context.wrote.append(revision)
        return {"diary_url": diary.url}

    return write


def _edited(body: str, change: Change) -> str:
    if change.old_text or change.new_text:
        if not change.old_text or change.new_text is None:
            raise ToolError("old_text and new_text go together. To add text, use append.")
        if (places := body.count(change.old_text)) != 1:
            raise ToolError(f"old_text is in the entry {places} times. Quote one place exactly; read_diary shows it.")
        body = body.replace(change.old_text, change.new_text)
    addition = change.append.strip("\n ")
    if body.strip() and addition.startswith(body.strip()):  # It resent the entry with more at the end.
        addition = addition.removeprefix(body.strip()).strip("\n ")
    return f"{body.rstrip()}\n\n{addition}" if addition else body
