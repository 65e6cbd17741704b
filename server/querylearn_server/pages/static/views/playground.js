// A public target, to try by hand. The server keeps no log of such queries, so the tab does.

import { get } from "../api/calls.js";
import { kept } from "../api/kept.js";
import { token } from "../api/session.js";
import { startButton } from "../attempt/starting.js";
import { askOracle } from "../playground/asking.js";
import { bench } from "../playground/bench.js";
import { h, region } from "../ui/dom.js";
import { shapeText, spent } from "../ui/format.js";
import { badge, button, card, heading, notice } from "../ui/parts.js";
import { snippets, targetLines } from "../playground/snippets.js";

const usageOf = (entries) =>
  entries.reduce((usage, { kind }) => ({ ...usage, [kind]: (usage[kind] ?? 0) + 1 }), {});

function publicBench(path, oracle) {
  const log = kept(`answers ${oracle.instance}`, []);
  const forget = button("Start again", () => (log.set(null), location.reload()), { class: "link" });
  const tally = region((usage) =>
    h("p.row.tally", `Asked in this tab: ${spent(usage)}`, log.get().length > 0 && forget),
  );
  const desk = bench(oracle, oracle.instance, { ask });

  function show() {
    desk.update(log.get());
    tally.update(usageOf(log.get()));
  }

  async function ask(kind, question) {
    const asked = JSON.stringify([kind, question]);
    const known = kind !== "examples" && log.get().find((entry) => entry.asked === asked);
    if (known) return known;
    const entry = await askOracle(path, oracle, kind, question);
    log.set([...log.get(), { ...entry, asked, seq: log.get().length }]);
    show();
    return entry;
  }

  show();
  return [tally.element, desk.element, card("From a program", snippets(() => targetLines(oracle)).element)];
}

export async function render({ target }) {
  const path = `/targets/${target}`;
  const [oracle, listing] = await Promise.all([get(path), token() && get("/targets")]);
  const isPrivate = listing?.targets.some((listed) => listed.name === target && !listed.public);
  return [
    heading(target, badge(shapeText(oracle.variables.length, oracle.outputs), "plain")),
    oracle.description && h("p.prose", oracle.description),
    isPrivate
      ? notice("info", "This target is private: it answers only within an attempt.")
      : publicBench(path, oracle),
    token() &&
      h("div.row", startButton(target), h("span.muted", "The server counts and logs an attempt's queries.")),
  ];
}
