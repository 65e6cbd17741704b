// An attempt's target, once it may be seen.

import { conceptView } from "../answers/concept.js";
import { wordingFor } from "../answers/wording.js";
import { get } from "../api/calls.js";
import { token } from "../api/session.js";
import { attemptHeading, resultFacts } from "../attempt/header.js";
import { h, region } from "../ui/dom.js";
import { shapeText } from "../ui/format.js";
import { live } from "../ui/live.js";
import { badge, button, card, codeBlock, download, facts, heading, link, notice } from "../ui/parts.js";

const WHEN =
  "This target is not revealed. A scored one is shown to everyone once its contest has ended, " +
  "and a practice one to its owner.";

/** What `get` gives, or null if this caller may not see it. */
const ifVisible = (path) =>
  get(path).catch((error) => ([403, 404].includes(error.status) ? null : Promise.reject(error)));

function audit(id, { commitment, salt, committed, number }) {
  const file = `target-${id}.json`;
  return card(
    "Check it",
    h(
      "p.prose",
      "The server published this commitment when the attempt started. It is the SHA-256 of the salt and then the target file.",
    ),
    facts([
      ["Commitment", h("code", commitment)],
      ["Salt", h("code", salt)],
    ]),
    h(
      "div.row",
      button("Download the target file", () => download(file, committed)),
    ),
    codeBlock(`printf %s ${salt} | cat - ${file} | sha256sum`),
    h(
      "p.prose",
      `This checks the commitment and every answer that the attempt got${number ? "" : ", with the owner's token"}:`,
    ),
    codeBlock(`querylearn verify ${location.origin}/v1/attempts/${id}`),
  );
}

function revealedView(id, reveal) {
  const { target, contest, team, problem, number, final, result } = reveal;
  const wording = wordingFor(target);
  const about = facts([
    ["Contest", link(`/ui/contests/${contest}`, contest)],
    ["Team", h("bdi", team)],
    ["Instance", number ? `${problem} #${number}` : `${problem}, practice`],
    ["Shape", shapeText((target.inputs ?? target.variables).length, target.outputs)],
    ...resultFacts(result ?? {}),
  ]);
  return [
    h(
      "div.card.stack",
      about,
      h("p", link(`/ui/contests/${contest}/instances`, "All of the contest's instances")),
    ),
    card("The target", conceptView(wording, target.concept, target.care)),
    final && card("The final hypothesis", conceptView(wording, final)),
    audit(id, reveal),
  ];
}

export async function render({ attempt: id }) {
  const path = `/attempts/${id}`;
  const head = region(({ attempt, problem }) =>
    attempt ? attemptHeading(attempt) : heading(problem ?? "Target", problem && badge("revealed")),
  );
  const body = region((reveal) => (reveal ? revealedView(id, reveal) : notice("info", WHEN)));
  let reveal;
  async function load() {
    if (reveal) return;
    const attempt = token() && (await ifVisible(path));
    reveal = await ifVisible(`${path}/reveal`);
    head.update({ attempt, problem: reveal?.problem });
    body.update(reveal);
  }
  await live(load).start();
  return [head.element, body.element];
}
