// Signing in and out, and showing the token that this tab holds.

import { heldToken, session, signIn, signOut } from "../api/session.js";
import { openDialog } from "./dialogs.js";
import { fill, h, region } from "./dom.js";
import { action, CODE, field, submit } from "./forms.js";
import { button, codeBlock, lazy, notice } from "./parts.js";

const VARIABLE = "QUERYLEARN_TOKEN";

/** The token alone, to sign in with, and as a line for a shell. */
export const tokenView = (token) => [
  codeBlock(token, "Copy the token"),
  lazy("As a line for a shell", () => codeBlock(`export ${VARIABLE}=${token}`, "Copy the line")),
];

export function signInForm(...moreButtons) {
  const input = h("input", { ...CODE, type: "password", required: true, pattern: "[ -~]*[!-~]\\s*" });
  const errors = h("div");
  const onsubmit = action(errors, async () => {
    await signIn(input.value.split(`${VARIABLE}=`).at(-1).trim());
    location.reload();
  });
  const note = h("p.muted", "It is kept in this tab only, until you sign out or close the tab.");
  return h(
    "form.stack",
    { onsubmit },
    field("Token", input),
    note,
    errors,
    h("div.row", submit("Use this token"), moreButtons),
  );
}

function accountView(close) {
  const { you } = session;
  const leave = () => (signOut(), location.reload());
  return [
    you && h("p", "Signed in as ", h("b", h("bdi", you.name)), ` (${you.role}).`),
    lazy("Show my token", () => tokenView(heldToken())),
    h("p.muted", "Keep a copy before you sign out: the server cannot show it again."),
    h("div.row", button("Close", close), button("Sign out", leave)),
  ];
}

function refusalView(status) {
  const text = status === 401 ? "Your token was revoked or replaced" : "The organiser has disabled your team";
  return status && notice("warning", `${text}, so you see what the public sees.`);
}

export function mountAccount(control) {
  const refusal = region(refusalView);
  document.querySelector("#alerts").append(refusal.element);
  addEventListener("session", () => {
    fill(control, heldToken() ? h("bdi", session.you?.name ?? "Account") : "Sign in");
    control.title = heldToken() ? "Account" : "";
    refusal.update(session.refusal?.status);
  });
  control.addEventListener("click", () => {
    if (heldToken()) openDialog("Account", accountView);
    else openDialog("Sign in", (close) => signInForm(button("Cancel", close)));
  });
}
