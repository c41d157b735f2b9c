/** Small comforts on the sign-in and settings pages, which all work without them. */

// Without this, the form asks for the time zone.
const zones = document.querySelector("[data-zone-from-browser] [name=time_zone]");
const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zones && [...zones.options].some((option) => option.value === here)) {
  zones.value = here;
  zones.closest(".field").hidden = true;
}

for (const field of document.querySelectorAll(".secret")) field.addEventListener("click", () => field.select());

// Browsers offer the clipboard only to https and to this computer.
for (const button of navigator.clipboard ? document.querySelectorAll("[data-copy]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).value);
    button.textContent = button.dataset.copied;
  });
}

document.addEventListener("allauth.error", (event) => {
  event.preventDefault();
  document.getElementById("passkey-error")?.removeAttribute("hidden");
});

// A passkey is made by its button, and Enter in the name field would send the form without one.
const addPasskey = document.getElementById("add-passkey");
addPasskey?.form.addEventListener("submit", (event) => {
  event.preventDefault();
  addPasskey.click();
});
