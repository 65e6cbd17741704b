// Dialogs. They lie outside the page, so no refresh disturbs what is being typed in one.

import { h } from "./dom.js";
import { action, submit } from "./forms.js";
import { button } from "./parts.js";

/** `draw` is given the function that closes the dialog. */
export function openDialog(title, draw) {
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() });
  dialog.append(
    h(
      "div.stack",
      h("h2", title),
      draw(() => dialog.close()),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}

export const tell = (title, ...content) =>
  openDialog(title, (close) => [content, h("div.row", button("Close", close))]);

/** Asks before `task` is run. The dialog closes when that has succeeded, and otherwise says why not. */
export function confirmed(title, content, verb, task) {
  openDialog(title, (close) => {
    const errors = h("div");
    const onsubmit = action(errors, async () => (await task(), close()));
    const buttons = h("div.row", button("Cancel", close), submit(verb));
    return h("form.stack", { onsubmit }, content, h("div.stack.decision", errors, buttons));
  });
}
