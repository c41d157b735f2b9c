"""Handing out a batch's prompts and taking in their outcomes, for any number of processes on any machines.

All of it goes through the batch's row. A prompt names the process that runs it, so a dead one's are found at once.
"""

import datetime as dt

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from diary.chat import turns
from diary.chat.failures import Fault
from diary.llm.errors import Failure
from diary.models import Batch, Prompt, Stage, State, Turn
from diary.site import process

# No other prompt would fare any better.
FATAL = {
    kind.name
    for kind in (
        *(Failure.KEY, Failure.CREDIT, Failure.MODEL, Failure.MODEL_CHOICE, Failure.NO_TOOLS, Failure.NO_MODEL),
        Fault.DISK_FULL,
    )
}
UNSERVED = {Failure.RATE.name, Failure.DOWN.name}
RATE_LIMITED_ATTEMPTS = 5
SPARE_MISSES = 12  # Beyond those that were in flight together.
LONGEST_PAUSE = 60


def lock(batch_id: int) -> Batch | None:
    """Inside a transaction. None if the batch has gone, with its writer's account."""
    return Batch.objects.select_for_update(no_key=True).filter(pk=batch_id).first()


def room(batch: Batch) -> int:
    """How many more prompts may start now."""
    if batch.halted or batch.paused_until > timezone.now():
        return 0
    return max(0, int(batch.allowed) - batch.prompts.filter(stage=Stage.RUNNING).count())


def take(batch_id: int, *, as_worker: bool = False) -> Prompt | None:
    """The next prompt, which this process must now run and settle."""
    owner = process.identity()
    with transaction.atomic():
        batch = lock(batch_id)
        if batch is None or (as_worker and not batch.queued) or not room(batch):
            return None
        waiting = batch.prompts.filter(stage=Stage.WAITING).select_related("turn__writer").order_by("line")
        while prompt := waiting.select_for_update(of=["self"]).first():
            row, turn = Prompt.objects.filter(pk=prompt.pk), prompt.turn
            if turn and not prompt.entry_id and turns.claim(turn):
                if turn.preset.get("submit", False) != batch.submit:
                    turn.preset["submit"] = batch.submit
                    turn.save(update_fields=["preset"])
                row.update(stage=Stage.RUNNING, owner=owner)
                return prompt
            _close_saved(row)
            row.filter(entry=None).update(stage=Stage.FAILED, error=_("The prompt was deleted before it was sent."))
    return None


@transaction.atomic
def settle(prompt: Prompt, turn: Turn, pause: float) -> None:
    """Record how a prompt's turn ended. `pause` is what the provider last asked for."""
    batch = lock(prompt.batch_id)
    row = Prompt.objects.filter(pk=prompt.pk, stage=Stage.RUNNING, owner=process.identity())
    if batch is None:
        return
    if not turn.written:
        _close_saved(row)  # A commit can succeed and its answer be lost.
    stage, error = Stage.FAILED, turn.error
    batch.misses = batch.misses + 1 if turn.failure in UNSERVED else 0
    if turn.written:
        stage, error = Stage.DONE, ""
        batch.allowed = min(batch.concurrency, batch.allowed + 2 / batch.allowed)
    elif turn.state != State.FAILED:  # It was taken over or deleted.
        release(row)
        return
    elif turn.failure in FATAL or batch.misses >= batch.concurrency + SPARE_MISSES:
        batch.halted = batch.halted or turn.error
    elif turn.failure == Failure.RATE.name and prompt.rate_limited + 1 < RATE_LIMITED_ATTEMPTS:
        _slow_down(batch, min(LONGEST_PAUSE, pause * 2**prompt.rate_limited))
        stage, error = Stage.WAITING, ""
        prompt.rate_limited += 1
    tokens = turn.input_tokens + turn.output_tokens
    row.update(stage=stage, error=error, owner=None, tokens=tokens, rate_limited=prompt.rate_limited)
    batch.save(update_fields=["allowed", "paused_until", "misses", "halted"])


@transaction.atomic
def slow_down(batch_id: int, seconds: float) -> None:
    if batch := lock(batch_id):
        _slow_down(batch, seconds)
        batch.save(update_fields=["allowed", "paused_until"])


def _slow_down(batch: Batch, seconds: float) -> None:
    """Halve the pace, once for all the refusals that come together. Each success wins a little of it back."""
    now = timezone.now()
    if batch.paused_until <= now:
        batch.allowed = max(1, batch.allowed / 2)
    batch.paused_until = max(batch.paused_until, now + dt.timedelta(seconds=seconds))


def recover(batch_id: int) -> None:
    """Free the prompts of processes that have died."""
    running = Prompt.objects.filter(batch=batch_id, stage=Stage.RUNNING)
    for owner in set(running.values_list("owner", flat=True)):
        if not (owner and process.is_alive(owner)):
            with transaction.atomic():
                lock(batch_id)
                release(running.filter(owner=owner))


@transaction.atomic
def release(running: QuerySet[Prompt]) -> None:
    _close_saved(running)
    running.update(stage=Stage.WAITING, owner=None)


def _close_saved(prompts: QuerySet[Prompt]) -> None:
    """A prompt with an entry lacks only the model's confirmation, which is not worth paying for."""
    saved = list(prompts.exclude(entry=None).values_list("pk", flat=True))
    used = Turn.objects.filter(pk=OuterRef("turn")).values(total=F("input_tokens") + F("output_tokens"))
    Prompt.objects.filter(pk__in=saved).update(stage=Stage.DONE, owner=None, tokens=Coalesce(Subquery(used), "tokens"))
    Turn.objects.filter(prompt__in=saved).update(state=State.DONE, failure="", error="", **turns.RELEASED)
