// Elements are only ever built from nodes and text, so no name can become markup.

/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */
/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Attributes} attributes
 * @param {() => void} press
 * @param {Child[]} children
 */
export function button(attributes, press, ...children) {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", press);
  return element;
}

/** A long name that may wrap between its parts. @param {string} text */
export function breakable(text) {
  return text.split(/(?<=[^\s\d]{3}[/_.]|\d[/_])(?=\w)/).flatMap((part, at) => (at ? [html("wbr"), part] : [part]));
}

/** Sentences in which no number is parted from its unit. @param {string} text */
export function prose(text) {
  return text
    .split(/([\d.]+ (?:s|ms|min|h))\b/)
    .map((part, at) => (at % 2 ? html("span", { class: "figure" }, part) : part));
}

/** @param {[string, string][]} facts */
export function factList(facts) {
  return html(
    "dl",
    {},
    ...facts.flatMap(([label, text]) => [html("dt", {}, label), html("dd", {}, ...breakable(text))]),
  );
}
