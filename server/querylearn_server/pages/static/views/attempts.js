// The attempts of whoever is signed in.

import { get, needToken } from "../api/calls.js";
import { attemptKind, statusBadge } from "../attempt/header.js";
import { h } from "../ui/dom.js";
import { dateTime, spent } from "../ui/format.js";
import { table } from "../ui/lists.js";
import { live } from "../ui/live.js";
import { heading, link } from "../ui/parts.js";

const cells = (attempt) => [
  link(`/ui/attempts/${attempt.id}`, attempt.name),
  [
    statusBadge(attempt),
    attempt.status === "open" && [" ", link(`/ui/attempts/${attempt.id}/play`, "Resume")],
  ],
  attempt.contest && [link(`/ui/contests/${attempt.contest}`, attempt.contest), `, ${attemptKind(attempt)}`],
  spent(attempt.usage),
  dateTime(attempt.started),
];

export async function render() {
  needToken("An attempt is seen only with its owner's token, or an organiser's.");
  const none = ["This token has started no attempt yet. ", link("/ui/", "Choose a contest or a target.")];
  const attempts = table("Attempts", ["Attempt", "Status", "Contest", "Spent", "Started"], cells, none);
  await live(async () => attempts.update((await get("/attempts")).attempts)).start();
  return [heading("Your attempts"), h("section.card.stack", attempts.element)];
}
