"""Plain text completion on the built-in server. A small model continues a list far better than it obeys a rule."""

import asyncio
import math
from collections.abc import Sequence
from typing import Any

import orjson

from diary.llm.connections import connect
from diary.llm.endpoint import Endpoint
from diary.llm.errors import Complaint, Failure, Interrupted, ModelError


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
    chunks: list[bytes] = []
    try:
        async with asyncio.timeout(endpoint.first_timeout):
            connection = await connect(endpoint)
            await connection.stream("/completions", orjson.dumps({**body, "temperature": 0}), chunks.append)
    except Complaint as complaint:
        raise complaint.error(endpoint.secrets) from None
    except Interrupted:
        raise ModelError(Failure.CUT) from None
    except TimeoutError:
        raise ModelError(Failure.STALLED) from None
    return orjson.loads(b"".join(chunks))["choices"][0]
