from diary.admin import batch, decision, diary, reviewers, usage, writer
