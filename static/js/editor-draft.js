/** The drafts of one entry. Each tab has a place of its own, so two tabs never overwrite each other's words. */
import { draft } from "./drafts.js";

export function entryDraft(name, tab) {
  const stored = draft(`entry:${name}`);
  let adopted = stored.load()?.at(-1);

  function put(...mine) {
    // The tab that wrote the adopted draft may still be open, and may have typed more since.
    const isMine = (each) => each.tab === tab || JSON.stringify(each) === JSON.stringify(adopted);
    const all = [...(stored.load() ?? []).filter((each) => !isMine(each)), ...mine];
    adopted = undefined;
    if (all.length) stored.save(all);
    else stored.clear();
  }

  return { found: adopted?.fields, save: (fields) => put({ tab, fields }), clear: () => put() };
}
