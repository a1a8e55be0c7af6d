// A reader with a report open: what they can do, and what they see.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { BROWSERS, launch } from "./browsers.js";

const MOST_TABS = 200;

class Reader {
  constructor(page) {
    this.page = page;
  }

  /** Waits for the view that the address names. */
  async settled() {
    await this.page.waitForFunction(
      () => location.hash && document.querySelector("main")?.dataset.shown === location.hash,
    );
  }

  async open(address) {
    await this.page.goto("about:blank");
    await this.page.goto(address);
    await this.settled();
  }

  /** Does what leads to another view, and waits for that. */
  async leave(act) {
    const from = await this.address();
    await act();
    await this.page.waitForFunction((from) => location.href !== from, {}, from);
    await this.settled();
  }

  address() {
    return this.page.evaluate(() => location.href);
  }

  texts(selector) {
    return this.page.$$eval(selector, (all) => all.map((it) => it.textContent));
  }

  async text(selector) {
    return (await this.texts(selector))[0];
  }

  async find(selector, text = "") {
    const at = (await this.texts(selector)).findIndex((it) => it.includes(text));
    assert.ok(at >= 0, `no ${selector} has “${text}”`);
    return (await this.page.$$(selector))[at];
  }

  async click(selector, text) {
    await (await this.find(selector, text)).click();
  }

  follow(text, selector = "a") {
    return this.leave(() => this.click(selector, text));
  }

  back() {
    return this.leave(() => this.page.evaluate(() => history.back()));
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** The name of what has the focus, if that matches `selector`. */
  focused(selector) {
    return this.page.evaluate((selector) => {
      const it = document.activeElement;
      return it.matches(selector) ? (it.ariaLabel ?? it.textContent) : null;
    }, selector);
  }

  async tabTo(selector, text = "") {
    for (let tabs = 0; tabs < MOST_TABS; tabs++) {
      await this.press("Tab");
      if ((await this.focused(selector))?.includes(text)) return;
    }
    assert.fail(`the Tab key does not reach ${selector} “${text}”`);
  }

  box(selector) {
    return this.page.$eval(selector, (it) => it.getBoundingClientRect().toJSON());
  }

  /** Where the first chart's first or last mark is on the screen, which the keyboard's ring gives away. */
  async placeOfMark(key) {
    await this.page.$eval(".plot", (plot) => plot.scrollIntoView({ block: "center" }));
    await this.page.focus(".plot");
    await this.press(key);
    const { x, y, width, height } = await this.box(".ring");
    await this.press(key === "End" ? "Home" : "End");
    return [x + width / 2, y + height / 2];
  }
}

/** Runs each of `tasks` in both browsers and at each width. None may raise an error or load anything. */
export function inBrowsers(title, { widths, isDark = false }, tasks) {
  for (const name of BROWSERS) {
    describe(`${title}, in ${name}`, () => {
      let browser;
      before(async () => {
        browser = await launch(name, { isDark });
      });
      after(() => browser.close());
      for (const [task, run] of Object.entries(tasks)) {
        for (const width of widths) {
          test(`${task}, at ${width} px`, async () => {
            const [page, faults] = [await browser.newPage(), []];
            page.on("pageerror", (error) => faults.push(String(error)));
            page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
            page.on(
              "request",
              (request) => /^(file|data|about|blob):/.test(request.url()) || faults.push(request.url()),
            );
            await page.setViewport({ width, height: 800 });
            await run(new Reader(page), width);
            await page.close();
            assert.deepEqual(faults, []);
          });
        }
      }
    });
  }
}
