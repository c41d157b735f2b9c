/** Unsaved text, kept in this browser for this writer only. */
import { page } from "./page.js";

const prefix = `diary:${page.writer}:`;
let discarded = false;

// Storage may be full or switched off, and the page has to work all the same.
function tolerating(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/** `load()` gives what `save(value)` was given, or null. */
export function draft(name) {
  const key = prefix + name;
  return {
    load: () => tolerating((storage) => JSON.parse(storage.getItem(key))),
    save: (value) => discarded || tolerating((storage) => storage.setItem(key, JSON.stringify(value))),
    clear: () => tolerating((storage) => storage.removeItem(key)),
  };
}

const keys = () => (tolerating(Object.keys) ?? []).filter((key) => key.startsWith(prefix));

export const hasDrafts = () => keys().length > 0;

/** For signing out. The page may still try to save as it closes. */
export function discardDrafts() {
  discarded = true;
  for (const key of keys()) localStorage.removeItem(key);
}
