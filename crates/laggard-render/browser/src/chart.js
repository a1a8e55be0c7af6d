import { linked } from "./address.js";
import { button, html, svg } from "./dom.js";
import { pointing } from "./pointing.js";
import { index } from "./store.js";

// Charts are drawn for the width that they have, so their text is as large on a phone as on a desk.

/** @import { Axis, Bars, Curve, Fill, Mark, Plane, Spot } from "./data.js" */
/** @import { Layer } from "./pointing.js" */

const WHOLE_FRAME = 10_000;
/** In pixels, of a tick's label. */
const LETTER = { width: 7, height: 15 };
const CURVE_COLOURS = 7;
const FILL_COLOURS = 10;

class Frame {
  width = 0;
  height = 0;
  top = 8;
  left = 0;
  right = 0;
  bottom = 0;

  /** @param {Plane} plane @param {number} width */
  fit(plane, width) {
    this.width = width;
    this.height = Math.round(Math.max(230, Math.min(0.56 * width, 390)));
    this.left = 12 + LETTER.width * Math.max(1, ...plane.y.ticks.map(([, label]) => label.length));
    this.right = width - 4;
    this.bottom = this.height - 24;
  }

  /** @param {number} x */
  across(x) {
    return Math.round(10 * (this.left + ((this.right - this.left) * x) / WHOLE_FRAME)) / 10;
  }

  /** @param {number} y */
  up(y) {
    return Math.round(10 * (this.bottom - ((this.bottom - this.top) * y) / WHOLE_FRAME)) / 10;
  }

  /** @param {(Spot | Mark["at"])[]} spots */
  line(spots) {
    return spots.map(([x, y], at) => `${at ? "L" : "M"}${this.across(x)} ${this.up(y)}`).join("");
  }

  /** @param {Mark} mark @param {number} leastWidth */
  area({ at: [x0, y0, x1 = x0, y1 = y0] }, leastWidth) {
    const more = Math.max(0, leastWidth - (this.across(x1) - this.across(x0))) / 2;
    return { left: this.across(x0) - more, right: this.across(x1) + more, top: this.up(y1), bottom: this.up(y0) };
  }

  /** @param {Mark} mark */
  point({ at: [x, y] }) {
    return { left: this.across(x), right: this.across(x), top: this.up(y), bottom: this.up(y) };
  }
}

/** @param {Curve} curve @param {number} size @param {number} x @param {number} y */
function markerPath(curve, size, x, y) {
  const corners = index.markers[curve.number % index.markers.length] ?? [];
  return size
    ? `M${corners.map(([across, down]) => `${(x + size * across).toFixed(1)} ${(y + size * down).toFixed(1)}`).join("L")}z`
    : "";
}

/** @param {Curve} curve @param {Frame} frame */
function drawCurve(curve, frame) {
  const line = frame.line(curve.marks.map((mark) => mark.at));
  const whiskers = curve.marks.map(({ at: [x, , low, high] }) => {
    if (low === undefined || high === undefined) return "";
    return `M${frame.across(x) - 4} ${frame.up(low)}h8h-4V${frame.up(high)}h4h-8`;
  });
  const markers = curve.marks.map(({ at: [x, y] }) => markerPath(curve, curve.marker, frame.across(x), frame.up(y)));
  return svg(
    "g",
    { class: `curve-${curve.number % CURVE_COLOURS}` },
    svg("path", { class: "guide", d: frame.line(curve.guide) }),
    curve.width > 0 && svg("path", { class: "line", d: line, "stroke-width": curve.width }),
    svg("path", { class: "line", d: whiskers.join("") }),
    svg("path", { d: markers.join("") }),
  );
}

/** @param {Fill} fill @param {Frame} frame */
function drawFill(fill, frame) {
  const boxes = fill.marks.map((mark) => frame.area(mark, fill.leastWidth));
  const areas = boxes.map(({ left, right, top, bottom }) => `M${left} ${top}H${right}V${bottom}H${left}z`);
  const kind = fill.outline.length ? " band" : "";
  return svg("path", {
    class: `fill-${fill.number % FILL_COLOURS}${kind}`,
    d: areas.join("") + frame.line(fill.outline),
  });
}

/**
 * The ticks whose labels have room, each with the middle of its label.
 * @param {Axis} axis
 * @param {(at: number, label: string) => [number, number]} extent
 */
function labelled(axis, extent) {
  let end = -Infinity;
  return axis.ticks.flatMap(([at, label]) => {
    const [start, length] = extent(at, label);
    if (start < end) return [];
    end = start + length;
    return [{ at, label, middle: start + length / 2 }];
  });
}

/** @param {Plane} plane @param {Frame} frame */
function drawAxes(plane, frame) {
  const { left, right, top, bottom } = frame;
  const along = labelled(plane.x, (at, label) => {
    const length = LETTER.width * (label.length + 1);
    return [Math.max(0, Math.min(frame.across(at) - length / 2, frame.width - length)), length];
  });
  const upward = labelled(plane.y, (at) => [-frame.up(at) - LETTER.height / 2, LETTER.height]);
  const grid = [
    ...along.map(({ at }) => `M${frame.across(at)} ${top}V${bottom + 4}`),
    ...upward.map(({ at }) => `M${left - 4} ${frame.up(at)}H${right}`),
  ];
  return [
    svg("path", { class: "grid", d: grid.join("") }),
    svg("path", { class: "frame", d: `M${left} ${top}V${bottom}H${right}` }),
    ...along.map(({ label, middle }) => svg("text", { x: middle, y: bottom + 18, "text-anchor": "middle" }, label)),
    ...upward.map(({ at, label }) => svg("text", { x: left - 7, y: frame.up(at) + 4, "text-anchor": "end" }, label)),
  ];
}

/** @param {string} kind @param {...(SVGElement | false)} shapes */
function swatch(kind, ...shapes) {
  return svg("svg", { class: kind, width: 24, height: 14, "aria-hidden": "true" }, ...shapes);
}

/** @param {Curve | Fill} series */
function swatchOf(series) {
  if ("outline" in series) return swatch(`fill-${series.number % FILL_COLOURS}`, svg("path", { d: "M4 1h16v12h-16z" }));
  return swatch(
    `curve-${series.number % CURVE_COLOURS}`,
    series.width > 0 && svg("path", { class: "line", d: "M0 7h24", "stroke-width": 2 }),
    svg("path", { d: markerPath(series, Math.min(series.marker, 1), 12, 7) }),
  );
}

/** @param {Plane} plane */
export function planeFigure(plane) {
  const frame = new Frame();
  const picture = svg("svg", { "aria-hidden": "true" });
  const label = `${plane.title}. Arrow keys go through its marks, and Enter opens a mark's run.`;
  const plot = html("div", { class: "plot", tabindex: 0, role: "application", "aria-label": label }, picture);
  const inOrder = [...plane.curves.toSorted((a, b) => a.number - b.number), ...plane.fills];
  /** @type {(series: Curve | Fill) => Layer} */
  const layerOf = (series) => ({
    name: series.name,
    isPoint: !("outline" in series),
    isHidden: false,
    marks: series.marks,
    boxOf: (mark) => ("outline" in series ? frame.area(mark, series.leastWidth) : frame.point(mark)),
  });
  const layers = new Map(inOrder.map((series) => [series, layerOf(series)]));
  const draw = () => {
    const isShown = (/** @type {Curve | Fill} */ series) => !layers.get(series)?.isHidden;
    picture.setAttribute("viewBox", `0 0 ${frame.width} ${frame.height}`);
    picture.replaceChildren(
      ...drawAxes(plane, frame),
      ...plane.fills.filter(isShown).map((fill) => drawFill(fill, frame)),
      ...plane.curves.filter(isShown).map((curve) => drawCurve(curve, frame)),
    );
  };
  const fit = () => {
    if (plot.clientWidth === 0 || plot.clientWidth === frame.width) return;
    frame.fit(plane, plot.clientWidth);
    draw();
  };
  plot.addEventListener("placed", fit);
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(plot);

  const entries = [...layers].filter(([series]) => series.name);
  const keys = entries.map(([series, layer]) => {
    const toggle = () => {
      layer.isHidden = !layer.isHidden;
      key.ariaPressed = String(!layer.isHidden);
      draw();
    };
    const key = button({ "aria-pressed": "true" }, toggle, swatchOf(series), series.name);
    return key;
  });
  const guide =
    plane.curves.some((curve) => curve.guide.length > 0) &&
    html("span", {}, swatch("curve-0", svg("path", { class: "guide", d: "M0 7h24" })), plane.guideName);
  return html(
    "figure",
    {},
    html("figcaption", {}, plane.title),
    html("div", { class: "axis" }, plane.y.label),
    plot,
    html("div", { class: "axis along" }, plane.x.label),
    pointing(plot, [...layers.values()]),
    html("div", { class: "legend" }, ...keys, guide),
  );
}

/** @param {Bars} chart */
export function barsFigure(chart) {
  const percent = (/** @type {number} */ length) => `${(100 * length) / WHOLE_FRAME}%`;
  const rows = chart.bars.map(({ name, text, link, span: [start, end], fill }) => {
    const bar = html("i", {
      class: `fill-${fill}`,
      style: `margin-left: ${percent(start)}; width: ${percent(end - start)}`,
    });
    return html("li", {}, html("span", {}, linked(name, link)), html("b", {}, text), html("div", {}, bar));
  });
  return html("figure", {}, html("figcaption", {}, chart.title), html("ul", { class: "bars" }, ...rows));
}
