// What holds for every kind of view: it fits, it can be read, and it can be printed.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import axe from "axe-core";
import { FOLDER, LONG, reportOf, STEPS } from "./folder.js";
import { inBrowsers } from "./reader.js";

const VIEWS = [
  ...["view=folder", "experiment=birch", "experiment=nightly", "compare=alder&compare=birch", "run=birch/np128"].map(
    (place) => `${FOLDER}#${place}`,
  ),
  ...[
    "examples/coupled/e3sm_timing.pond.1001.300501-100000",
    "fixtures/timestamps/solver",
    "fixtures/darshan/halo-np4-slow-rank2.darshan",
  ].map((path) => reportOf(path)),
];

function flaws() {
  const heights = [...document.querySelectorAll(".plot text")].map((label) => label.getBoundingClientRect().height);
  return [
    document.documentElement.scrollWidth > innerWidth && "it is too wide",
    heights.some((height) => height < 12) && "a label is too small",
  ].filter(Boolean);
}

async function everySectionIsSound(reader, isDark) {
  for (const address of VIEWS) {
    await reader.open(address);
    assert.equal(await reader.page.evaluate(() => matchMedia("(prefers-color-scheme: dark)").matches), isDark);
    await reader.page.evaluate(axe.source);
    for (const tab of [undefined, ...(await reader.texts(".tabs a")).slice(1)]) {
      if (tab) await reader.follow(tab, ".tabs a");
      const { violations } = await reader.page.evaluate(() =>
        globalThis.axe.run({ resultTypes: ["violations"], preload: false }),
      );
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      const found = [
        ...serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        ...(await reader.page.evaluate(flaws)),
      ];
      assert.deepEqual(found, [], await reader.address());
    }
  }
}

inBrowsers(
  "Dark",
  { widths: [400], isDark: true },
  {
    "every section fits and is accessible": (reader) => everySectionIsSound(reader, true),
  },
);

inBrowsers(
  "Light",
  { widths: [1920] },
  {
    "every section fits and is accessible": (reader) => everySectionIsSound(reader, false),

    async "a filtered table prints every row and column, under headings on each sheet"(reader) {
      const printed = async (words) => {
        await reader.open(`${FOLDER}#run=birch/np128&tab=Timers&find=${words}`);
        const pdf = await reader.page.pdf({ format: "A4" });
        return execFileSync("pdftotext", ["-layout", "-", "-"], { input: pdf, encoding: "utf8" });
      };
      const sheets = (await printed("step")).split("\f").filter((sheet) => / step \d/.test(sheet));
      assert.ok(sheets.length > 1);
      for (const sheet of sheets) assert.match(sheet, /timer +share.* inside/);
      assert.equal(sheets.join("").match(/(odd|even) step \d+ .* total$/gm).length, STEPS);
      const long = await printed("aerosols");
      assert.ok(
        long.includes(LONG.slice(0, 20)) && /band_\s*2/.test(long) && long.match(/ total$/gm).length === 2,
        long,
      );
    },
  },
);
