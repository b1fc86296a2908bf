// Serves the built site from a folder below the root, as a course page would, and opens it in
// a browser. `npm run build` first. RLISP names the command that hands out and marks.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join, resolve } from "node:path";
import { after } from "node:test";
import { gzipSync } from "node:zlib";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { IS_FIREFOX, launch, newContext } from "./browser.mjs";

export const ROOT = resolve(import.meta.dirname, "../..");
export const RLISP = process.env.RLISP ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/rlisp");
export const solution = (name) => readFileSync(join(ROOT, "tests/grade/lists", name), "utf8");

const FOLDER = "/course/playground/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const served = [];
const published = new Map();

/** Puts a file beside the site, or with null takes it away. */
export const publish = (name, bytes) => published.set(name, bytes);

const server = createServer(async (request, response) => {
  const { pathname } = new URL(request.url, "http://localhost");
  const name = pathname.slice(FOLDER.length) || "index.html";
  const body = published.get(name) ?? (await readFile(join(import.meta.dirname, "../dist", name)).catch(() => null));
  if (!body || !pathname.startsWith(FOLDER)) return response.writeHead(404).end();
  served.push(body);
  response.writeHead(200, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" }).end(body);
}).listen(0, "127.0.0.1");
await once(server, "listening");

const site = `http://127.0.0.1:${server.address().port}${FOLDER}`;
export const browser = await launch();
after(async () => {
  await browser.close();
  server.close();
});

/** What has been served since the last call would weigh this much, compressed. */
export const takeGzippedBytes = () => served.splice(0).reduce((sum, body) => sum + gzipSync(body).length, 0);

export async function openTab(context) {
  const page = await context.newPage();
  await page.goto(site);
  await page.locator("#editor .cm-content").waitFor();
  return page;
}

/** Goes to the link that an instructor would give for `assignment`, and waits until it has been dealt with. */
export async function follow(page, assignment) {
  await page.goto(`${site}?${new URLSearchParams({ assignment })}`);
  await page.locator("#editor .cm-content").waitFor();
  await page.getByText("Opening the assignment").waitFor({ state: "detached" });
}

/** A first visit. The test fails if the page throws, or asks for anything outside its folder. */
export async function visit(test, beforeLoading) {
  const { context, faults } = await newContext(browser);
  context.on("request", (request) => request.url().startsWith(site) || request.url().startsWith("blob:") || faults.push(request.url()));
  context.on("console", (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
  if (beforeLoading) await context.addInitScript(beforeLoading);
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return openTab(context);
}

/** To be run before the page loads. Each of its workers then begins with `script`. */
export function prefixWorkers(script) {
  window.Blob = class extends Blob {
    constructor(parts, options) {
      super(/javascript/.test(options?.type) ? [script, ...parts] : parts, options);
    }
  };
}

export const click = (page, name) => page.getByRole("button", { name, exact: true }).last().click();
export const fileNames = (page) => page.locator("#file-tabs [role=tab]").allTextContents();
export const editorText = async (page) => (await page.locator("#editor .cm-line").allTextContents()).join("\n");

/** Waits for some text. If it does not come, the failure says what was there. */
export async function shows(page, selector, hasText) {
  try {
    await page.locator(selector, { hasText }).first().waitFor();
  } catch (cause) {
    const found = (await page.locator(selector).allTextContents()).join("\n").slice(-2000);
    throw new Error(`${selector} does not show ${hasText}. It has:\n${found}`, { cause });
  }
}

export async function startProject(page, name) {
  await click(page, "Starters and examples");
  await page.locator(".cards button", { hasText: name }).click();
  await shows(page, "#projects", new RegExp(`^${name}`));
}

/** Into the editor that has the focus. Browsers differ in what they make of a line end that is typed. */
export const paste = (page, text) =>
  page.evaluate((text) => {
    const event = new Event("paste", { bubbles: true, cancelable: true });
    document.activeElement.dispatchEvent(Object.assign(event, { clipboardData: { getData: () => text } }));
  }, text);

/** Replaces the text of a file. */
export async function write(page, name, text) {
  await page.getByRole("tab", { name }).click();
  await page.locator("#editor .cm-content").focus();
  await page.keyboard.press("ControlOrMeta+a");
  await paste(page, text);
}

/** A blank starter with a right answer in it, or with `files` in its place. */
export async function startHomework(page, files = {}) {
  await startProject(page, "Blank starter");
  for (const name of ["maze.lisp", "search.lisp"]) await write(page, name, files[name] ?? solution(name));
}

export const openSearch = (page) => page.getByRole("tab", { name: /^Search/ }).click();
export const zipOf = (files) => zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])));

export function temporaryFolder(test) {
  const folder = mkdtempSync(join(tmpdir(), "playground-"));
  test.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** The file that `act` makes the page save. */
export async function takeDownload(page, act) {
  if (!IS_FIREFOX) {
    const [download] = await Promise.all([page.waitForEvent("download"), act()]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }
  // Playwright is not told of Firefox's download, so the file is taken from the link that starts it.
  await page.evaluate(() => {
    const createObjectURL = URL.createObjectURL;
    let latest;
    URL.createObjectURL = (blob) => createObjectURL((latest = blob));
    HTMLAnchorElement.prototype.click = async function () {
      window.saved = { name: this.download, bytes: [...new Uint8Array(await latest.arrayBuffer())] };
    };
  });
  await act();
  const { name, bytes } = await (await page.waitForFunction(() => window.saved)).jsonValue();
  return { name, bytes: Buffer.from(bytes) };
}

/** Presses Download as abc123. `mark` gives what `rlisp grade` says of the zip. */
export async function downloadWork(test, page) {
  await click(page, "Download");
  await page.getByLabel("Your Net ID").fill("abc123");
  const { name, bytes } = await takeDownload(page, () => page.keyboard.press("Enter"));
  assert.equal(name, "abc123.zip");
  const folder = temporaryFolder(test);
  const zip = join(folder, name);
  writeFileSync(zip, bytes);
  const entries = Object.entries(unzipSync(bytes));
  return {
    names: entries.map(([name]) => name),
    texts: entries.map(([, bytes]) => strFromU8(bytes)),
    mark: (...options) => execFileSync(RLISP, ["grade", zip, ...options], { cwd: folder, encoding: "utf8", stdio: "pipe" }),
  };
}

export async function enter(page, form) {
  await page.getByRole("textbox", { name: "REPL" }).focus();
  await paste(page, form);
  await page.keyboard.press("Enter");
}

/** Until the program has ended, or stands in the debugger. Its last output comes a little before that. */
export const comesToRest = (page) => page.locator("#activity", { hasText: /^(Paused)?$/ }).waitFor({ state: "attached" });

/** Evaluates a form in a cleared console, and waits for the output. Nothing earlier can be taken for that. */
export async function evaluate(page, form, output) {
  await comesToRest(page);
  await click(page, "Clear");
  await enter(page, form);
  await shows(page, "#console > :not(.input)", output);
  await comesToRest(page);
}

export const upload = (page, name, bytes) =>
  page.locator("#file-picker").setInputFiles({ name, mimeType: "application/octet-stream", buffer: Buffer.from(bytes) });

export async function switchTo(page, project) {
  await page.locator("#projects").click();
  await click(page, project);
  await page.getByRole("button", { name: `Projects: ${project}`, exact: true }).waitFor();
}

export const fillStorage = (page) =>
  page.evaluate(() => {
    for (let size = 1 << 23; size >= 1; size >>= 1) {
      try {
        localStorage[`filler${size}`] = "x".repeat(size);
      } catch {
        continue;
      }
    }
  });
