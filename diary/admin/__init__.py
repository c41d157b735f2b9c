from diary.admin import batch
from diary.admin import decision, diary, reviewers, usage
