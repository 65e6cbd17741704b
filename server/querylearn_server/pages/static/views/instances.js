// A contest's scored instances: the commitment to each, and after the end its target.

import { get } from "../api/calls.js";
import { isOrganiser, session } from "../api/session.js";
import { contestHeader, isFrozen } from "../contest/header.js";
import { h, region } from "../ui/dom.js";
import { clock, dateTime } from "../ui/format.js";
import { field, select } from "../ui/forms.js";
import { table } from "../ui/lists.js";
import { live } from "../ui/live.js";
import { badge, codeBlock, link, notice } from "../ui/parts.js";

const MOST_UNFILTERED = 5000; // instances
const SECONDS = 10;

function cells({ attempt, team, team_id, problem, number, started, commitment, returned, revealed }) {
  const links = [
    revealed && link(`/ui/attempts/${attempt}/target`, "Target"),
    (session.you?.id === team_id || isOrganiser()) && link(`/ui/attempts/${attempt}`, "Timeline"),
  ];
  return [
    h("bdi", team),
    [h("span.unbroken", `${problem} #${number}`), returned && [" ", badge("returned")]],
    h("span.unbroken", dateTime(started)),
    h("code.muted.hash", commitment),
    links.some(Boolean) && h("div.row.unbroken", links),
  ];
}

function explanation({ name, phase, freeze }) {
  const ended = phase === "ended";
  return [
    h(
      "p.prose",
      "When a scored attempt starts, the server publishes a salted hash of its target. ",
      ended
        ? "This checks every target and answer, and the standings:"
        : "The targets are revealed after the end, so anyone can check that none was changed.",
    ),
    ended && codeBlock(`querylearn verify ${location.origin}/v1/contests/${name}`),
    isFrozen({ phase, freeze }) &&
      !isOrganiser() &&
      notice("frozen", `Other teams' starts since ${clock(freeze)} are hidden until the end.`),
  ];
}

/** `chosen` is the query for the list, which the menus change. */
function filters(chosen, onchange) {
  function menu(label, name, options) {
    const control = select([["", "All"], ...options], chosen.get(name), { "data-key": name });
    control.addEventListener("change", () => {
      if (control.value) chosen.set(name, control.value);
      else chosen.delete(name);
      onchange();
    });
    return field(label, control);
  }
  return region(
    ({ teams, problems }) => [menu("Team", "team_id", teams), menu("Problem", "problem", problems)],
    h("div.row"),
  );
}

export async function render(names) {
  const path = `/contests/${names.contest}`;
  const [head, about, page] = [contestHeader(), region(explanation), live(load, SECONDS)];
  const wanted = new URLSearchParams(location.search).get("team");
  const chosen = new URLSearchParams(wanted ? { team_id: wanted } : {});
  const menus = filters(chosen, page.refresh);
  const rows = table(
    "Instances",
    ["Team", "Instance", "Started", "Commitment", ""],
    cells,
    "No scored instance to show.",
  );
  let first = true;

  async function load() {
    const [contest, board] = await Promise.all([get(path), get(`${path}/scoreboard`, { bearer: null })]);
    const teams = board.teams.map(({ id, name }) => [id, name]).sort(([, a], [, b]) => a.localeCompare(b));
    const many = teams.length * board.instances.reduce((a, b) => a + b, 0) > MOST_UNFILTERED;
    if (first && many && !wanted) chosen.set("problem", board.problems[0]);
    first = false;
    const { instances } = await get(`${path}/instances?${chosen}`);
    head.update(contest);
    about.update(contest);
    menus.update({ teams, problems: contest.problems.map(({ name }) => [name, name]) });
    rows.update(instances.map((instance) => ({ ...instance, revealed: contest.phase === "ended" })));
  }

  await page.start();
  return [head.element, about.element, h("section.card.stack", menus.element, rows.element)];
}
