import { breakable, html } from "./dom.js";

// An address is the page's fragment, as in `#run=np64&tab=Ranks`.

/** @import { Link } from "./data.js" */

/** The parameters that say which view it is. The others say what of it is shown. */
const SUBJECT = ["view", "experiment", "compare", "run"];

export function here() {
  return new URLSearchParams(location.hash.slice(1));
}

/** @param {URLSearchParams} address @returns {Link} */
export function subjectOf(address) {
  return [...address].filter(([name]) => SUBJECT.includes(name));
}

/** @param {Link} subject */
export function keyOf(subject) {
  return subject.map(([name, value]) => `${name}=${value}`).join("\n");
}

/** @param {Link} link */
export function hrefOf(link) {
  return `#${new URLSearchParams(link)}`;
}

/** @param {string} text @param {Link | null | undefined} link */
export function linked(text, link) {
  return html(link ? "a" : "span", { href: link && hrefOf(link) }, ...breakable(text));
}

/**
 * Puts a choice into the address without making a step for Back to undo.
 * @param {string} name
 * @param {string[]} values
 */
export function remember(name, values) {
  const address = here();
  address.delete(name);
  for (const value of values) if (value) address.append(name, value);
  history.replaceState(history.state, "", `#${address}`);
}
