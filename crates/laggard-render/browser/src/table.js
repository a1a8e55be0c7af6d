import { here, hrefOf, linked, remember } from "./address.js";
import { button, html } from "./dom.js";

// A table that can be sorted, searched and filtered. Its first rows are drawn, and the rest when asked or printed.

/** @import { Column, Link, Table } from "./data.js" */

const FIRST_ROWS = 40;
const FEWEST_TO_SEARCH = 12;
/** In characters: a column up to the first is never wrapped, and a cell past the second is folded. */
const CELL = { short: 14, long: 400 };
const naturally = new Intl.Collator("en", { numeric: true }).compare;

/** Empty cells go last either way. @param {Column} column @param {number} direction */
function rowOrder({ cells, order, isText }, direction) {
  const numbers = order ?? (isText ? undefined : cells.map(Number.parseFloat));
  return (/** @type {number} */ a, /** @type {number} */ b) =>
    Number(!cells[a]) - Number(!cells[b]) ||
    direction * (numbers ? (numbers[a] ?? 0) - (numbers[b] ?? 0) : naturally(cells[a] ?? "", cells[b] ?? ""));
}

/** @param {string} text @param {Link | null | undefined} link */
function cellContent(text, link) {
  if (text.length <= CELL.short && !link) return text;
  if (text.length <= CELL.long || link) return linked(text, link);
  return html("details", {}, html("summary", {}, `${text.slice(0, 40)} … ${text.slice(-40)}`), text);
}

/** @param {Table} table */
function saver({ name, csv }) {
  const save = () => {
    const href = URL.createObjectURL(new Blob([csv ?? ""], { type: "text/csv" }));
    html("a", { href, download: `${name}.csv` }).click();
  };
  return csv !== undefined && button({ class: "plain" }, save, "Save as CSV");
}

/** The ticks by which experiments are picked, and the way to their comparison. */
function picker() {
  const picked = new Set(here().getAll("pick"));
  const way = html("span", { class: "picked", role: "status" });
  const update = () => {
    /** @type {Link} */
    const link = [...picked].map((name) => ["compare", name]);
    const compare = html("a", { class: "action", href: hrefOf(link) }, `Compare these ${picked.size}`);
    way.replaceChildren(picked.size > 1 ? compare : "Tick two or more to compare them.");
  };
  update();
  /** @param {string} name */
  const tick = (name) => {
    const box = html("input", { type: "checkbox", "aria-label": `Compare ${name}`, checked: picked.has(name) });
    box.addEventListener("change", () => {
      picked[box.checked ? "add" : "delete"](name);
      remember("pick", [...picked]);
      update();
    });
    return box;
  };
  return { way, tick };
}

/** @param {string} factor @param {(string | null)[]} values */
function factorChoice(factor, values) {
  const names = [...new Set(values)].flatMap((value) => (value ? [value] : [])).sort(naturally);
  const select = html(
    "select",
    {},
    html("option", { value: "" }, "any"),
    ...names.map((value) => html("option", { value }, value)),
  );
  select.value = names.find((name) => name === here().get(`where ${factor}`)) ?? "";
  select.addEventListener("change", () => remember(`where ${factor}`, [select.value]));
  const allows = (/** @type {number} */ row) => !select.value || values[row] === select.value;
  return { element: html("label", {}, `${factor} `, select), allows };
}

/**
 * @param {Table} table
 * @param {boolean} isMain Its search, and the timer to point out in it, are in the address.
 */
export function tableOf(table, isMain) {
  const { columns } = table;
  const names = columns[0]?.cells ?? [];
  let rows = [...names.keys()];
  let isWhole = false;
  const timer = isMain ? here().get("timer") : null;
  const pointedOut = new Set(
    rows.filter(
      (row) =>
        timer !== null &&
        columns.some((it, at) => it.cells[row] === timer && (at === 0 || it.heading === "whole name")),
    ),
  );
  const picking = table.factors && picker();
  const choices = (table.factors ?? []).map(([factor, values]) => factorChoice(factor, values));
  const search = html("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": `Search the table of ${table.name}`,
  });
  search.value = (isMain && here().get("find")) || "";
  const [body, status] = [html("tbody"), html("span", { class: "note", role: "status" })];

  const kinds = columns.map(({ cells, isText }) => {
    const longest = cells.reduce((most, cell) => Math.max(most, cell.length), 0);
    if (!isText || longest <= CELL.short) return { class: isText && "text" };
    return { class: "text wrapped", style: `--longest: ${Math.min(longest, 30)}ch` };
  });
  /** @param {number} row */
  const rowElement = (row) => {
    const cells = columns.map(({ cells, grades }, at) => {
      const text = cells[row] ?? "";
      const content = cellContent(text.trimStart(), at === 0 ? table.links?.[row] : null);
      if (at > 0) return html("td", grades?.[row] ? { class: grades[row] } : kinds[at], content);
      const heading = html("th", { scope: "row", ...kinds[at] }, picking?.tick(text), content);
      if (text.startsWith(" ")) heading.style.paddingLeft = `${0.55 + 0.5 * text.search(/\S|$/)}rem`;
      return heading;
    });
    return html("tr", pointedOut.has(row) ? { class: "pointed-out", tabindex: -1 } : {}, ...cells);
  };
  /** @param {boolean} isPrinted */
  const draw = (isPrinted = false) => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const textOf = (/** @type {number} */ row) =>
      columns
        .map((it) => it.cells[row])
        .join("\n")
        .toLowerCase();
    const matching = rows.filter(
      (row) => choices.every((it) => it.allows(row)) && words.every((word) => textOf(row).includes(word)),
    );
    const shown = matching.filter((row, at) => isWhole || isPrinted || at < FIRST_ROWS || pointedOut.has(row));
    body.replaceChildren(...shown.map(rowElement));
    const quoted = words.map((word) => `“${word}”`).join(" and ");
    const filters = [quoted && `have ${quoted}`, choices.length > 0 && !quoted && "match"].filter(Boolean).join("");
    status.textContent = [
      matching.length < rows.length && `${matching.length || "None"} of ${rows.length} rows ${filters}.`,
      shown.length < matching.length && `${shown.length} of ${matching.length} are shown.`,
      timer !== null && pointedOut.size === 0 && `${timer} is not among these rows.`,
    ]
      .filter(Boolean)
      .join(" ");
    showAll.hidden = shown.length === matching.length;
  };
  const showAll = button(
    { class: "plain" },
    () => {
      isWhole = true;
      scroller.classList.add("whole");
      draw();
      scroller.focus();
    },
    "Show all",
  );

  // Sorting would take indented rows from their parents.
  const isSortable = rows.length > 2 && !names.some((name) => name.startsWith(" "));
  const headings = columns.map((column, at) => {
    const sort = () => {
      const isAscending = heading.ariaSort
        ? heading.ariaSort === "descending"
        : Boolean(column.isText && !column.order);
      rows = [...names.keys()].sort(rowOrder(column, isAscending ? 1 : -1));
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = isAscending ? "ascending" : "descending";
      draw();
    };
    const title = column.heading || html("span", { class: "unseen" }, "remark");
    /** @type {HTMLTableCellElement} */
    const heading = html(
      "th",
      { scope: "col", ...kinds[at] },
      isSortable && column.heading ? button({}, sort, title) : title,
    );
    return heading;
  });
  const grid = html("table", {}, html("thead", {}, html("tr", {}, ...headings)), body);
  const scroller = html(
    "div",
    { class: "rows", tabindex: 0, role: "group", "aria-label": `Table of ${table.name}` },
    grid,
  );
  const beyond = html("span", { class: "note beyond", hidden: true }, "More columns to the right →");
  const tellOfMore = () => {
    beyond.hidden = scroller.scrollLeft + scroller.clientWidth >= scroller.scrollWidth - 2;
  };
  scroller.addEventListener("scroll", tellOfMore);
  new ResizeObserver(() => requestAnimationFrame(tellOfMore)).observe(scroller);
  const isSearched = rows.length >= FEWEST_TO_SEARCH || search.value !== "";
  const controls = html(
    "div",
    { class: "controls" },
    isSearched && search,
    ...choices.map((it) => it.element),
    picking?.way,
  );
  controls.addEventListener("input", () => draw());
  search.addEventListener("input", () => isMain && remember("find", [search.value]));
  const box = html(
    "div",
    { class: "table", "data-name": table.name },
    controls,
    beyond,
    scroller,
    html("div", { class: "foot" }, status, showAll, saver(table)),
  );
  box.addEventListener("printing", (event) => draw(event instanceof CustomEvent && event.detail));
  draw();
  return box;
}
