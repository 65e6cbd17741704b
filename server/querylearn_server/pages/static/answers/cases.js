// A case and its value, in the server's words.

import { h } from "../ui/dom.js";
import { paged } from "../ui/lists.js";
import { awaited, lazy } from "../ui/parts.js";

const MOST_NAMED = 24; // inputs of a case that are listed unasked
const UNSPECIFIED = "No rule of the target covers this case, so EQ accepts any value here.";

function wordsView(words, point) {
  const isBits = typeof point === "string";
  const chip = (text, i) => h("li", { class: isBits && (point[i] === "1" ? "on" : "off") }, h("bdi", text));
  const chips = () => paged(h("ul.case"), words, chip, 256);
  return isBits && words.length > MOST_NAMED ? lazy(h("code.bits", point), chips) : chips();
}

function valuesView({ value, guess }, unspecified) {
  if (unspecified) return h("p.values", h("span.badge.warning", "unspecified"), h("span.muted", UNSPECIFIED));
  return h(
    "p.values",
    h("span", h("span.muted", "The target gives "), h("code.value", value)),
    guess && h("span", h("span.muted", "The hypothesis gave "), h("code.value.guess", guess)),
  );
}

/** An example is {point, value, unspecified, hypothesis}. Until words come, it is shown as JSON. */
export function exampleView(wording, example, controls = () => null) {
  const { point, value, unspecified } = example;
  const draw = (said) =>
    h("div.example", wordsView(said.words, point), valuesView(said, unspecified), controls(said));
  const plain = [
    h("code.bits", JSON.stringify(point)),
    valuesView({ value: JSON.stringify(value) }, unspecified),
  ];
  return awaited(wording.describe(example), draw, h("div.example", plain));
}
