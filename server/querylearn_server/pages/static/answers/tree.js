// A decision tree or branching program, drawn. A node is {test, low, high} or {text}, in the server's words.

import { fill, h, svg } from "../ui/dom.js";
import { plural } from "../ui/format.js";
import { paged } from "../ui/lists.js";
import { button, lazy, scroller } from "../ui/parts.js";
import { GAP, place, unfold } from "./tree-layout.js";

const HEIGHT = 26;
const LONGEST_VALUE = 40; // characters; a longer one is listed below the drawing, as functions are
const COLOURS = 10;
const ruler = new OffscreenCanvas(1, 1).getContext("2d");
ruler.font = `13px ${getComputedStyle(document.documentElement).getPropertyValue("--mono")}`;

/** Gives each key the next number when it is first seen. */
function numbering() {
  const numbers = new Map();
  return (key) => numbers.get(key) ?? numbers.set(key, numbers.size).get(key);
}

function edges(box) {
  const start = box.x + box.width;
  return box.children.map((child, bit) => [
    svg(`path.edge.bit-${bit}`, {
      d: `M${start} ${box.y}C${start + GAP / 2} ${box.y} ${start} ${child.y} ${child.x - 20} ${child.y}H${child.x}`,
    }),
    svg("text.bit", { x: child.x - 13, y: child.y + (bit ? 13 : -5) }, bit ? "yes" : "no"),
  ]);
}

function shape(box, descend) {
  const opens = box.kind === "again" || box.kind === "cut";
  const control = opens && {
    role: "button",
    tabindex: 0,
    "aria-label": `Draw from ${box.label}`,
    onclick: () => descend(box.at),
    onkeydown: (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), descend(box.at)),
  };
  return svg(
    "g",
    { class: `node ${box.kind} ${box.style ?? ""}`, transform: `translate(${box.x} ${box.y})`, ...control },
    svg("rect", {
      y: -HEIGHT / 2,
      width: box.width,
      height: HEIGHT,
      rx: box.kind === "leaf" ? HEIGHT / 2 : 6,
    }),
    svg("text", { x: box.width / 2, y: 4.5 }, box.label),
  );
}

/** Sets each box's `label`, `style` and `width`, and `listed` to the text of a leaf that is shown below. */
function labeller(nodes) {
  const [colour, functionNumber, sharedNumber] = [numbering(), numbering(), numbering()];
  const texts = {
    split: (box, { test }) => `${box.shared ? `#${sharedNumber(box.at) + 1} ` : ""}${test}`,
    again: (box, { test }) => `→ #${sharedNumber(box.at) + 1} ${test}`,
    cut: (_, { test }) => `${test} …`,
    leaf(box, { text }) {
      if (text.length <= LONGEST_VALUE && !text.includes("\n")) return text;
      box.listed = text;
      return `f${functionNumber(text) + 1}`;
    },
  };
  return (box) => {
    const node = nodes[box.at];
    box.label = texts[box.kind](box, node);
    if (box.kind === "leaf") box.style = box.listed ? "function" : `series-${colour(box.label) % COLOURS}`;
    box.width = Math.max(HEIGHT + 6, ruler.measureText(box.label).width + 20);
  };
}

function caption(nodes, boxes) {
  const has = (kind) => boxes.some((box) => box.kind === kind);
  return h(
    "p.muted",
    `${plural(nodes.filter((node) => "test" in node).length, "test")}. `,
    "Follow the dashed line where a test fails, and the solid line where it holds.",
    has("again") && " A shared node is drawn once; → leads to it.",
    has("cut") && " Choose a node that ends in … to go on from there.",
  );
}

export function treeView(nodes) {
  const element = h("div.stack.tree");
  const label = labeller(nodes);
  const roots = [0];

  function move(change) {
    change();
    draw().querySelector(".scroller").focus();
  }

  function draw() {
    const boxes = unfold(nodes, roots.at(-1));
    boxes.forEach(label);
    const { width, height } = place(boxes);
    const drawing = svg(
      "svg",
      { viewBox: `0 0 ${width} ${height}` },
      boxes.filter((box) => box.children).map(edges),
      boxes.map((box) => shape(box, (at) => move(() => roots.push(at)))),
    );
    drawing.style.setProperty("--width", `${width}px`);
    const functions = new Map(boxes.filter((box) => box.listed).map((box) => [box.label, box.listed]));
    const leaf = ([name, text]) => lazy(h("code", name), () => h("pre.rules", text));
    return fill(
      element,
      caption(nodes, boxes),
      roots.length > 1 &&
        h(
          "div.row",
          button("Back up the tree", () => move(() => roots.pop())),
        ),
      scroller("The tree", drawing),
      functions.size > 0 && [h("h3", "The longer leaves"), paged(h("div"), [...functions], leaf)],
    );
  }
  return draw();
}
