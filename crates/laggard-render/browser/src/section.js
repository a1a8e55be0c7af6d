import { linked } from "./address.js";
import { barsFigure, planeFigure } from "./chart.js";
import { factList, html } from "./dom.js";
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
    html("p", {}, lead && html("b", {}, `${lead} `), text),
    advice && html("p", { class: "advice" }, advice),
    linkList(links),
    html("details", {}, html("summary", {}, "Evidence"), factList(evidence)),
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
      return [html("p", { class: "verdict" }, piece.text)];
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
  if (words.length === 0) return html("div", { class: "charts" }, ...charts);
  const end = words.findIndex((it) => it.matches(".verdict, .finding")) + 1 || words.length;
  return html(
    "div",
    { class: "lead" },
    html("div", {}, ...words.slice(0, end)),
    html("div", { class: "beside" }, ...charts.slice(0, 1)),
    html("div", {}, ...words.slice(end)),
    charts.length > 1 && html("div", { class: "further" }, ...charts.slice(1)),
  );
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
    section.append(...(charts.length ? [sideBySide(words, charts)] : words));
    [words, charts] = [[], []];
  };
  for (const piece of pieces) {
    const elements = elementsOf(piece, mainTable);
    if (piece.is === "bars" || piece.is === "plane") {
      charts.push(...elements);
      continue;
    }
    if (charts.length > 0 || piece.is === "title" || !WORDS.includes(piece.is)) {
      // Caveats come before a title, and belong with what follows it.
      if (charts.length > 0 || piece.is !== "title" || section.hasChildNodes()) flush();
    }
    if (WORDS.includes(piece.is)) words.push(...elements);
    else section.append(...elements);
  }
  flush();
  return section;
}
