// The head that a contest's pages share.

import { isOrganiser } from "../api/session.js";
import { h, region } from "../ui/dom.js";
import { dateTime } from "../ui/format.js";
import { countdown } from "../ui/live.js";
import { badge, heading, tabs } from "../ui/parts.js";
import { announcementsView } from "./announcements.js";

/** A team with an extension sees its own end. */
export function contestClock({ phase, start, end, closes, now, you }) {
  if (phase === "ended") return `Ended ${dateTime(end)}`;
  if (phase === "upcoming") return ["Starts in ", countdown(start, now)];
  if (you?.extension && you.end > now) return ["Ends for you in ", countdown(you.end, now)];
  if (phase === "overtime") return ["The last extension ends in ", countdown(closes, now)];
  return ["Ends in ", countdown(end, now)];
}

function draw(contest) {
  const base = `/ui/contests/${contest.name}`;
  const pages = [
    [base, "Problems"],
    [`${base}/scoreboard`, "Scoreboard"],
    [`${base}/instances`, "Instances"],
    isOrganiser() && [`${base}/organise`, "Organise", location.pathname.startsWith(`${base}/organise`)],
  ];
  return [
    heading(contest.title, badge(contest.phase), h("span.muted.clock", contestClock(contest))),
    tabs("Contest", pages),
    announcementsView(contest.announcements),
  ];
}

export const contestHeader = () => region(draw);

/** Whether the public's view of the contest stands still. */
export const isFrozen = ({ phase, freeze }) =>
  phase === "frozen" || (phase === "overtime" && freeze !== null);
