/** The message box. Its text stays in it, and in this browser's storage, until the server has accepted it. */
import { showError } from "../api.js";
import { draft } from "../drafts.js";
import { photoPicker } from "../photos.js";

export const form = document.getElementById("composer");
const box = document.getElementById("message");
const problem = document.getElementById("problem");
const isTouch = matchMedia("(pointer: coarse)");
// One draft for all chats, so that last night's unsent words are not left behind in last night's chat.
const stored = draft("chat");
const photos = photoPicker(form, { onChange: keep, onError: report, dropZone: document.documentElement });
let unconfirmed = null; // The message last sent, while it is not known to have arrived.
let lastKept = null;

export const text = () => box.value;
export const photosArrived = photos.settled;
export const unconfirmedMessage = () => unconfirmed;

export function report(error) {
  showError(problem, error);
}

export function clearProblem() {
  problem.hidden = true;
}

export function focus() {
  if (!isTouch.matches) box.focus({ preventScroll: true }); // On a phone, its keyboard would cover the page.
}

function keep() {
  const now = { text: box.value, photos: photos.ids(), unconfirmed };
  if (now.text || now.photos.length) stored.save((lastKept = now));
  else if (stored.load()?.text === lastKept?.text) stored.clear(); // Else it is another tab's.
}

function fit() {
  const holder = box.parentElement.style;
  holder.minHeight = `${box.parentElement.offsetHeight}px`; // So that measuring does not move the page.
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
  holder.minHeight = "";
}

function changed() {
  fit();
  keep();
}

export function insert(words) {
  box.value += (/\S$/.test(box.value) ? "\n" : "") + words;
  changed();
  focus();
}

/** Sending the same words again reuses their key, so a message whose answer was lost starts no second turn. */
export function message(words) {
  if (unconfirmed?.text !== words) {
    const random = crypto.getRandomValues(new Uint32Array(4)); // randomUUID needs https.
    unconfirmed = { text: words, key: [...random].map((number) => number.toString(36)).join("-") };
  }
  unconfirmed.photos = photos.ids();
  keep();
  return unconfirmed;
}

/** Take out what was sent, and leave whatever has been added since. */
export function accepted(sent) {
  if (box.value.startsWith(sent.text)) box.value = box.value.slice(sent.text.length).trimStart();
  photos.set(photos.ids().filter((id) => !sent.photos.includes(id)));
  unconfirmed = null;
  changed();
}

box.addEventListener("input", changed);
box.addEventListener("keydown", (event) => {
  // Safari ends the composition before this event, and only the key code still tells.
  if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
  // A phone's keyboard has no Shift+Enter, so there Enter makes a new line.
  if (event.ctrlKey || event.metaKey || (!isTouch.matches && !event.shiftKey)) {
    event.preventDefault();
    form.requestSubmit();
  }
});
addEventListener("pagehide", () => box.value && keep());

if ((lastKept = stored.load())) {
  box.value = lastKept.text + box.value;
  photos.set(lastKept.photos);
  unconfirmed = lastKept.unconfirmed;
}
changed();
