// An attempt's queries, in order, as they arrive.

import { exampleView } from "../answers/cases.js";
import { examplesOf, hypothesisView, isComparison, verdictView } from "../answers/entries.js";
import { wordingFor } from "../answers/wording.js";
import { attemptHeader, loadAttempt } from "../attempt/header.js";
import { transcript } from "../attempt/transcript.js";
import { stepChart } from "../ui/chart.js";
import { h, region } from "../ui/dom.js";
import { COUNTERS, duration, number, plural } from "../ui/format.js";
import { list, paged } from "../ui/lists.js";
import { live } from "../ui/live.js";
import { button, card, choice, lazy } from "../ui/parts.js";

const STEPS = 100; // shown at a time

/** A run of MQ, or of examples, is one step. */
function stepsOf(entries) {
  const steps = [];
  for (const entry of entries) {
    if (steps.at(-1)?.[0].kind === entry.kind && !isComparison(entry)) steps.at(-1).push(entry);
    else steps.push([entry]);
  }
  return steps;
}

function runView(wording, entries) {
  const cases = entries.reduce((sum, { points, examples }) => sum + (points ?? examples ?? []).length, 0);
  const row = (example) => h("li", exampleView(wording, example));
  return lazy(`${plural(cases, "case")} in ${plural(entries.length, "request")}`, () =>
    paged(h("ol.known"), entries.flatMap(examplesOf), row),
  );
}

function stepView(wording, entries, started) {
  const [entry] = entries;
  const when = (label) => h("div.when", h("b", label), h("span.muted", `+${duration(entry.time - started)}`));
  if (!isComparison(entry)) return h("li", when(COUNTERS[entry.kind]), runView(wording, entries));
  return h(
    "li",
    { class: entry.counterexample ? "refuted" : entry.kind === "eq" && !entry.undecided && "accepted" },
    when(`${COUNTERS[entry.kind]} ${entry.usage[entry.kind]}`),
    h("div.stack", verdictView(wording, entry), hypothesisView(wording, entry)),
  );
}

function usageChart(entries, { queries, started }) {
  const chart = stepChart("Queries spent over time");
  const kinds = [...queries, "requests"];
  let [kind] = kinds;
  const update = () =>
    chart.draw({
      times: [started, ...entries.map(({ time }) => time)],
      series: [{ id: "", name: COUNTERS[kind], values: [0, ...entries.map(({ usage }) => usage[kind])] }],
      timeText: (time) => `+${duration(time - started)}`,
      valueText: number,
    });
  const options = Object.fromEntries(kinds.map((name) => [name, COUNTERS[name]]));
  const picker = choice("Counter", options, (name) => ((kind = name), update()));
  return {
    element: h("section.card.stack", h("div.row.spread", h("h2", "Spent over time"), picker), chart.element),
    update,
  };
}

function logView(entries, attempt) {
  const [wording, chart] = [wordingFor(attempt), usageChart(entries, attempt)];
  const key = (step) => `${step[0].seq} ${step.length} ${step.some(({ pending }) => pending)}`;
  const steps = list(h("ol.timeline"), (step) => stepView(wording, step, attempt.started), {
    size: STEPS,
    key,
  });
  const element = h("div.stack", chart.element, card("Queries", steps.element));
  function update() {
    element.hidden = !entries.length;
    chart.update();
    steps.update(stepsOf(entries));
  }
  return { element, update };
}

export async function render({ attempt: id }) {
  const [log, head, page] = [transcript(id), region(attemptHeader), live(load)];
  let [view, wanted] = [null, true]; // a log that is too long for one go is fetched further only on request
  const more = button("Load more", () => ((wanted = true), page.refresh()));
  const rest = region(([loaded, all, pruned]) => {
    if (pruned) return h("p.muted", "The organiser has deleted this attempt's log.");
    if (loaded < all)
      return h("div.row", `These are the first ${number(loaded)} of ${number(all)} requests.`, more);
    return !loaded && h("p.muted", "No query has been asked yet.");
  });

  async function load() {
    const attempt = await loadAttempt(id);
    head.update(attempt);
    view ??= logView(log.entries, attempt);
    if (wanted) await log.catchUp(attempt);
    wanted = log.last() >= attempt.usage.requests;
    rest.update([log.last(), attempt.usage.requests, attempt.pruned]);
    view.update();
  }

  await page.start();
  return [head.element, rest.element, view.element];
}
