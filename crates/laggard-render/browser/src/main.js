import { here, hrefOf, keyOf, linked, subjectOf } from "./address.js";
import { breakable, factList, html } from "./dom.js";
import { fillGap, sectionOf } from "./section.js";
import { index, viewOf } from "./store.js";

// Shows the view that the address names.

/** @import { Labelled, Link, View } from "./data.js" */

const main = document.querySelector("main") ?? document.body;
const positions = new Map(index.experiments.map(([name], at) => [name, at]));
let shownKey = "";

/** @param {string} title @param {string} why @returns {View} */
function absent(title, why) {
  const sections = [{ title: "", elements: [{ is: /** @type {const} */ ("text"), text: why }] }];
  return { key: "", title, trail: [[index.title, index.start]], sections, lacking: [] };
}

/** @param {string[]} names */
async function comparisonOf(names) {
  const inOrder = names.toSorted((a, b) => (positions.get(a) ?? 0) - (positions.get(b) ?? 0));
  return viewOf(keyOf(inOrder.map((name) => ["compare", name])));
}

/** @param {string} first @param {string} other */
async function pairOf(first, other) {
  const [one, another] = [first, other].map((name) => index.experiments[positions.get(name) ?? -1]?.[1]);
  const { view, comparison, ofUnlikePrograms } = index.absences;
  const why = one === undefined || another === undefined ? view : one === another ? comparison : ofUnlikePrograms;
  return (await comparisonOf([first, other])) ?? absent(`${first} and ${other}`, why);
}

/** Experiments that were not compared all together are each set beside the first. @param {string[]} names */
async function picked([first = "", ...others]) {
  const pairs = await Promise.all(others.map((other) => pairOf(first, other)));
  if (pairs.length === 1 && pairs[0]) return pairs[0];
  const elements = pairs.flatMap(({ title, sections }) => [
    { is: /** @type {const} */ ("heading"), text: title },
    ...sections.flatMap((section) => section.elements),
  ]);
  return { ...absent(`${first} beside ${others.join(", ")}`, ""), sections: [{ title: "", elements }] };
}

/** @param {Link} subject */
async function viewAt(subject) {
  const names = subject.filter(([name]) => name === "compare").map(([, value]) => value);
  if (names.length > 1) return (await comparisonOf(names)) ?? picked(names);
  return (await viewOf(keyOf(subject))) ?? absent(subject[0]?.[1] ?? "", index.absences.view);
}

/** @param {Labelled<Link>[]} trail */
function trailOf(trail) {
  return (
    trail.length > 0 &&
    html("nav", { class: "trail", "aria-label": "Up" }, ...trail.map(([text, link]) => linked(text, link)))
  );
}

async function show() {
  if (subjectOf(here()).length === 0) history.replaceState(null, "", hrefOf(index.start));
  const [hash, subject, tab] = [location.hash, subjectOf(here()), here().get("tab")];
  const view = await viewAt(subject);
  if (hash !== location.hash) return;
  const open = view.sections.find((section) => section.title === tab) ?? view.sections[0];
  const tabs = view.sections.map(({ title }) =>
    html("a", { href: hrefOf([...subject, ["tab", title]]), "aria-current": title === open?.title && "page" }, title),
  );
  const heading = html("h1", { tabindex: -1 }, ...breakable(view.title));
  const unopened = view.lacking.filter(([title]) => title === tab);
  const lacking = view.lacking.length > 0 && open === view.sections[0];
  main.replaceChildren(
    html(
      "header",
      {},
      trailOf(view.trail),
      heading,
      tabs.length > 1 && html("nav", { class: "tabs", "aria-label": "Sections" }, ...tabs),
    ),
    ...unopened.map(([title, why]) => html("p", { class: "note warning" }, `There is no section ${title}. ${why}`)),
    sectionOf(open?.elements ?? []),
    html("footer", {}, lacking && html("h2", {}, "Not in this view"), lacking && factList(view.lacking)),
  );
  document.title = `${view.title} · Laggard`;
  for (const part of main.querySelectorAll(".plot")) part.dispatchEvent(new Event("placed"));
  for (const lead of main.querySelectorAll(".lead")) fillGap(lead);
  const row = main.querySelector(".pointed-out");
  const place = row ?? (shownKey === keyOf(subject) ? main.querySelector("[aria-current]") : null) ?? heading;
  if (place instanceof HTMLElement && (shownKey || row)) place.focus({ preventScroll: true });
  scrollTo(0, history.state?.scrolled ?? 0);
  if (history.state?.scrolled === undefined) row?.scrollIntoView({ block: "center" });
  shownKey = keyOf(subject);
  main.dataset.shown = hash;
}

/** @param {boolean} detail */
function setPrinting(detail) {
  for (const table of main.querySelectorAll(".table")) table.dispatchEvent(new CustomEvent("printing", { detail }));
}

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
// Before anything that can lead away, so that Back returns to the same place.
for (const kind of ["pointerdown", "keyup"]) {
  addEventListener(kind, () => main.dataset.shown && history.replaceState({ scrolled: scrollY }, ""));
}
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
show();
