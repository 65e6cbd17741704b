// The organiser's page for adding, editing, releasing and voiding problems.

import { problemFacts } from "../contest/problem-facts.js";
import { organiserPage } from "../organiser/page.js";
import { problemDialog } from "../organiser/problem-form.js";
import { confirmed } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { list } from "../ui/lists.js";
import { badge, button } from "../ui/parts.js";

const REPAIRS = {
  release: ["Release", { release: "now" }, "Teams see it at once."],
  void: [
    "Void",
    { void: true },
    "It leaves the scoreboard and counts for nobody. Its attempts are kept, so you can restore it.",
  ],
  restore: ["Restore", { void: false }, "It counts again, with the attempts that were made at it."],
};

function problemCard(page, { problem, written, waiting, now }) {
  function repair(kind) {
    const [verb, body, effect] = REPAIRS[kind];
    const send = () => page.send("PATCH", `/problems/${problem.name}`, body);
    return button(verb, () => confirmed(`${verb} ${problem.name}?`, h("p", effect), `${verb} it`, send));
  }
  return h(
    "section.card.stack",
    { "aria-label": problem.name },
    h(
      "div.heading",
      h("h2", problem.name),
      problem.void && badge("void", "warning"),
      waiting && badge("not released", "plain"),
    ),
    problem.description && h("p.prose", problem.description),
    problemFacts(problem, now),
    h(
      "div.row",
      button("Edit", () => problemDialog(page, problem, written)),
      waiting && repair("release"),
      repair(problem.void ? "restore" : "void"),
    ),
  );
}

export async function render({ contest: name }) {
  let defaults;
  const page = organiserPage(name, "Edit problems", async ({ problems, now }) => {
    const rules = await page.read("/problems");
    const written = (problem) => ({
      ...rules.defaults,
      ...rules.problems.find((one) => one.name === problem.name),
    });
    cards.update(
      problems.map((problem) => ({
        problem,
        written: written(problem),
        waiting: problem.release > now,
        now,
      })),
    );
    defaults = rules.defaults;
  });
  const cards = list(h("div.stack"), (state) => problemCard(page, state));
  const add = button("Add a problem", () => problemDialog(page, defaults, defaults), { class: "primary" });
  return [await page.start(), h("div.row", add), cards.element];
}
