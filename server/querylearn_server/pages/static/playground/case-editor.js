// Choosing a case: a control for each input. An editor has an `element`, `read()` and `set(point)`.

import { h } from "../ui/dom.js";
import { CODE, field } from "../ui/forms.js";
import { controlFor } from "./controls.js";

function typedEditor(inputs) {
  const controls = inputs.map(controlFor);
  return {
    element: h(
      "div.inputs",
      controls.map(({ element }) => element),
    ),
    read: () => Object.fromEntries(inputs.map(({ name }, i) => [name, controls[i].read()])),
    set: (point) => inputs.forEach(({ name }, i) => controls[i].set(point[name])),
  };
}

/** Switches, and the same point as a bit string to copy or paste. */
function flagEditor(variables) {
  const n = variables.length;
  const controls = variables.map((name) => controlFor({ name, type: "boolean" }));
  const bits = h("input", {
    ...CODE,
    value: "0".repeat(n),
    required: true,
    pattern: `[01]{${n}}`,
    title: `${n} bits`,
  });
  const switches = h(
    "div.switches",
    controls.map(({ element }) => element),
  );
  const read = () => controls.map((control) => Number(control.read())).join("");
  function set(point) {
    controls.forEach((control, i) => control.set(point[i] === "1"));
    bits.value = point;
  }
  switches.addEventListener("input", () => set(read()));
  bits.addEventListener("input", () => bits.validity.valid && set(bits.value));
  return { element: h("div.stack", switches, field("As bits", bits)), read, set };
}

export const caseEditor = ({ inputs, variables }) => (inputs ? typedEditor(inputs) : flagEditor(variables));
