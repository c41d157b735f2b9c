/** The entry page: copying its address, and keeping its forms in step when a mark is settled. */
import { request } from "./api.js";

document.addEventListener("entry-changed", async () => {
  const html = await request(location.pathname).then((response) => response.text(), () => null);
  if (!html) return; // The server refuses a form that is out of date.
  const fresh = new DOMParser().parseFromString(html, "text/html");
  for (const part of document.querySelectorAll("[data-follows-entry]")) part.replaceWith(fresh.getElementById(part.id));
});

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const input = button.previousElementSibling;
  input.select();
  // A site on plain http, as on a home network, has no navigator.clipboard.
  const copied = navigator.clipboard?.writeText(input.value).then(() => true, () => false);
  if ((await copied) || document.execCommand("copy")) button.querySelector("span").textContent = button.dataset.copied;
});
