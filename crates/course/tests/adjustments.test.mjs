// The instructor's page in headless Chromium. `cargo build` first; CHROMIUM names another browser.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const PROJECT = resolve(import.meta.dirname, "../../..");
const RLISP = resolve(PROJECT, process.env.CARGO_TARGET_DIR ?? "target", "debug/rlisp");
const MARKUP = "</pre></script><img src=x onerror=alert(1)>";
const folder = mkdtempSync(join(tmpdir(), "adjustments-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

function grade(...options) {
  const args = ["grade", "class", "--tests=p3.lisp", "--feedback=out", "--json", "--timeout=200", ...options];
  return JSON.parse(spawnSync(RLISP, args, { cwd: folder, encoding: "utf8" }).stdout);
}

test("what a marker types outlasts a reload, reaches the marks, and is not counted twice", async () => {
  writeFileSync(join(folder, "p3.lisp"),
    '(rlisp:defassignment "p3" :files ("game.lisp")) (rlisp:deftest doubles (:points 5) (rlisp:is (= 6 (twice 3))))');
  for (const [student, operator] of [["ann", "*"], ["zoë", "+"]]) {
    mkdirSync(join(folder, "class", student), { recursive: true });
    writeFileSync(join(folder, "class", student, "game.lisp"), `\n(defun twice (x) (${operator} 2 x)) ; ${MARKUP}\n`);
  }
  grade();
  const page = await browser.newPage();
  await page.goto(pathToFileURL(join(folder, "out/index.html")).href);
  const scores = () => page.locator(".score").allTextContents();
  const zoe = page.locator(".student").nth(1);
  const comment = `=1, "nearly"\n${MARKUP}`;
  await zoe.locator(".opener").click();
  assert.match(await zoe.locator(".work").innerText(), /\(twice 3\) is 5/);
  await zoe.locator(".line", { hasText: MARKUP }).getByRole("button").click();
  await page.keyboard.insertText(comment);
  await zoe.getByLabel("Points").fill("two");
  await page.locator("#save").click();
  assert.match(await page.locator("#status").innerText(), /Nothing was saved/);
  await zoe.getByLabel("Points").fill("+2,5");

  await page.reload();
  assert.deepEqual(await scores(), ["5.00 of 5", "2.50 of 5"]);
  const [download] = await Promise.all([page.waitForEvent("download"), page.locator("#save").click()]);
  await download.saveAs(join(folder, "adjustments.csv"));
  const marks = grade("--adjust=adjustments.csv");
  assert.deepEqual(marks[1].adjustments, [{ points: 2.5, comment, file: "game.lisp", line: 2 }]);

  await page.reload();
  assert.deepEqual(await scores(), ["5.00 of 5", "2.50 of 5"]);
  assert.equal(await page.locator("#status").textContent(), "");
  assert.equal(await page.locator("img").count(), 0);
  await zoe.locator(".opener").click();
  await zoe.getByRole("button", { name: "Remove" }).click();
  await page.reload();
  assert.deepEqual(await scores(), ["5.00 of 5", "0.00 of 5"]);
});
