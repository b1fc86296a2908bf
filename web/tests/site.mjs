// Serves the built site from a folder below the root, as a course page would, and opens it in
// headless Chromium. `npm run build` first; CHROMIUM names another browser.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after } from "node:test";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

const FOLDER = "/course/playground/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const served = [];

const server = createServer(async (request, response) => {
  const { pathname } = new URL(request.url, "http://localhost");
  const name = pathname.slice(FOLDER.length) || "index.html";
  const body = await readFile(join(import.meta.dirname, "../dist", name)).catch(() => null);
  if (!body || !pathname.startsWith(FOLDER)) return response.writeHead(404).end();
  served.push(body);
  response.writeHead(200, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" }).end(body);
}).listen(0, "127.0.0.1");
await once(server, "listening");

const site = `http://127.0.0.1:${server.address().port}${FOLDER}`;
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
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

/** A first visit. The test fails if the page throws, or asks for anything outside its folder. */
export async function visit(test, beforeLoading) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 720 } });
  const faults = [];
  context.setDefaultTimeout(60_000);
  context.on("weberror", (error) => faults.push(error.error().stack));
  context.on("request", (request) => request.url().startsWith(site) || faults.push(request.url()));
  context.on("console", (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
  if (beforeLoading) await context.addInitScript(beforeLoading);
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return openTab(context);
}

export const click = (page, name) => page.getByRole("button", { name, exact: true }).last().click();
export const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
export const fileNames = (page) => page.locator("#file-tabs [role=tab]").allTextContents();
export const editorText = async (page) => (await page.locator("#editor .cm-line").allTextContents()).join("\n");

export async function startProject(page, name) {
  await click(page, "Starters and examples");
  await page.locator(".cards button", { hasText: name }).click();
  await shows(page, "#projects", name);
}

/** Replaces the text of a file. */
export async function write(page, name, text) {
  await page.getByRole("tab", { name }).click();
  await page.locator("#editor .cm-content").focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

export async function enter(page, form) {
  await page.getByRole("textbox", { name: "REPL" }).focus();
  await page.keyboard.insertText(form);
  await page.keyboard.press("Enter");
}

/** Evaluates a form in a cleared console, and waits for the output. */
export async function evaluate(page, form, output) {
  await click(page, "Clear");
  await enter(page, form);
  await shows(page, "#console > :not(.input)", output);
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
