// Reading and changing the server's state, as whoever is signed in.

import { failure, request } from "./http.js";
import { kept } from "./kept.js";
import { identify, token } from "./session.js";

/** If the token has stopped working, the reply is what the public sees. So it is with `bearer` null. */
export async function get(path, { bearer = token(), ...options } = {}) {
  try {
    return await request(path, { bearer, ...options });
  } catch (error) {
    if (!bearer || ![401, 403].includes(error.status)) throw error;
    await identify();
    if (token()) throw error;
    return request(path, options);
  }
}

/** For a page that only a token can see. */
export function needToken(reason) {
  if (!token()) throw failure(reason, { status: 401 });
}

/** FNV-1a in 128 bits. Browsers offer no hash of their own over plain HTTP, as on a classroom's network. */
export function digest(data) {
  let hash = 0x6c62272e07bb014262b821756295c58dn;
  for (const byte of new TextEncoder().encode(JSON.stringify(data))) {
    hash = BigInt.asUintN(128, (hash ^ BigInt(byte)) * 0x1000000000000000000013bn);
  }
  return hash.toString(16).padStart(32, "0");
}

const randomKey = () => crypto.getRandomValues(new BigUint64Array(3)).join("-");

/**
 * A request keeps its Idempotency-Key until it has been answered, across reloads too. So if a reply is lost,
 * doing the same again gets that reply and repeats nothing. `occasion` tells apart requests that look alike.
 */
export async function change(method, path, body, { bearer = token(), occasion, key, ...options } = {}) {
  const isFile = body instanceof Blob;
  const identity = digest([method, path, isFile ? await body.text() : body, bearer, occasion]);
  const unanswered = kept(`unanswered ${identity}`);
  unanswered.set((key ??= unanswered.get() ?? randomKey()));
  try {
    const reply = await request(path, {
      method,
      body: isFile ? body : JSON.stringify(body),
      bearer,
      key,
      ...options,
    });
    unanswered.set(null);
    return reply;
  } catch (error) {
    if (error.status === 0 || error.status > 500)
      error.message += " Try again: nothing is done or charged twice.";
    throw error;
  }
}

export const post = (...request) => change("POST", ...request);
