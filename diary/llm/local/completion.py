"""Plain text completion on the built-in server. A small model continues a list far better than it obeys a rule."""

import asyncio
import math
from collections.abc import Sequence
from typing import Any

import orjson

from diary.llm.connections import connect
from diary.llm.endpoint import Endpoint
from diary.llm.errors import Complaint, Failure, Interrupted, ModelError
from diary.llm.retries import Retries
from diary.llm.types import Deaf


async def odds(endpoint: Endpoint, prompt: str, words: Sequence[str]) -> dict[str, float]:
    """How likely the model finds each of `words` to come next. It costs one token."""
    choice = await _request(endpoint, prompt=prompt, max_tokens=1, logprobs=20)
    found = dict.fromkeys(words, 0.0)
    for position in (choice["logprobs"] or {}).get("content", ()):
        for candidate in position["top_logprobs"]:
            for word in words:
                if (start := candidate["token"].strip()) and word.startswith(start):
                    found[word] += math.exp(candidate["logprob"])
    return found


async def complete(endpoint: Endpoint, prompt: str, grammar: str) -> str:
    """The likeliest continuation that the GBNF `grammar` allows."""
    return (await _request(endpoint, prompt=prompt, max_tokens=200, grammar=grammar))["text"].strip()


async def _request(endpoint: Endpoint, **body: Any) -> dict[str, Any]:
    """The server closes idle connections within seconds, so a request may well need a second try."""
    retries = Retries(endpoint, Deaf())
    while True:
        chunks: list[bytes] = []
        try:
            async with asyncio.timeout(endpoint.first_timeout):
                connection = await connect(endpoint)
                await connection.stream("/completions", orjson.dumps({**body, "temperature": 0}), chunks.append)
            return orjson.loads(b"".join(chunks))["choices"][0]
        except (Complaint, ModelError) as failure:
            await retries.wait_or_raise(failure)
        except Interrupted:
            await retries.wait_or_raise(ModelError(Failure.CUT))
        except TimeoutError:
            raise ModelError(Failure.STALLED) from None
