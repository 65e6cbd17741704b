// An address under /ui that names no page.

import { failure } from "../api/http.js";

export function render() {
  throw failure("There is no page at this address.", { status: 404 });
}
