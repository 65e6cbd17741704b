// Building elements. A string only ever becomes a text node or an attribute's value, never markup.

const nodes = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(create, selector, children) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.classList.add(...classes);
  element.append(...nodes(children));
  return element;
}

/** `h("a.card", {href}, ...children)`. Lists are flattened; false, null and "" are left out. */
export const h = (selector, ...children) => build((tag) => document.createElement(tag), selector, children);

export const svg = (selector, ...children) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, children);

/** Runs `redraw`. If the focus was within `parent`, it moves to the element with the same `data-key`. */
export function keepingFocus(parent, redraw) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  redraw();
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** Replaces the children. */
export function fill(parent, ...children) {
  keepingFocus(parent, () => parent.replaceChildren(...nodes(children)));
  return parent;
}

/** The server's clock differs in every reply, and is no reason to draw again. */
export const fingerprint = (data) => JSON.stringify(data, (name, value) => (name === "now" ? null : value));

/** An element that holds what `draw(data)` gives. `update(data)` draws again only if the data has changed. */
export function region(draw, element = h("div.stack")) {
  let drawn = null;
  function update(data) {
    const text = fingerprint(data);
    if (text !== drawn) fill(element, draw(data));
    drawn = text;
  }
  return { element, update };
}
