// The runs that the tests read: a series on each of two machines, and a nightly history. LAGGARD names the binary.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const LAGGARD = process.env.LAGGARD ?? join(ROOT, "target/debug/laggard");

export const HOSTILE = '</script><img src=x onerror="alert(1)"><!--';
export const LONG = "atmosphere::physics::radiation::shortwave::optical_properties_of_aerosols::";
export const STEPS = 150;
export const scratch = mkdtempSync(join(tmpdir(), "laggard-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/** ESMF's summary of a run. */
function write(path, ranks, timers) {
  const total = Object.values(timers).reduce((sum, seconds) => sum + seconds);
  const rows = [["total", total], ...Object.entries(timers).map(([name, seconds]) => [`  ${name}`, seconds])];
  const line = ([name, seconds]) =>
    `  ${name}  ${ranks} 1 ${Array(2).fill(seconds.toFixed(4)).join(" ")} 0 ${seconds.toFixed(4)} 1\n`;
  const file = join(scratch, "runs", path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `Region PETs Count Mean (s) Min (s) Min PET Max (s) Max PET\n${rows.map(line).join("")}`);
}

for (const [machine, halo] of [
  ["alder", 20],
  ["birch", 60],
]) {
  for (const ranks of [4, 8, 16, 128]) {
    const steps = Array.from({ length: STEPS }, (_, at) => [
      `${at % 2 ? "odd" : "even"} step ${at}`,
      (at + 1) / 10 / ranks,
    ]);
    const long = ["band_1", "band_2"].map((end) => [LONG + end, 100 / ranks]);
    write(`${machine}/np${ranks}/summary`, ranks, {
      [HOSTILE]: halo,
      solve: 1600 / ranks,
      ...Object.fromEntries([...steps, ...long]),
    });
  }
}
for (let day = 1; day <= 20; day++) {
  const date = `2026-03-${String(day).padStart(2, "0")}`;
  write(`nightly/${date}/summary`, 32, { advect: 50 + (day % 3) / 10, output: day < 13 ? 10 : 25 });
}

let reports = 0;

/** The address of a new report. */
export function reportOf(...args) {
  const file = join(scratch, `report${reports++}.html`);
  execFileSync(LAGGARD, ["report", ...args, "-o", file], { cwd: ROOT, stdio: "pipe" });
  return pathToFileURL(file).href;
}

export const FOLDER = reportOf(join(scratch, "runs"));
