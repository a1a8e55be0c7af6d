import { here, linked, subjectOf } from "./address.js";
import { button, html } from "./dom.js";

// A call tree as bars that lie within their parents'. It is one stop of the Tab key, and the arrows move in it.

/** @import { Link, Tree } from "./data.js" */
/** @typedef {{ name: string, start: number, width: number, meaning: string, depth: number, parent?: Twig, children: Twig[] }} Twig */

const TREE_ROW = 28;
/** Of the width that is shown. */
const NARROWEST = 0.002;
const TINTS = 4;

/** @param {Tree} tree */
function twigsOf(tree) {
  /** @type {Twig} */
  const top = { name: "", start: 0, width: 10_000_000, meaning: "", depth: -1, children: [] };
  /** @type {Twig[]} */
  const all = [];
  for (const [name, at, start, width, meaning] of tree.branches) {
    const parent = (at !== null && all[at]) || top;
    const twig = { name, start, width, meaning, parent, depth: parent.depth + 1, children: [] };
    parent.children.push(twig);
    all.push(twig);
  }
  return top;
}

/** @param {Tree} tree */
export function treeFigure(tree) {
  const top = twigsOf(tree);
  const box = html("div", { class: "icicle", role: "toolbar", "aria-label": "Call tree" });
  const hint = "Click a bar to zoom in, and again to zoom out. The arrow keys move among the bars, and Enter zooms.";
  const readout = html("p", { class: "readout", "aria-live": "polite" }, html("span", { class: "note" }, hint));
  /** @type {Map<Twig, HTMLButtonElement>} */
  const bars = new Map();

  /** @param {Twig} twig */
  const readOut = ({ name, meaning }) => {
    /** @type {Link} */
    const row = [...subjectOf(here()), ["tab", "Timers"], ["timer", name]];
    readout.replaceChildren(html("b", {}, `${name}: `), meaning, " · ", linked("See its row", row));
  };
  /** @param {Twig} twig @param {Twig} zoomed */
  const addBar = (twig, zoomed) => {
    const isOuter = twig.depth < zoomed.depth;
    const [left, width] = isOuter ? [0, 1] : [(twig.start - zoomed.start) / zoomed.width, twig.width / zoomed.width];
    const tint = [...twig.name].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % TINTS;
    const attributes = {
      class: isOuter ? "outer" : `tint-${tint}`,
      style: `left: ${100 * left}%; width: ${100 * width}%; top: ${TREE_ROW * twig.depth}px`,
      tabindex: -1,
      "aria-label": `${twig.name}: ${twig.meaning}`,
    };
    const press = () => {
      zoom(twig === zoomed ? (twig.parent ?? top) : twig);
      bars.get(twig)?.focus();
    };
    // A narrow bar loses the middle of its name, since names differ at both ends.
    const half = Math.ceil(twig.name.length / 2);
    const ends = [html("span", {}, twig.name.slice(0, half)), html("span", {}, html("bdi", {}, twig.name.slice(half)))];
    const bar = button(attributes, press, html("span", {}, ...ends));
    bar.addEventListener("pointerenter", () => readOut(twig));
    bar.addEventListener("focus", () => {
      for (const other of bars.values()) other.tabIndex = other === bar ? 0 : -1;
      readOut(twig);
    });
    bar.addEventListener("keydown", (event) => {
      const row = [...bars.keys()].filter((other) => other.depth === twig.depth).sort((a, b) => a.start - b.start);
      const at = row.indexOf(twig);
      const ways = {
        ArrowUp: twig.parent,
        ArrowDown: twig.children.find((it) => bars.has(it)),
        ArrowLeft: row[at - 1],
        ArrowRight: row[at + 1],
      };
      const way = Object.entries(ways).find(([key]) => key === event.key);
      if (!way || event.altKey) return;
      event.preventDefault();
      if (way[1]) bars.get(way[1])?.focus();
    });
    bars.set(twig, bar);
  };
  /** @param {Twig} zoomed */
  const zoom = (zoomed) => {
    bars.clear();
    for (let outer = zoomed; outer.parent; outer = outer.parent) addBar(outer, zoomed);
    const pending = [...zoomed.children];
    for (const twig of pending) {
      // The bar that was pressed has to stay, to keep the focus.
      if (twig.width < NARROWEST * zoomed.width && twig.parent !== zoomed) continue;
      addBar(twig, zoomed);
      pending.push(...twig.children);
    }
    box.replaceChildren(...bars.values());
    box.firstElementChild?.setAttribute("tabindex", "0");
    box.style.height = `${TREE_ROW * (1 + Math.max(0, ...[...bars.keys()].map((twig) => twig.depth)))}px`;
  };
  zoom(top);
  return html("figure", { class: "tree" }, readout, box);
}
