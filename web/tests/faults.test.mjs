// That whatever the page or a worker fails to catch fails a test, and that ending a worker does not.

import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { newContext } from "./browser.mjs";
import { browser, click, openTab, prefixWorkers, shows, visit, write } from "./site.mjs";

const POLL_MILLISECONDS = 50;
const FAULTY_SCRIPTS = [
  "setTimeout(() => { throw new Error('planted'); });",
  "setTimeout(() => { throw undefined; });",
  "Promise.reject(new Error('planted'));",
  "new Promise((_, reject) => setTimeout(reject));",
];

/** The test times out if `script` leaves no fault. */
async function expectFault(t, script) {
  const { context, faults } = await newContext(browser);
  t.after(() => context.close());
  await context.addInitScript(script);
  await openTab(context);
  while (faults.length === 0) await setTimeout(POLL_MILLISECONDS, null, { signal: t.signal });
}

for (const script of FAULTY_SCRIPTS) {
  const options = { timeout: 120_000 };
  test(`a fault of the page: ${script}`, options, (t) => expectFault(t, `addEventListener("load", () => { ${script} })`));
  test(`a fault of a worker: ${script}`, options, (t) => expectFault(t, `(${prefixWorkers})(${JSON.stringify(script)})`));
}

test("ending a worker in the middle of a request is no fault", async (t) => {
  const page = await visit(t);
  await write(page, "maze.lisp", "(loop)");
  await click(page, "Check my work");
  await page.locator("#marks-panel progress[value]").waitFor();
  await click(page, "Stop");
  await shows(page, "#marks-panel", /Stopped\.| of 7/);
});
