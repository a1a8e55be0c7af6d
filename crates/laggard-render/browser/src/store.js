// The report's data. A bundle of views is unpacked only when one of them is opened.

/** @import { Index, View } from "./data.js" */

/** @type {Index} */
export const index = JSON.parse(document.getElementById("index")?.textContent ?? "");

const bundleElements = document.querySelectorAll("script.bundle");
/** @type {Map<number, View[]>} */
const unpacked = new Map();

/** @param {string} text @returns {Promise<View[]>} */
async function unpack(text) {
  if (text.startsWith("[")) return JSON.parse(text);
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"))).json();
}

/** @param {string} key */
export async function viewOf(key) {
  const at = index.bundles[key];
  if (at === undefined) return undefined;
  const views = unpacked.get(at) ?? (await unpack(bundleElements[at]?.textContent ?? ""));
  unpacked.set(at, views);
  return views.find((view) => view.key === key);
}
