"""What the scripted model server can say, and how that looks on each wire."""

import json
import threading
import uuid
from dataclasses import dataclass, field


@dataclass
class Reply:
    """Every builder below takes these fields as keyword options."""

    text: str = ""
    calls: list = field(default_factory=list)  # (name, arguments as text)
    refusal: str = ""
    finish: str = ""  # By default "tool_calls" or "stop". "length" is the token limit.
    call_id: str | None = None  # For every call, in place of fresh ids.
    usage: tuple = (11, 7)

    status: int = 200
    headers: dict = field(default_factory=dict)
    body: bytes | None = None  # Sent as it is, in place of the above.

    chunk_size: int = 0  # Characters a chunk (12 by default), or bytes of a raw body (by default, all at once).
    wait: float = 0  # Seconds before the response starts.
    delay: float = 0  # Seconds between chunks.
    cut_after: int | None = None  # Drop the connection after this many chunks; -2 is before the last two.
    hold: threading.Event | None = None  # Pause until this is set...
    hold_after: int = 0  # ...after this many chunks, counted the same way. Chunk 0 holds only the role.


def say(text, **options):
    return Reply(text=text, **options)


def refuse(text, **options):
    return Reply(refusal=text, **options)


def call(name, arguments=None, /, **keywords):
    """call("create_diary", title="T", body="B", delay=0.1). `arguments` is a dict, or text that need not be JSON."""
    options = {key: keywords.pop(key) for key in list(keywords) if key in vars(Reply()) and key not in ("body", "text")}
    if not isinstance(arguments, str):
        arguments = json.dumps((arguments or {}) | keywords, ensure_ascii=False)
    return Reply(calls=[(name, arguments)], **options)


def calls(*replies, **options):
    """Several calls in one answer: calls(call(...), call(...), text="Saving both.")."""
    return Reply(calls=[one for reply in replies for one in reply.calls], **options)


def fail(status, body="Something went wrong.", headers=None, **options):
    """An error. A string is wrapped as OpenAI's message, bytes go as they are, and anything else as JSON."""
    if isinstance(body, str):
        body = {"error": {"message": body}}
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    return Reply(status=status, body=data, headers={"Content-Type": "application/json"} | (headers or {}), **options)


def raw(data, **options):
    return Reply(body=data, **options)


def sse(*events):
    """Server-sent events. A string goes as it is, such as "[DONE]"."""
    return b"".join(f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode() for event in events)


def pieces(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


def chat_chunks(reply, request):
    size = reply.chunk_size or 12
    head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": request["model"]}
    deltas = [{"role": "assistant", "content": ""}]
    deltas += [{"content": piece} for piece in pieces(reply.text, size)]
    deltas += [{"refusal": piece} for piece in pieces(reply.refusal, size)]
    for index, (name, arguments) in enumerate(reply.calls):
        first = {"id": _call_id(reply), "type": "function", "function": {"name": name, "arguments": ""}}
        rest = [{"function": {"arguments": piece}} for piece in pieces(arguments, size)]
        deltas += [{"tool_calls": [{"index": index, **fragment}]} for fragment in (first, *rest)]
    chunks = [sse(head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}) for delta in deltas]
    reason = reply.finish or ("tool_calls" if reply.calls else "stop")
    end = [head | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}]
    if request.get("stream_options", {}).get("include_usage"):
        read, written = reply.usage
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        end.append(head | {"choices": [], "usage": usage})
    # One chunk, so that cut_after=-1 and hold_after=-1 mean "all was said, but the answer has not ended".
    return [*chunks, sse(*end, "[DONE]")]


def responses_events(reply, request):
    size = reply.chunk_size or 12
    response = {"id": "resp_1", "object": "response", "created_at": 1, "model": request["model"], "output": []}
    response |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    events, output = [{"type": "response.created", "response": response | {"status": "in_progress"}}], []

    def stream(item, unwritten, kind="", text="", **fields):
        where = {"output_index": len(output)}
        events.append({"type": "response.output_item.added", "item": item | unwritten, **where})
        where_in = where | fields | {"item_id": item["id"]}
        events.extend({"type": f"response.{kind}.delta", "delta": piece, **where_in} for piece in pieces(text, size))
        events.append({"type": "response.output_item.done", "item": item, **where})
        output.append(item)

    if "reasoning.encrypted_content" in request.get("include", ()):
        thought = {"type": "reasoning", "id": f"rs_{uuid.uuid4().hex}", "summary": [], "encrypted_content": "sealed"}
        stream(thought, {"encrypted_content": None})
    message = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
    if reply.text:
        message["content"] = [{"type": "output_text", "text": reply.text, "annotations": []}]
        stream(message, {"content": []}, "output_text", reply.text, content_index=0, logprobs=[])
    elif reply.refusal:
        message["content"] = [{"type": "refusal", "refusal": reply.refusal}]
        stream(message, {"content": []}, "refusal", reply.refusal, content_index=0)
    for name, arguments in reply.calls:
        item = {"type": "function_call", "id": f"fc_{len(output)}", "call_id": _call_id(reply), "name": name}
        stream(item | {"arguments": arguments}, {"arguments": ""}, "function_call_arguments", arguments)

    read, written = reply.usage
    usage = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
    usage["input_tokens_details"] = {"cached_tokens": 0, "cache_write_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 0}
    reason = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(reply.finish)
    status = "incomplete" if reason else "completed"
    ending = {"status": status, "output": output, "usage": usage, "incomplete_details": reason and {"reason": reason}}
    events.append({"type": f"response.{status}", "response": response | ending})
    return [event | {"sequence_number": number} for number, event in enumerate(events)]


def responses_chunks(reply, request):
    return [f"event: {event['type']}\n".encode() + sse(event) for event in responses_events(reply, request)]


def _call_id(reply):
    return f"call_{uuid.uuid4().hex[:24]}" if reply.call_id is None else reply.call_id
