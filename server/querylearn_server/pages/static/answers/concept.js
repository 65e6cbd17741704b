// A concept as the server prints it, and a tree as a drawing too.

import { fill, h } from "../ui/dom.js";
import { paged } from "../ui/lists.js";
import { awaited, choice, scroller } from "../ui/parts.js";
import { treeView } from "./tree.js";

const CHUNK = 20_000; // characters that are shown at a time

function textView(text) {
  const starts = Array.from({ length: Math.ceil(text.length / CHUNK) }, (_, i) => i * CHUNK);
  const [rules, more] = paged(
    h("pre.rules"),
    starts,
    (start) => h("span", text.slice(start, start + CHUNK)),
    1,
  );
  return [scroller("The rules", rules), more];
}

function printedView({ text, tree }) {
  if (!tree) return textView(text);
  const views = { rules: () => textView(text), drawing: () => treeView(tree) };
  const shown = h("div.stack", views.rules());
  return [
    choice("Form", { rules: "Rules", drawing: "Drawing" }, (form) => fill(shown, views[form]())),
    shown,
  ];
}

export const conceptView = (wording, concept, care) => awaited(wording.print(concept, care), printedView);
