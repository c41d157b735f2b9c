/** Keeps the end of the conversation in view, until the writer scrolls away or works on something above. */

const conversation = document.getElementById("conversation");
const button = document.getElementById("to-end");
const NEAR = 80;
let following = !location.hash;
let lastTop = scrollY;

const distance = () => document.documentElement.scrollHeight - innerHeight - scrollY;

export function toEnd() {
  following = true;
  button.hidden = true;
  if (conversation.querySelector(".turn")) scrollTo(0, document.documentElement.scrollHeight);
}

history.scrollRestoration = "manual";
addEventListener("scroll", () => {
  if (scrollY < lastTop && distance() > 2) following = false;
  else if (distance() < NEAR) following = true;
  lastTop = scrollY;
  button.hidden = following || distance() < NEAR;
});
conversation.addEventListener("click", (event) => {
  if (event.target.closest(".entry-card")) following = false;
});
button.addEventListener("click", toEnd);
new ResizeObserver(() => following && toEnd()).observe(document.body);
