// Where the boxes of a tree go: the root on the left, and a row for each leaf.
// The work is bounded whatever the tree. A shared node is expanded once, and a large tree is cut short.

const MOST_SPLITS = 80;
const MOST_LEVELS = 14;
const MOST_CENTRED = 41; // boxes; in a taller drawing the root goes to the top, where the reader starts

const ROW = 34;
export const GAP = 52;

/**
 * The part of the tree that is drawn from `root`, nearest nodes first. A box's `kind` is "split", "leaf",
 * "again" (a split that is drawn elsewhere) or "cut" (one that there is no room for).
 */
export function unfold(nodes, root) {
  const boxes = [{ at: root, level: 0 }];
  const expanded = new Map();
  for (const box of boxes) {
    const node = nodes[box.at];
    if (!("test" in node)) box.kind = "leaf";
    else if (expanded.has(box.at)) {
      box.kind = "again";
      expanded.get(box.at).shared = true;
    } else if (expanded.size >= MOST_SPLITS || box.level >= MOST_LEVELS) box.kind = "cut";
    else {
      box.kind = "split";
      box.children = [node.low, node.high].map((at) => ({ at, level: box.level + 1 }));
      expanded.set(box.at, box);
      boxes.push(...box.children);
    }
  }
  return boxes;
}

/** Gives each box, which has a `width`, its `x` and `y`. Returns the size of the drawing. */
export function place(boxes) {
  let rows = 0;
  function visit(box, x) {
    box.x = x;
    box.children?.forEach((child) => visit(child, x + box.width + GAP));
    const [low, high] = box.children ?? [];
    if (low) box.y = boxes.length > MOST_CENTRED ? low.y : (low.y + high.y) / 2;
    else box.y = ROW * (rows++ + 0.5);
  }
  visit(boxes[0], 2);
  return { width: Math.max(...boxes.map((box) => box.x + box.width)) + 2, height: ROW * rows };
}
