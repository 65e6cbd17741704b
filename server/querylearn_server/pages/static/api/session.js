// Who is signed in. The token stays in this tab's sessionStorage, and leaves only as `Authorization: Bearer`.

import { request } from "./http.js";

const TOKEN = "querylearn-token";

/** `you` is what the server says of the token's holder. `refusal` is why it takes the token no longer. */
export const session = { you: null, refusal: null };

export const heldToken = () => sessionStorage.getItem(TOKEN);

/** The token to send. One that was refused is left out, so that public pages still open. */
export const token = () => (session.you ? heldToken() : null);

export const isOrganiser = () => session.you?.role === "organiser";

function become(you, refusal = null) {
  Object.assign(session, { you, refusal });
  dispatchEvent(new Event("session"));
}

/** Asks the server whose token this tab holds. A disabled team's is kept, since it may work again. */
export async function identify() {
  if (!heldToken()) return become(null);
  try {
    become(await request("/me", { bearer: heldToken() }));
  } catch (error) {
    if (![401, 403].includes(error.status)) throw error;
    if (error.status === 401) sessionStorage.removeItem(TOKEN);
    become(null, error);
  }
}

/** `you` is given for a token that the server has just made; any other is checked first. */
export async function signIn(value, you) {
  you ??= await request("/me", { bearer: value });
  sessionStorage.setItem(TOKEN, value);
  become(you);
}

/** Drafts go too, and tokens that an organiser has made: someone else may use the tab next. */
export function signOut() {
  sessionStorage.clear();
  become(null);
}
