// Lists and tables that come a page at a time, so that no length is too large.

import { fingerprint, h, keepingFocus } from "./dom.js";
import { number } from "./format.js";
import { button, scroller } from "./parts.js";

/** Makes `wanted` the children, and leaves in place those that are there, with their focus and selection. */
function arrange(parent, wanted) {
  const staying = new Set(wanted);
  for (const child of [...parent.children]) if (!staying.has(child)) child.remove();
  let next = parent.firstChild;
  for (const child of wanted) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}

/** `update(items)` draws only the items whose `key` is new, so what a reader has opened stays open. */
export function list(parent, draw, { size = 50, key = fingerprint } = {}) {
  let [items, room, drawn] = [[], size, new Map()];
  const more = button("", () => ((room += size), update(items)), { class: "more", hidden: true });
  function update(fresh) {
    items = fresh;
    const keyed = items.slice(0, room).map((item, i) => [key(item, i), item]);
    drawn = new Map(keyed.map(([id, item], i) => [id, drawn.get(id) ?? draw(item, i)]));
    keepingFocus(parent, () => arrange(parent, [...drawn.values()]));
    more.textContent = `Show more (${number(items.length - room)} left)`;
    more.hidden = items.length <= room;
  }
  return { element: [parent, more], update };
}

/** A list that never changes. */
export function paged(parent, items, draw, size) {
  const { element, update } = list(parent, draw, { size, key: (_, i) => i });
  update(items);
  return element;
}

export function tableHead(columns) {
  const cell = (column) => h("th", { scope: "col" }, column);
  return h("thead", h("tr", columns.map(cell)));
}

/** `cells(item)` gives one row's cells. On a phone each row is a block, whose cells carry their headings. */
export function table(label, columns, cells, none) {
  const cell = (content, i) => h("td", { "data-heading": columns[i] }, content);
  const rows = list(h("tbody"), (item) => h("tr", cells(item).map(cell)));
  const [body, more] = rows.element;
  const [whole, empty] = [scroller(label, h("table.records", tableHead(columns), body)), h("p.muted", none)];
  function update(items) {
    rows.update(items);
    [whole.hidden, empty.hidden] = [!items.length, items.length > 0];
  }
  return { element: [whole, more, empty], update };
}
