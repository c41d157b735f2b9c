/** What every page of base.html does: ask before a form with data-confirm, and leave no text behind at sign-out. */
import { allDrafts } from "./drafts.js";
import { page } from "./page.js";

document.addEventListener("submit", (event) => {
  const form = event.target;
  const drafts = "signOut" in form.dataset ? allDrafts() : [];
  const question = drafts.length ? page.discardDrafts : (event.submitter?.dataset.confirm ?? form.dataset.confirm);
  if (question && !confirm(question)) event.preventDefault();
  else drafts.forEach((draft) => draft.clear());
});
