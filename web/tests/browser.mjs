// The headless browser that the tests drive. BROWSER is "chromium" or "firefox", and CHROMIUM and
// FIREFOX name their programs.

import { chromium, firefox } from "playwright-core";

export const IS_FIREFOX = process.env.BROWSER === "firefox";

/** The channel makes Playwright drive an ordinary Firefox, by WebDriver BiDi. */
export const launch = () =>
  IS_FIREFOX
    ? firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr" })
    : chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });

/**
 * What Firefox logs when a worker is ended inside `WebAssembly.promising`, before the call has first been
 * suspended: it rejects the call's promise, which no script has been given yet. The entry has no stack.
 * A real rejection with no reason looks the same, so `worker.ts` and `reportAsErrors` make errors of those.
 */
const ENDED_WORKER = "uncaught exception: undefined\nundefined";

function reportAsErrors() {
  addEventListener("unhandledrejection", ({ reason }) => reportError(new Error(`Unhandled rejection: ${reason}`)));
  // The page ends a worker that throws, and Chromium may then never tell of the exception.
  window.Worker = class extends Worker {
    constructor(...options) {
      super(...options);
      this.addEventListener("error", ({ isTrusted, message }) => isTrusted && reportError(new Error(`In a worker: ${message}`)));
    }
  };
}

/** A context with no stored work. `faults` collects whatever its pages and their workers fail to catch. */
export async function newContext(browser) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 720 } });
  context.setDefaultTimeout(Number(process.env.PATIENCE_MILLISECONDS ?? 60_000));
  await context.addInitScript(reportAsErrors);
  const faults = [];
  context.on("weberror", (report) => {
    const { stack } = report.error();
    if (stack !== ENDED_WORKER) faults.push(stack);
  });
  return { context, faults };
}
