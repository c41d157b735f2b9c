/** Unsaved text, kept in this browser for this writer only. */
import { page } from "./page.js";

const prefix = `diary:${page.writer}:`;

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
    save: (value) => tolerating((storage) => storage.setItem(key, JSON.stringify(value))),
    clear: () => tolerating((storage) => storage.removeItem(key)),
  };
}

export function allDrafts() {
  const keys = tolerating(Object.keys) ?? [];
  return keys.filter((key) => key.startsWith(prefix)).map((key) => draft(key.slice(prefix.length)));
}
