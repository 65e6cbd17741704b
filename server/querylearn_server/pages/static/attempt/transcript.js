// An attempt's transcript, fetched as it grows.

import { get } from "../api/calls.js";

const PAGES = 25; // that one call fetches

/** With `latest`, only that many requests are held, and older ones are not fetched. */
export function transcript(id, latest = Infinity) {
  const entries = [];
  const last = () => entries.at(-1)?.seq ?? 0;

  const after = (seq) => get(`/attempts/${id}/transcript?after=${seq}`);

  /** A query is logged when it is charged, which can be before it has its answer. */
  async function settlePending() {
    let fetched = new Map();
    for (const [i, { seq, pending }] of entries.entries()) {
      if (!pending) continue;
      if (!fetched.has(seq))
        fetched = new Map((await after(seq - 1)).entries.map((entry) => [entry.seq, entry]));
      entries[i] = fetched.get(seq);
    }
  }

  /** Fetches up to the attempt's count of requests. */
  async function catchUp({ usage }) {
    await settlePending();
    for (let page = 0; page < PAGES && last() < usage.requests; page++) {
      const reply = await after(Math.max(last(), usage.requests - latest));
      entries.push(...reply.entries);
      if (reply.next === null) break;
    }
    entries.splice(0, Math.max(0, entries.length - latest));
  }
  return { entries, last, catchUp };
}
