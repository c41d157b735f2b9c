/** Records speech, and puts its words in the message box for checking. It sends no message. */
import { request } from "../api.js";
import { page } from "../page.js";
import * as composer from "./composer.js";
import { readEvents } from "./events.js";

const LONGEST = 10 * 60_000;

export function offerDictation(root) {
  const [button, again, status] = ["[data-record]", "[data-again]", "[role=status]"].map((s) => root.querySelector(s));
  let recorder = null;
  let recording = null; // Kept until its words have arrived, so that a failure does not lose what was said.

  function show(state) {
    status.textContent = root.dataset[state] ?? "";
    button.setAttribute("aria-pressed", state === "recording");
    button.disabled = state === "transcribing" || state === "asking";
    again.hidden = state !== "failed";
    composer.clearProblem();
  }

  async function record() {
    show("asking");
    const microphone = await navigator.mediaDevices.getUserMedia({ audio: true }).catch(() => null);
    if (!microphone) {
      show("idle");
      return composer.report({ message: root.dataset.noMicrophone });
    }
    recorder = new MediaRecorder(microphone, { audioBitsPerSecond: 48_000 });
    const timer = setTimeout(() => recorder.stop(), LONGEST);
    recorder.addEventListener("dataavailable", ({ data }) => {
      clearTimeout(timer);
      microphone.getTracks().forEach((track) => track.stop());
      recorder = null;
      recording = new File([data], `speech.${data.type.match(/\/(\w+)/)?.[1]}`);
      transcribe();
    });
    recorder.start();
    show("recording");
    button.focus();
  }

  async function transcribe() {
    show("transcribing");
    const body = new FormData();
    body.append("file", recording);
    const heard = {};
    try {
      await readEvents(await request("/api/dictation", { body }), (name, data) => (heard[name] = data));
      if (!heard.text?.delta) throw heard.error ?? { message: heard.text ? root.dataset.noWords : page.offline };
      show("idle");
      composer.insert(heard.text.delta);
    } catch (error) {
      show("failed");
      composer.report(error);
    }
  }

  button.addEventListener("click", () => (recorder ? recorder.stop() : record()));
  again.addEventListener("click", transcribe);
  root.hidden = !(navigator.mediaDevices && window.MediaRecorder); // Browsers offer them on https and localhost only.
}
