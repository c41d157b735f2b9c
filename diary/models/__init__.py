from diary.models.batch import Batch, Prompt, Stage
from diary.models.chat import Chat, Mode, State, Turn
from diary.models.diary import (
    BLOG_ORDER,
    GENERATED,
    NEWEST_FIRST,
    Decision,
    Diary,
    Mood,
    Origin,
    Reader,
    Review,
    Revision,
    Source,
    Tag,
    Verdict,
    Visibility,
)
from diary.models.imports import Upload
from diary.models.invitation import Invitation
from diary.models.photo import Photo
from diary.models.token import ApiToken, Scope
from diary.models.writer import Rewrite, Writer
