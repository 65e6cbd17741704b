// One request to the JSON API, with its retries. A failure is an Error with a `status`, 0 if no reply came.

import { parseJson } from "./json.js";

const RETRIES = 2;
const SECONDS = 20; // to wait for a reply
const LONGEST_WAIT = 5; // seconds, before a retry that a person is waiting for

export const failure = (message, fields) => Object.assign(new Error(message), fields);

const sleep = (seconds) => new Promise((wake) => setTimeout(wake, seconds * 1000));

async function exchange(path, options, seconds) {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), seconds * 1000);
  try {
    const reply = await fetch(`/v1${path}`, { ...options, signal: patience.signal });
    return [reply, await reply.blob()];
  } catch {
    if (patience.signal.aborted)
      throw failure(`The server did not answer within ${seconds} s.`, { status: 0 });
    throw failure("The server cannot be reached.", { status: 0, wait: 0.5 });
  } finally {
    clearTimeout(timer);
  }
}

function refusal(reply, text) {
  const problem = reply.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : {};
  const wait = Number(reply.headers.get("Retry-After") ?? NaN);
  const message = problem.detail ?? `The server answered with status ${reply.status}.`;
  return failure(message, { status: reply.status, pointer: problem.pointer, wait });
}

/** `body` is JSON text or a file, and so is the reply. Retries carry the same `key`, so none is charged twice. */
export async function request(path, { method, body, bearer, key, seconds = SECONDS, asFile }) {
  const headers = {
    ...(typeof body === "string" && { "Content-Type": "application/json" }),
    ...(bearer && { Authorization: `Bearer ${bearer}` }),
    ...(key && { "Idempotency-Key": key }),
  };
  for (let retries = RETRIES; ; retries--) {
    try {
      const [reply, content] = await exchange(path, { method, headers, body }, seconds);
      if (!reply.ok) throw refusal(reply, await content.text());
      return asFile ? content : parseJson(await content.text());
    } catch (error) {
      if (!retries || !(error.wait <= LONGEST_WAIT)) throw error;
      await sleep(error.wait);
    }
  }
}
