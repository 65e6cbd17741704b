// Keeping a page in step with the server.

import { h, region } from "./dom.js";
import { duration, sentence } from "./format.js";
import { notice } from "./parts.js";

/**
 * Runs `load` every few seconds while the page is in view, and says so when that fails. `start` runs it the
 * first time, and `refresh` at once. Runs take turns, so an old reply never overwrites a newer one.
 */
export function live(load, seconds = 5) {
  const stale = region((cause) => cause && notice("bad", `This page is out of date. ${sentence(cause)}`));
  let [latest, timer] = [Promise.resolve(), null];

  function schedule(wait = 0) {
    clearTimeout(timer);
    timer = setTimeout(() => document.hidden || refresh(), Math.max(seconds, wait || 0) * 1000);
  }

  function finished(error) {
    stale.update(error?.message ?? "");
    schedule(error?.wait);
    if (error && error.status === undefined) reportError(error);
  }

  const refresh = () => (latest = latest.then(load).then(() => finished(), finished));

  async function start() {
    await load();
    document.querySelector("#alerts").append(stale.element);
    document.addEventListener("visibilitychange", () => document.hidden || refresh());
    schedule();
  }
  return { start, refresh };
}

/** The time left until `end`, by the server's clock, which read `now` a moment ago. */
export function countdown(end, now) {
  const element = h("span", { role: "timer" });
  const deadline = Date.now() / 1000 + end - now;
  const tick = () => (element.textContent = duration(Math.max(0, Math.ceil(deadline - Date.now() / 1000))));
  const timer = setInterval(() => (element.isConnected ? tick() : clearInterval(timer)), 1000);
  tick();
  return element;
}
