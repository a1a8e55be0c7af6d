import { hrefOf, linked } from "./address.js";
import { html } from "./dom.js";

// Choosing a chart's marks by mouse, touch or keyboard, and saying what the chosen one means.

/** @import { Mark } from "./data.js" */
/** @typedef {{ left: number, right: number, top: number, bottom: number }} Box */
/** @typedef {{ name: string, isPoint: boolean, isHidden: boolean, marks: Mark[], boxOf: (mark: Mark) => Box }} Layer */
/** @typedef {{ layer: Layer, mark: Mark }} Choice */

/** In pixels. A finger is less exact than a mouse. */
const REACH = { mouse: 18, finger: 30 };
const PAGE_OF_MARKS = 10;

/** @param {Box} box @param {number} x @param {number} y */
function distance(box, x, y) {
  return Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom));
}

/** @param {Layer[]} layers @param {number} x @param {number} y @param {number} reach */
function nearest(layers, x, y, reach) {
  /** @type {Choice | undefined} */
  let found;
  let least = reach;
  for (const layer of layers) {
    for (const mark of layer.marks) {
      // A point on top of an area is what the reader aims at.
      const far = distance(layer.boxOf(mark), x, y) - (layer.isPoint ? 6 : 0);
      if (far < least) [found, least] = [{ layer, mark }, far];
    }
  }
  return found;
}

/** @param {Layer[]} layers @param {Choice} choice @param {string} key @returns {Choice | undefined} */
function moved(layers, { layer, mark }, key) {
  const along = {
    ArrowRight: 1,
    ArrowLeft: -1,
    PageDown: PAGE_OF_MARKS,
    PageUp: -PAGE_OF_MARKS,
    End: Infinity,
    Home: -Infinity,
  }[key];
  if (along) {
    const next = layer.marks[Math.max(0, Math.min(layer.marks.indexOf(mark) + along, layer.marks.length - 1))];
    return next && { layer, mark: next };
  }
  const across = { ArrowDown: 1, ArrowUp: -1 }[key];
  const other = across && layers.at((layers.indexOf(layer) + across) % layers.length);
  if (!other) return undefined;
  const { left, right, top } = layer.boxOf(mark);
  // The mark at the same place along the chart, whatever its height.
  const off = (/** @type {Mark} */ it) => {
    const box = other.boxOf(it);
    return Math.abs(box.left + box.right - left - right) + Math.abs(box.top - top) / 1000;
  };
  return { layer: other, mark: other.marks.reduce((best, it) => (off(it) < off(best) ? it : best)) };
}

/**
 * Makes the marks in `plot` answer. Returns the line that says what the chosen one means.
 * @param {HTMLElement} plot
 * @param {Layer[]} allLayers
 */
export function pointing(plot, allLayers) {
  const readout = html("p", { class: "readout", "aria-live": "polite" });
  readout.append(html("span", { class: "note" }, "Point at a mark or tap it, or use the arrow keys."));
  const ring = plot.appendChild(html("div", { class: "ring", hidden: true }));
  const layers = () => allLayers.filter((layer) => !layer.isHidden && layer.marks.length > 0);
  /** @type {Choice | undefined} */
  let chosen;

  /** @param {Choice | undefined} choice */
  const choose = (choice) => {
    if (!choice || choice.mark === chosen?.mark) return;
    chosen = choice;
    const { layer, mark } = choice;
    const { left, right, top, bottom } = layer.boxOf(mark);
    const margin = layer.isPoint ? 9 : 2;
    ring.hidden = false;
    ring.classList.toggle("round", layer.isPoint);
    ring.style.cssText = `left: ${left - margin}px; top: ${top - margin}px; width: ${right - left + 2 * margin}px; height: ${bottom - top + 2 * margin}px`;
    const way = mark.link ? [" · ", linked(`Open ${mark.link[0]?.[1]}`, mark.link)] : [];
    readout.replaceChildren(html("b", {}, layer.name && `${layer.name}: `), mark.text, ...way);
  };
  /** @param {PointerEvent} event */
  const under = (event) => {
    const { left, top } = plot.getBoundingClientRect();
    const reach = event.pointerType === "mouse" ? REACH.mouse : REACH.finger;
    return nearest(layers(), event.clientX - left, event.clientY - top, reach);
  };
  /** @param {Choice | undefined} choice */
  const follow = (choice) => choice?.mark.link && location.assign(hrefOf(choice.mark.link));

  plot.addEventListener("pointermove", (event) => {
    const choice = under(event);
    plot.style.cursor = choice?.mark.link ? "pointer" : "";
    choose(choice);
  });
  plot.addEventListener("pointerup", (event) => {
    choose(under(event));
    // A finger cannot hover, so a tap only reads the mark out, with its link.
    if (event.pointerType === "mouse" && event.button === 0) follow(under(event));
  });
  plot.addEventListener("focus", () => {
    const [layer] = layers();
    if (!chosen && layer?.marks[0] && plot.matches(":focus-visible")) choose({ layer, mark: layer.marks[0] });
  });
  plot.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") follow(chosen);
    const [layer] = layers();
    const from = chosen && !chosen.layer.isHidden ? chosen : layer?.marks[0] && { layer, mark: layer.marks[0] };
    const next = from && moved(layers(), from, event.key);
    if (next) event.preventDefault();
    choose(next);
  });
  new ResizeObserver(() => {
    ring.hidden = true;
    chosen = undefined;
  }).observe(plot);
  return readout;
}
