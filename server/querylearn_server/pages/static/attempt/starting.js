// Starting an attempt by hand.

import { post } from "../api/calls.js";
import { actionButton } from "../ui/forms.js";

/** Posts to a route that makes an attempt, and goes to its playground. */
export async function startAttempt(...request) {
  const { id } = await post(...request);
  location.assign(`/ui/attempts/${id}/play`);
}

export const startButton = (target) =>
  actionButton("Start an attempt", () => startAttempt("/attempts", { target }));
