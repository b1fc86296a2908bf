// The headless browser that the tests drive. BROWSER is "chromium" or "firefox", and CHROMIUM and
// FIREFOX name their programs.

import { chromium, firefox } from "playwright-core";

export const IS_FIREFOX = process.env.BROWSER === "firefox";

/** The channel makes Playwright drive an ordinary Firefox, by WebDriver BiDi. */
export const launch = () =>
  IS_FIREFOX
    ? firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr" })
    : chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
