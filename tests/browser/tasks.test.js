// What readers come to a report for.

import assert from "node:assert/strict";
import { FOLDER, HOSTILE, LONG, reportOf, STEPS } from "./folder.js";
import { inBrowsers } from "./reader.js";

const TIMERS = `${FOLDER}#run=birch/np128&tab=Timers`;
const NAMES = "[data-name=timers] tbody th";

inBrowsers(
  "Tasks",
  { widths: [400, 1920] },
  {
    async "go from a finding to its timer, send that on, and come back"(reader) {
      await reader.open(FOLDER);
      assert.match(await reader.text(".finding"), /^birch is 93% slower than alder at 128 ranks/);
      await reader.follow("in the run");
      await reader.open(await reader.address());
      assert.equal(await reader.text("h1"), "birch/np128");
      assert.deepEqual(await reader.texts(".pointed-out th"), [HOSTILE]);
      await reader.follow("birch", ".trail a");
      await reader.follow("Prediction");
      await reader.back();
      assert.equal(await reader.text("[aria-current]"), "Scaling");
      await reader.back();
      assert.deepEqual(await reader.texts(".pointed-out th"), [HOSTILE]);
    },

    async "filter the experiments, and sort them by size"(reader) {
      await reader.open(FOLDER);
      const names = "[data-name=experiments] tbody th";
      await reader.click("th button", "sizes");
      assert.deepEqual(await reader.texts(names), ["alder", "birch", "nightly"]);
      await reader.page.select(".controls select", "birch");
      await reader.open(await reader.address());
      assert.deepEqual(await reader.texts(names), ["birch"]);
      assert.equal(await reader.text(".foot .note"), "1 of 3 rows match.");
    },

    async "compare the experiments that they tick"(reader) {
      await reader.open(FOLDER);
      for (const name of ["birch", "alder"]) await reader.page.click(`[aria-label="Compare ${name}"]`);
      await reader.follow("Compare these 2");
      assert.equal(await reader.text("h1"), "birch against alder");
      assert.equal(await reader.text(".verdict"), "alder is faster from 4 to 128 ranks.");
      await reader.back();
      await reader.page.click('[aria-label="Compare nightly"]');
      await reader.follow("Compare these 3");
      assert.deepEqual(await reader.texts("section h2"), ["birch against alder", "birch and nightly"]);
      await reader.find(".verdict", "too few timers in common");
    },

    async "read a point of the history by mouse, and open its run"(reader) {
      await reader.open(`${FOLDER}#experiment=nightly`);
      assert.match(await reader.text(".finding"), /^From 2026-03-13 on, the run is 25% slower/);
      await reader.find("svg text", "2026-03-01");
      await reader.find(".legend button", "fitted level");
      const place = await reader.placeOfMark("End");
      await reader.page.mouse.move(...place);
      assert.match(await reader.text(".readout"), /^total: 75.2 s on 2026-03-20/);
      await reader.leave(() => reader.page.mouse.click(...place));
      assert.equal(await reader.text("h1"), "nightly/2026-03-20");
    },

    async "read a point by touch, which does not lead away"(reader) {
      await reader.open(`${FOLDER}#experiment=alder`);
      await reader.page.touchscreen.tap(...(await reader.placeOfMark("End")));
      assert.match(await reader.text(".readout"), /^total: 42.9 s at 128 ranks/);
      await reader.follow("Open alder/np128", ".readout a");
    },

    async "reach a run's call tree and zoom it, by keyboard alone"(reader) {
      await reader.open(FOLDER);
      await reader.tabTo("tbody a", "birch");
      await reader.leave(() => reader.press("Enter"));
      await reader.tabTo(".plot");
      await reader.press("ArrowRight", "ArrowDown");
      assert.equal(await reader.text(".readout"), `${HOSTILE}: 60.0 s at 8 ranks · Open birch/np8`);
      await reader.leave(() => reader.press("Enter"));
      await reader.tabTo(".tabs a", "Call tree");
      await reader.leave(() => reader.press("Enter"));
      await reader.tabTo(".icicle button", "total");
      await reader.press("ArrowDown", "ArrowRight");
      const narrow = (await reader.box(":focus")).width;
      await reader.press("Enter");
      assert.ok((await reader.focused(".icicle button")).startsWith(`${HOSTILE}: mean 60.0 s`));
      assert.ok((await reader.box(":focus")).width > 5 * narrow);
      await reader.press("Enter", "ArrowLeft");
      assert.match(await reader.focused(".icicle button"), /^solve/);
    },

    async "search with two words, and be told of no match"(reader) {
      await reader.open(TIMERS);
      assert.equal(await reader.text(".foot .note"), `40 of ${STEPS + 5} are shown.`);
      await reader.page.type("[type=search]", "149 ODD");
      assert.deepEqual(await reader.texts(NAMES), ["odd step 149"]);
      await reader.page.type("[type=search]", " even");
      assert.equal(await reader.text(".foot .note"), `None of ${STEPS + 5} rows have “149” and “odd” and “even”.`);
    },

    async "see the ends of long names, with numbers beside them"(reader, width) {
      await reader.open(`${TIMERS}&find=aerosols`);
      assert.deepEqual(await reader.texts(NAMES), [`${LONG}band_1`, `${LONG}band_2`]);
      assert.ok(await reader.page.$eval(NAMES, (cell) => cell.scrollWidth <= cell.clientWidth));
      assert.ok((await reader.box("tbody td:nth-of-type(3)")).right <= width);
    },

    async "switch a curve off"(reader) {
      await reader.open(`${FOLDER}#compare=alder&compare=birch`);
      await reader.click(".legend button", "birch");
      assert.equal((await reader.texts(".plot g")).length, 1);
    },

    async "save a table with all its digits"(reader) {
      await reader.open(TIMERS);
      await reader.page.evaluate(() => {
        URL.createObjectURL = (blob) => {
          globalThis.saved = blob;
        };
        HTMLAnchorElement.prototype.click = () => {};
      });
      await reader.click("button", "Save as CSV");
      const lines = (await reader.page.evaluate(() => globalThis.saved.text())).trimEnd().split("\n");
      assert.equal(lines.length, STEPS + 6);
      assert.match(lines[1], /^total,1,1,82\.91\d+,/);
    },

    async "have a hostile name stay text"(reader) {
      for (const [place, selector] of [
        ["experiment=birch", ".finding"],
        ["experiment=birch", ".legend button"],
        ["run=birch/np4", ".bars a"],
        ["run=birch/np4&tab=Call+tree", ".icicle button"],
      ]) {
        await reader.open(`${FOLDER}#${place}`);
        await reader.find(selector, HOSTILE);
      }
      await reader.open(`${FOLDER}#${new URLSearchParams({ run: HOSTILE })}`);
      assert.deepEqual([await reader.text("h1"), await reader.texts("img")], [HOSTILE, []]);
      assert.equal(await reader.text(".verdict"), "This report has nothing of that name.");
    },

    async "see the verdict and the chart of one series or run at once"(reader) {
      for (const path of ["examples/mpip-strong", "examples/jedi", "fixtures/timestamps/solver"]) {
        await reader.open(reportOf(path));
        for (const part of [".verdict, .finding", ".plot, .bars li:nth-child(3)"]) {
          assert.ok((await reader.box(part)).bottom <= 800, `${part} of ${path}`);
        }
      }
    },

    async "be told which runs are set against which"(reader) {
      await reader.open(
        reportOf("fixtures/gptl/perfmod-np2-radiation-1.5x", "--baseline", "fixtures/gptl/perfmod-np2"),
      );
      const [newer, older] = await reader.texts("section dd");
      assert.match(newer, /^perfmod-np2-radiation-1.5x\//);
      assert.match(older, /^perfmod-np2\//);
      await reader.follow("Open the old run");
      assert.match(await reader.text("h1"), /^baseline /);
    },
  },
);
