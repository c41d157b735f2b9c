"""A model that only keeps time, cheap enough to share a core with the load: python -m ...paced_model PORT

The writer's message is "ID CHUNKS GAP". The call's body is `body_of(ID, CHUNKS)`, and the reply has a third as many.
"""

import asyncio
import itertools
import sys
import time
from functools import cache

import orjson
import uvloop

FIRST_CHUNK_SECONDS = 0.2
STORY = (
    "I woke early and walked along the river to the market, where I bought three mackerel and a bag of plums. "
    "It began to rain on the way home, so I waited in the library and read about bees until it stopped. "
    "In the evening I grilled the fish and phoned my sister, who is moving house next month. "
)
CHUNK_CHARACTERS = 4
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"


def story(chunks):
    return "".join(itertools.islice(itertools.cycle(STORY), (chunks - 3) * CHUNK_CHARACTERS))


def body_of(name, chunks):
    return f"{name}. {story(chunks)}"


def frame(delta, finish=None, end=b""):
    choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish}
    head = {"id": "chatcmpl-0123456789", "object": "chat.completion.chunk", "created": 1, "model": "paced"}
    data = b"data: %b\n\n%b" % (orjson.dumps(head | {"choices": [choice]}), end)
    return b"%x\r\n%b\r\n" % (len(data), data)


def arguments(text):
    return frame({"tool_calls": [{"index": 0, "function": {"arguments": text}}]})


def last(finish):
    return frame({}, finish, b"data: [DONE]\n\n") + b"0\r\n\r\n"


@cache
def story_frames(chunks, calling):
    text = story(chunks)
    pieces = (text[at : at + CHUNK_CHARACTERS] for at in range(0, len(text), CHUNK_CHARACTERS))
    return [arguments(piece) if calling else frame({"content": piece}) for piece in pieces]


def frames(request):
    """The title carries the time at which the first chunk is due, so that the load can tell how late the draft is."""
    messages = request["messages"]
    name, chunks, gap = next(m["content"] for m in reversed(messages) if m["role"] == "user").split()[:3]
    wait = FIRST_CHUNK_SECONDS if float(gap) else 0
    if messages[-1]["role"] == "tool":
        return (
            [frame({"role": "assistant", "content": "Ok. "}), *story_frames(101, False), last("stop")],
            float(gap),
            wait,
        )
    function = {"name": "create_diary", "arguments": f'{{"title": "{time.time() + wait}", "body": "{name}. '}
    start = frame({"role": "assistant", "tool_calls": [{"index": 0, "id": f"call_{name}", "function": function}]})
    return [start, *story_frames(int(chunks), True), arguments('"}'), last("tool_calls")], float(gap), wait


async def serve(reader, writer):
    loop = asyncio.get_running_loop()

    def send(rest, due, gap):
        if not writer.is_closing() and (chunk := next(rest, None)):
            writer.write(chunk)
            loop.call_at(due + gap, send, rest, due + gap, gap)

    try:
        while True:
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            length = int(head.partition(b"content-length:")[2].split()[0])
            chunks, gap, wait = frames(orjson.loads(await reader.readexactly(length)))
            writer.write(HEAD)
            if gap:
                loop.call_later(wait, send, iter(chunks), loop.time() + wait, gap)
            else:
                writer.write(b"".join(chunks))
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


async def main(port):
    await (await asyncio.start_server(serve, "127.0.0.1", port, backlog=4096)).serve_forever()


if __name__ == "__main__":
    uvloop.run(main(int(sys.argv[1])))
