/** The server's events, read from a response. EventSource can neither POST nor tell why it failed. */

// The server says something every 15 seconds, so a line that is silent for longer has died without closing.
const SILENCE = 45_000;

/** Calls `hear(name, data)` for each event. Gives whether the stream reached `done`. */
export async function readEvents(response, hear) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let partial = "";
  let name = "";
  for (;;) {
    const timer = setTimeout(() => reader.cancel(), SILENCE);
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    clearTimeout(timer);
    if (done) return name === "done";
    const lines = value.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop();
    for (const line of lines) {
      if (line.startsWith("event: ")) name = line.slice(7);
      else if (line.startsWith("data: ")) hear(name, JSON.parse(line.slice(6)));
    }
  }
}
