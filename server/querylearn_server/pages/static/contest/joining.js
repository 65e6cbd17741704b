// Entering a team with the invitation code.

import { post } from "../api/calls.js";
import { kept } from "../api/kept.js";
import { heldToken, session, signIn } from "../api/session.js";
import { tokenView } from "../ui/account.js";
import { confirmed } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { action, CODE, field, submit } from "../ui/forms.js";
import { notice } from "../ui/parts.js";

const UNANSWERED =
  "The server's answer to this did not arrive. Press Join again: if the team was made, you get its token.";

function welcome({ name, token }) {
  const text =
    "is in. Save its token now: it is the team's only key, and this tab holds it only until it is closed.";
  return h("section.card.stack", notice("warning", h("bdi", name), ` ${text}`), tokenView(token));
}

function replacing(join) {
  const holder = session.you ? ["the token of ", h("b", h("bdi", session.you.name))] : "a token";
  const warning = h("p", "This tab holds ", holder, ". The new team's takes its place, so keep a copy:");
  confirmed("Replace this tab's token?", [warning, tokenView(heldToken())], "Join and replace it", join);
}

/** The `form`, and the `greeting` that shows the new token. `joined` is called once the team is signed in. */
export function joining(contest, joined) {
  const unanswered = kept(`joining ${contest}`);
  const name = h("input", { name: "/name", required: true, maxlength: 100, value: unanswered.get()?.name });
  const code = h("input", {
    ...CODE,
    name: "/invitation",
    required: true,
    value: unanswered.get()?.invitation,
  });
  const [errors, greeting] = [h("div", unanswered.get() && notice("warning", UNANSWERED)), h("div")];

  async function join() {
    unanswered.set({ name: name.value.trim(), invitation: code.value.trim() });
    const team = await post(`/contests/${contest}/teams`, unanswered.get(), { bearer: null }).catch(
      (error) => {
        if ([403, 409, 422].includes(error.status)) unanswered.set(null);
        throw error;
      },
    );
    await signIn(team.token, team);
    unanswered.set(null);
    fill(greeting, welcome(team)).querySelector("pre").focus();
    await joined();
  }

  const onsubmit = action(errors, () => (heldToken() ? replacing(join) : join()));
  const inputs = h("div.row.ends", field("Team name", name), field("Invitation code", code), submit("Join"));
  return { form: h("form.stack", { onsubmit }, inputs, errors), greeting };
}
