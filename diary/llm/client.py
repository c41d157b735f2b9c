"""One round with a model: the request, its deadlines and its retries."""

import asyncio
import time
from collections.abc import Sequence
from types import ModuleType

import orjson

from diary.llm import chat_api, listing, responses_api
from diary.llm.connections import close, connect
from diary.llm.decoder import Decoder
from diary.llm.endpoint import Endpoint
from diary.llm.errors import Complaint, Failure, Interrupted, ModelError, Unanswered
from diary.llm.request import Request
from diary.llm.retries import Retries
from diary.llm.types import Answer, Deaf, Listener, Message, ToolSpec

__all__ = ["ask", "close"]

# How long a finished response may take to end, which is what lets its connection be used again.
LINGER = 0.5


async def ask(
    endpoint: Endpoint,
    *,
    system: str,
    messages: list[Message],
    tools: Sequence[ToolSpec],
    force: bool = False,
    listener: Listener | None = None,
    max_tokens: int | None = None,
) -> Answer:
    """The model's next answer, or a ModelError. Cancelling this closes the request.

    `force` asks for a tool call, but some servers ignore that: check that one came.
    """
    listener = listener or Deaf()
    retries = Retries(endpoint, listener)
    model = endpoint.model or await listing.only_model(endpoint, retries)
    request = Request(endpoint, model, system, messages, tools, force, max_tokens)
    may_relist = not endpoint.model
    while True:
        api = _api(request)
        body, decoder = api.body(request), api.decoder(request, listener)
        try:
            await _exchange(endpoint, api.PATH, orjson.dumps(body), decoder, retries.deadline)
            answer: Answer = decoder.finish()
        except (Complaint, ModelError) as failure:
            if isinstance(failure, Complaint):
                request.adapt(failure, body)
            if failure.kind is Failure.MODEL and may_relist:
                may_relist = False  # The server may have been given another model since it was asked.
                listing.forget(endpoint)
                request.model = await listing.only_model(endpoint, retries)
            # A request that can now be put another way is sent at once. The dialect has only so many changes in it.
            if _api(request).body(request) == body:
                await retries.wait_or_raise(failure)
            if decoder.heard:
                listener.reset()
        else:
            answer.model = answer.model or request.model
            return answer


def _api(request: Request) -> ModuleType:
    return responses_api if request.dialect.responses else chat_api


async def _exchange(endpoint: Endpoint, path: str, content: bytes, decoder: Decoder, deadline: float) -> None:
    """Feed the response to the decoder, for as long as the model keeps producing."""
    connection = await connect(endpoint)
    loop = asyncio.get_running_loop()
    outputs, quiet_since = 0, time.monotonic()
    timer: asyncio.TimerHandle

    def take(chunk: bytes) -> None:
        nonlocal outputs, quiet_since
        decoder.feed(chunk)
        if decoder.outputs != outputs:
            outputs, quiet_since = decoder.outputs, time.monotonic()
        if decoder.done and timeout.when() is None:
            timeout.reschedule(loop.time() + LINGER)

    # One timer that looks at the clock when it fires costs far less than a timer for each chunk.
    def watch() -> None:
        nonlocal timer
        patience = endpoint.idle_timeout if outputs else endpoint.first_timeout
        left = min(quiet_since + patience, deadline) - time.monotonic()
        if left > 0:
            timer = loop.call_later(min(left, endpoint.idle_timeout), watch)
        elif timeout.when() is None:
            timeout.reschedule(loop.time())

    timer = loop.call_later(0, watch)
    try:
        async with asyncio.timeout(None) as timeout:
            await connection.stream(path, content, take)
    except TimeoutError:
        if not decoder.settled:
            raise (ModelError if outputs else Unanswered)(Failure.STALLED, "No answer in time.") from None
    except Interrupted:
        if not decoder.settled:
            raise ModelError(Failure.CUT, "The connection broke.") from None
    finally:
        timer.cancel()
