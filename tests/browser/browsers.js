// Starts the system's own browsers. CHROMIUM and FIREFOX name them, if they are not on PATH.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import puppeteer from "puppeteer-core";

export const BROWSERS = ["chromium", "firefox"];

function onPath(...names) {
  const places = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  return places.find(existsSync);
}

export function launch(name, { isDark = false } = {}) {
  if (name === "firefox") {
    const executablePath = process.env.FIREFOX ?? onPath("firefox-esr", "firefox");
    const extraPrefsFirefox = { "layout.css.prefers-color-scheme.content-override": isDark ? 0 : 1 };
    return puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox });
  }
  const args = [
    "--disable-quic",
    "--disable-component-update",
    `--blink-settings=preferredColorScheme=${isDark ? 0 : 1}`,
  ];
  // Chromium's sandbox does not work for root.
  if (process.getuid?.() === 0) args.push("--no-sandbox");
  return puppeteer.launch({ executablePath: process.env.CHROMIUM ?? onPath("chromium", "chromium-browser"), args });
}
