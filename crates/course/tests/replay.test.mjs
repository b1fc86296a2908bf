// The replay's viewer in headless Chromium. `cargo build` first; CHROMIUM names another browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const PROJECT = resolve(import.meta.dirname, "../../..");
const RLISP = resolve(PROJECT, process.env.CARGO_TARGET_DIR ?? "target", "debug/rlisp");
const OWN = resolve(PROJECT, "tests/search/forgetful.lisp");
const folder = mkdtempSync(join(tmpdir(), "replay-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Runs rlisp, and opens the page that it wrote from the disk. */
async function open(...args) {
  execFileSync(RLISP, args, { cwd: folder });
  const page = await browser.newPage();
  renameSync(join(folder, "page"), join(folder, "page.html"));
  await page.goto(pathToFileURL(join(folder, "page.html")).href);
  return page;
}

const texts = (page, selector) => page.locator(selector).allTextContents();

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

test("a maze opens finished, and tells of a cell by pointer and by keyboard", async () => {
  writeFileSync(join(folder, "bend"), "5 4\n%%%%%\n%S%G%\n%   %\n%%%%%\n");
  const page = await open("solve", "bend", "--load", OWN, "-a", "bfs,forgetful", "--html", "page");
  assert.deepEqual(await texts(page, ".position"), ["step 10 of 10"]);
  assert.deepEqual(await texts(page, ".counts"),
    ["0 on the frontier, 0 repeat visits", "0 on the frontier, 5 repeat visits"]);
  const grid = page.locator(".grid").first();
  const { width } = await grid.boundingBox();
  await grid.hover({ position: { x: width * 0.3, y: width * 0.5 } });
  assert.deepEqual(await texts(page, ".details"), [
    "g = 1 h = 3 f = 4 column 1, row 2: entered at step 2",
    "g = 3 h = 3 f = 6 column 1, row 2: entered 3 times, from step 2 to step 7",
  ]);
  await grid.focus();
  await press(page, "ArrowRight", ...",".repeat(8));
  assert.equal((await texts(page, ".details"))[0], "g = 2 h = 2 f = 4 column 2, row 2: on the frontier");
  assert.equal((await texts(page, ".counts"))[0], "1 on the frontier, 0 repeat visits");
  await press(page, " ");
  await page.getByText("step 10 of 10").waitFor();
});

/** The ratio of two colours' luminances, as WCAG defines it. */
function contrast(...colours) {
  const linear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
  const [a, b] = colours.map((rgb) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => sum + weight * linear(rgb[i] / 255), 0.05));
  return Math.max(a / b, b / a);
}

test("walls stand out from every other cell, in both themes", async () => {
  const page = await open("solve", "tiny", "--html", "page");
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const colour = (name) => page.locator(".grid").evaluate((grid, name) => {
      grid.style.color = `var(--${name})`;
      return grid.ownerDocument.defaultView.getComputedStyle(grid).color.match(/\d+/g).map(Number);
    }, name);
    for (const name of ["paper", "early", "late", "frontier", "repeat", "water"]) {
      const ratio = contrast(await colour("wall"), await colour(name));
      assert.ok(ratio >= 3, `${name} has a contrast of ${ratio} in the ${colorScheme} theme`);
    }
  }
});

test("packed numbers come out as they went in, and the canvas follows the theme", async () => {
  const rows = [`S${" ".repeat(49)}`, ...Array(48).fill(" ".repeat(50)), `${" ".repeat(49)}G`];
  writeFileSync(join(folder, "field"), `50 50\n${rows.join("\n")}\n`);
  writeFileSync(join(folder, "h.lisp"), "(defun h (node goal) (/ (- (caar node) (car goal)) 8))");
  const page = await open("solve", "field", "--load", "h.lisp", "-a", "bfs", "--html", "page");
  await page.locator(".grid").focus();
  await press(page, "Shift+ArrowRight", "Shift+ArrowDown", "Shift+ArrowDown");
  assert.match((await texts(page, ".details"))[0], /^g = 30 h = -4.875 f = 25.125 column 10, row 20/);
  const canvas = await page.locator("canvas").elementHandle();
  const light = await canvas.evaluate((it) => it.toDataURL());
  await page.emulateMedia({ colorScheme: "dark" });
  await page.waitForFunction(([it, light]) => it.toDataURL() !== light, [canvas, light]);
});

test("a tree is walked with the arrows, and a state stays text", async () => {
  const odd = "</script><img src=x> & é😀";
  const problem = `(roads 'a 'z '((a b 1) (a "${odd}" 2) (b z 5)))`;
  const page = await open("maze.lisp", "draw.lisp", OWN, "-e", `(draw-search ${problem} 'ucs :html "page")`);
  await page.locator(".tree").focus();
  await press(page, "ArrowDown", "ArrowRight");
  assert.deepEqual(await texts(page, ".details"),
    [`g = 2 h = 0.5 f = 2.5 "${odd}", by "${odd}": entered at step 3`]);
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.locator(".solution").count(), 3);
});

test("a puzzle has its tree and its board, and viewers share a page", async () => {
  const page = await open("solve", "1 2 3 4 5 6 0 7 8", "--html", "page");
  await page.evaluate(() => {
    const { document, rlispReplay } = globalThis;
    const host = document.body.appendChild(document.createElement("div"));
    rlispReplay.mount(host, document.getElementById("replay").textContent).goTo(1);
  });
  assert.deepEqual(await texts(page, ".counts"), [
    "2 on the frontier, 0 repeat visits in the tree; move 2 of 2",
    "2 on the frontier, 0 repeat visits in the tree; move 0 of 2",
  ]);
});
