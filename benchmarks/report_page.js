// Usage: node report_page.js REPEATS PAGE...
// For each page, the median milliseconds until Chromium has painted it, and until it has painted another view.

import { pathToFileURL } from "node:url";
import { launch } from "../tests/browser/browsers.js";

const [repeats, ...files] = process.argv.slice(2);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** In the page: waits until the address is shown and painted, and gives the time since `start`. */
async function painted(start) {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  do await frame();
  while (document.querySelector("main").dataset.shown !== location.hash);
  return performance.now() - start;
}

/** In the page: the addresses of four runs, spread over the report so that each has to be unpacked. */
function someRuns() {
  const keys = Object.keys(JSON.parse(document.getElementById("index").textContent).bundles);
  const runs = keys.filter((key) => key.startsWith("run=")).map((key) => key.slice("run=".length));
  const hashOf = (quarter) => `#${new URLSearchParams({ run: runs[(quarter * runs.length) >> 2], tab: "Timers" })}`;
  return { runs: runs.length, hashes: [0, 1, 2, 3].map(hashOf) };
}

const browser = await launch("chromium");
const results = files.map(() => ({ open: [], changes: [], runs: 0 }));
for (let round = 0; round <= Number(repeats); round++) {
  for (const [at, file] of files.entries()) {
    const page = await browser.newPage();
    await page.goto(pathToFileURL(file).href, { waitUntil: "domcontentloaded" });
    const open = await page.evaluate(painted, 0);
    const { runs, hashes } = await page.evaluate(someRuns);
    const home = await page.evaluate(() => location.hash);
    let changes = 0;
    for (const hash of [...hashes, home]) {
      changes += await page.evaluate(`{
        const start = performance.now();
        location.hash = ${JSON.stringify(hash)};
        (${painted})(start);
      }`);
    }
    await page.close();
    if (round === 0) continue;
    results[at].open.push(open);
    results[at].changes.push(changes / (hashes.length + 1));
    results[at].runs = runs;
  }
}
await browser.close();
const medians = results.map(({ open, changes, runs }) => ({
  open: median(open),
  "change view": median(changes),
  runs,
}));
console.log(JSON.stringify(medians));
