// What this tab remembers across reloads and links: only what the server cannot, such as a draft.

import { parseJson } from "./json.js";

/** A value in sessionStorage. Setting null forgets it. */
export function kept(name, initial = null) {
  const key = `querylearn ${name}`;
  let value = parseJson(sessionStorage.getItem(key) ?? "null") ?? initial;
  function set(fresh) {
    value = fresh ?? initial;
    try {
      if (fresh === null) sessionStorage.removeItem(key);
      else sessionStorage.setItem(key, JSON.stringify(fresh));
    } catch {
      // The storage is full, so the value lasts only as long as the page.
    }
  }
  return { get: () => value, set };
}
