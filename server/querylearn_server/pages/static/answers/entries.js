// Answered queries, in the shape that a transcript has them.

import { h } from "../ui/dom.js";
import { lazy } from "../ui/parts.js";
import { exampleView } from "./cases.js";
import { conceptView } from "./concept.js";

const YES = {
  eq: "Yes: the hypothesis equals the target.",
  sq: "The hypothesis covers the target. It may still cover too much: only EQ says whether they are equal.",
};
const NO = {
  eq: "No. They differ on this case:",
  sq: "No. The hypothesis falls short of the target on this case:",
};

export const isComparison = ({ kind }) => kind in YES;

/** The labelled points that an answer gave. */
export function examplesOf(entry) {
  const { counterexample, hypothesis, examples, points, values } = entry;
  if (entry.undecided) return [];
  if (isComparison(entry)) return counterexample ? [{ ...counterexample, hypothesis }] : [];
  const unspecified = new Set(entry.unspecified);
  return examples ?? points.map((point, i) => ({ point, value: values[i], unspecified: unspecified.has(i) }));
}

/** An answer that has no case: a yes, or none. */
export function outcomeView({ kind, pending, undecided }) {
  if (pending) return h("p.muted", "It has been charged, and has no answer yet.");
  if (undecided) return h("p", "The solver could not decide this in time. It was charged.");
  return h("p", { class: kind === "eq" && "yes" }, YES[kind] ?? "There was no case to give.");
}

/** The answer to an EQ or an SQ. */
export function verdictView(wording, entry) {
  const [example] = examplesOf(entry);
  return example ? [h("p", NO[entry.kind]), exampleView(wording, example)] : outcomeView(entry);
}

export const hypothesisView = (wording, { hypothesis }) =>
  lazy("The hypothesis", () => conceptView(wording, hypothesis));
