// What the organiser has announced, the latest first.

import { h } from "../ui/dom.js";
import { plural, recent } from "../ui/format.js";
import { lazy, notice } from "../ui/parts.js";

const SHOWN = 2;

const announcement = ({ time, text }) =>
  notice("announcement", h("b", `${recent(time)} `), h("bdi.prose", text));

export function announcementsView(announcements) {
  const [latest, earlier] = [announcements.slice(-SHOWN).reverse(), announcements.slice(0, -SHOWN).reverse()];
  const more =
    earlier.length > 0 &&
    lazy(plural(earlier.length, "earlier announcement"), () => earlier.map(announcement));
  return (
    latest.length > 0 && h("section.stack", { "aria-label": "Announcements" }, latest.map(announcement), more)
  );
}
