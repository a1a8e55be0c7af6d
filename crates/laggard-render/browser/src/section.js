import { linked } from "./address.js";
import { barsFigure, planeFigure } from "./chart.js";
import { factList, html, prose } from "./dom.js";
import { tableOf } from "./table.js";
import { treeFigure } from "./tree.js";

// A section's pieces, laid out so that a chart stands by the words that it is about.

/** @import { Card, Labelled, Link, Piece } from "./data.js" */

const WORDS = ["title", "text", "note", "findings", "facts", "links"];

/** @param {Labelled<Link>[]} links */
function linkList(links) {
  return html("p", { class: "links" }, ...links.map(([text, link]) => linked(text, link)));
}

/** @param {Card} card */
function cardOf({ lead, text, advice, evidence, links }) {
  return html(
    "div",
    { class: "finding" },
    html("p", {}, lead && html("b", {}, `${lead} `), ...prose(text)),
    advice && html("p", { class: "advice" }, advice),
    html(
      "div",
      { class: "links" },
      ...links.map(([label, link]) => linked(label, link)),
      html("details", {}, html("summary", {}, "Evidence"), factList(evidence)),
    ),
  );
}

/** @param {Piece} piece @param {Piece | undefined} mainTable @returns {HTMLElement[]} */
function elementsOf(piece, mainTable) {
  switch (piece.is) {
    case "title":
      return [html("p", { class: "title" }, piece.text)];
    case "heading":
      return [html("h2", {}, piece.text)];
    case "text":
      return [html("p", { class: "verdict" }, ...prose(piece.text))];
    case "note":
      return [html("p", { class: /^(warning|error): /.test(piece.text) ? "note warning" : "note" }, piece.text)];
    case "code":
      return [html("pre", {}, piece.text)];
    case "facts":
      return [factList(piece.facts)];
    case "findings":
      return piece.cards.map(cardOf);
    case "links":
      return [linkList(piece.links)];
    case "table":
      return [tableOf(piece, piece === mainTable)];
    case "tree":
      return [treeFigure(piece)];
    case "bars":
      return [barsFigure(piece)];
    case "plane":
      return [planeFigure(piece)];
  }
}

/**
 * On a wide screen the words are beside the charts. On a narrow one, the first chart follows the first verdict.
 * @param {HTMLElement[]} words
 * @param {HTMLElement[]} charts
 */
function sideBySide(words, charts) {
  const hasFindings = words.some((it) => it.matches(".finding"));
  if (words.length === 0 || (charts.length > 1 && !hasFindings)) {
    return [...words, html("div", { class: "charts" }, ...charts)];
  }
  const end = words.findIndex((it) => it.matches(".verdict, .finding")) + 1 || words.length;
  const parts = [words.slice(0, end), charts, words.slice(end)].map((part) => html("div", {}, ...part));
  return [html("div", { class: "lead" }, ...parts)];
}

/**
 * Moves what follows words and their chart up under the shorter of the two, as long as it fits there.
 * @param {Element} lead
 */
export function fillGap(lead) {
  const [, charts, words] = lead.children;
  if (!charts || !words || getComputedStyle(lead).display !== "grid") return;
  const bottom = (/** @type {Element} */ column) => column.getBoundingClientRect().bottom;
  const [shorter, longer] = bottom(words) < bottom(charts) ? [words, charts] : [charts, words];
  while (bottom(shorter) < bottom(longer) - 60) {
    const heading = lead.nextElementSibling?.matches("h2") ? [lead.nextElementSibling] : [];
    const next = (heading[0] ?? lead).nextElementSibling;
    const grid = next?.querySelector("table");
    const isTooLarge = grid && (grid.offsetWidth > shorter.clientWidth || next?.querySelector("input"));
    if (!next || isTooLarge || next.matches(".lead, .charts, .title")) return;
    shorter.append(...heading, next);
    while (lead.nextElementSibling?.matches("p.note")) shorter.append(lead.nextElementSibling);
  }
}

/** @param {Piece[]} pieces */
export function sectionOf(pieces) {
  const tables = pieces.filter((piece) => piece.is === "table");
  const mainTable =
    tables.find((table) => table.name === "timers") ??
    tables.toSorted((a, b) => (b.columns[0]?.cells.length ?? 0) - (a.columns[0]?.cells.length ?? 0))[0];
  const section = html("section");
  /** @type {HTMLElement[]} */
  let words = [];
  /** @type {HTMLElement[]} */
  let charts = [];
  const flush = () => {
    section.append(...(charts.length ? sideBySide(words, charts) : words));
    [words, charts] = [[], []];
  };
  for (const piece of pieces) {
    const elements = elementsOf(piece, mainTable);
    if (piece.is === "bars" || piece.is === "plane") {
      charts.push(...elements);
      continue;
    }
    // The warnings before a section's first title belong with it.
    const isNewPart = piece.is === "title" && section.hasChildNodes();
    if (charts.length > 0 || isNewPart || !WORDS.includes(piece.is)) flush();
    if (WORDS.includes(piece.is)) words.push(...elements);
    else section.append(...elements);
  }
  flush();
  return section;
}
