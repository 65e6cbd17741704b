// Runs the view that the shell names. A view gets the names in the URL, and returns the page's content.

import { identify } from "./api/session.js";
import { mountAccount, signInForm } from "./ui/account.js";
import { fill, h } from "./ui/dom.js";
import { sentence } from "./ui/format.js";
import { heading, link, notice } from "./ui/parts.js";

const main = document.querySelector("main");
const { view, ...names } = document.body.dataset;

function failure({ status, message }) {
  if (status === 401) {
    return [heading("Sign in"), h("section.card.narrow", notice("info", sentence(message)), signInForm())];
  }
  return [
    heading(status === 404 ? "Not found" : "Not available"),
    notice("bad", sentence(message)),
    h("p", link("/ui/", "Back to the home page")),
  ];
}

mountAccount(document.querySelector("#account"));
try {
  const [{ render }] = await Promise.all([import(`./views/${view}.js`), identify()]);
  fill(main, await render(names));
} catch (error) {
  fill(main, failure(error));
  if (error.status === undefined) throw error;
} finally {
  main.removeAttribute("aria-busy");
}
