// That each project keeps its own work and shows its own results, and that a deletion can be undone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { strFromU8, unzipSync } from "fflate";
import { click, editorText, fileNames, fillStorage, openSearch, openTab, shows, startProject, switchTo, takeDownload, visit, write } from "./site.mjs";

const storedProjects = (page) =>
  page.evaluate(() =>
    Object.entries(localStorage)
      .filter(([key]) => key.startsWith("rlisp.project."))
      .sort()
      .map(([, stored]) => JSON.parse(stored)),
  );

const walls = (page) => page.locator(".search-canvas .walls").getAttribute("d");

/** Paints a wall on a cleared maze, and gives the picture. */
async function paint(page) {
  await openSearch(page);
  await click(page, "Paint…");
  await page.locator(".search-painter").getByRole("button", { name: "Clear" }).click();
  const cleared = await walls(page);
  await page.locator(".search-canvas").click();
  assert.notEqual(await walls(page), cleared);
  return walls(page);
}

test("the download of unsaved work has every project that the notice names", async (t) => {
  const page = await visit(t);
  await startProject(page, "Sokoban");
  await switchTo(page, "First maze");
  await fillStorage(page);
  const long = `; ${"x".repeat(20_000)}`;
  await write(page, "maze.lisp", `${long} one`);
  await paint(page);
  await startProject(page, "Blank starter");
  await write(page, "search.lisp", `${long} two`);
  await switchTo(page, "Sokoban");
  await shows(page, ".notice", "First maze, Blank starter is not being saved");
  const zip = unzipSync((await takeDownload(page, () => click(page, "Download all files"))).bytes);
  assert.equal(strFromU8(zip["first-maze/maze.lisp"]), `${long} one`);
  assert.equal(strFromU8(zip["blank-starter/search.lisp"]), `${long} two`);
  assert.match(strFromU8(zip["first-maze/painting.lay"]), /^% +% +%$/m);
});

test("holding Enter on Delete deletes nothing", async (t) => {
  const page = await visit(t);
  await page.locator("#delete-file").focus();
  await page.keyboard.down("Enter");
  assert.equal(await page.locator("dialog :focus").textContent(), "Cancel");
  for (let repeats = 0; repeats < 15; repeats++) await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  assert.deepEqual(await fileNames(page), ["maze.lisp", "first.lay"]);
});

test("deleted files and projects come back, whatever has happened since", async (t) => {
  const page = await visit(t);
  const undo = (hasText) => page.locator(".notice", { hasText }).getByRole("button", { name: "Undo" }).click();
  await write(page, "maze.lisp", "; mine");
  const [before] = await storedProjects(page);
  for (const name of ["maze.lisp", "first.lay"]) {
    await page.locator("#delete-file").click();
    await click(page, "Delete");
    await shows(page, ".notice", `Deleted ${name}.`);
  }
  assert.deepEqual(await fileNames(page), ["untitled.lisp"]);
  await startProject(page, "Sokoban");
  await undo("first.lay");
  await undo("maze.lisp");
  assert.equal(await editorText(page), "; mine");
  assert.deepEqual((await storedProjects(page))[0].files, before.files);

  await switchTo(page, "Sokoban");
  await page.locator("#projects").click();
  await click(page, "Delete First maze");
  await page.locator("dialog").getByRole("button", { name: "Delete", exact: true }).click();
  await click(page, "Close");
  assert.equal((await storedProjects(page)).length, 1);
  await undo("First maze");
  assert.deepEqual((await storedProjects(page))[0].files, before.files);
});

test("another project has none of the marks, pictures or averages", async (t) => {
  const page = await visit(t);
  await click(page, "Check my work");
  await shows(page, "#marks-panel h2", / of 7$/);
  await openSearch(page);
  await page.getByRole("combobox", { name: "Problem" }).selectOption("file/first.lay");
  await shows(page, "#search-panel tbody td", /^20$/);
  await click(page, "Averages");
  await click(page, "Average");
  await page.getByText("Ready to paste").waitFor();

  await startProject(page, "Blank starter");
  assert.equal(await page.locator("#search-panel table, #search-panel .grid, .search-comment, #marks-panel h2").count(), 0);
  await click(page, "Watch");
  await shows(page, "#search-panel .message", "is not written yet");
  await switchTo(page, "First maze");
  await page.locator("#search-panel .grid").first().waitFor();
  assert.equal(await page.locator("#search-panel .message").count(), 0);
});

test("a painting stays with the project in which it was begun", async (t) => {
  const page = await visit(t);
  const painted = await paint(page);
  await page.getByLabel("File name").fill("half-done");
  await page.reload();
  await openSearch(page);
  assert.equal(await walls(page), painted);

  await startProject(page, "Sokoban");
  assert.equal(await page.locator(".search-painter").count(), 0);
  await switchTo(page, "First maze");
  assert.equal(await walls(page), painted);

  const second = await openTab(page.context());
  await openSearch(second);
  assert.equal(await walls(second), painted);
  await click(second, "Save and search");
  await page.locator(".search-painter").waitFor({ state: "detached" });
  const projects = (await storedProjects(page)).map(({ files, painting }) => [files.map(({ name }) => name), painting]);
  assert.deepEqual(projects, [[["maze.lisp", "first.lay", "half-done.lay"], undefined], [["sokoban.lisp"], undefined]]);
});

// These are all the keys and fields that release 0.2.0 wrote, in its order.
test("work that an earlier playground saved opens whole, and is not rewritten", async (t) => {
  const page = await visit(t);
  const files = [
    { name: "maze.lisp", text: '; “é” 😀\n(print "kept")' },
    { name: "maps/yard.map", text: "type octile\nheight 1\nwidth 3\nmap\n...\n" },
    { name: "empty", text: "" },
    // The name that an uploaded scenario file used to get.
    { name: "maps/yard.map.scen.lay", text: "version 1\n0\tyard.map\t3\t1\t0\t0\t2\t0\t2\n" },
  ];
  const saved = {
    "rlisp.project.a": JSON.stringify({ version: 1, name: "Other", files: files.slice(1), revision: "r1", parent: "" }),
    "rlisp.project.b": JSON.stringify({ version: 1, name: "Mine", files, revision: "r3", parent: "r2" }),
    "rlisp.settings": '{"version":1,"project":"b","theme":"dark","netId":"abc123","history":["(+ 1\\n2)"]}',
  };
  await page.evaluate((all) => (localStorage.clear(), Object.assign(localStorage, all)), saved);
  await page.reload();
  for (const { name, text } of files) {
    await page.getByRole("tab", { name, exact: true }).click();
    assert.equal(await editorText(page), text);
  }
  await openSearch(page);
  await page.getByRole("combobox", { name: "Problem" }).selectOption("file/maps/yard.map.scen.lay");
  await shows(page, "#search-panel select:visible", "Scenario 1 of 1: 0,0 to 2,0");
  await click(page, "Run");
  await shows(page, "#console .standard", '"kept"');
  await page.getByRole("textbox", { name: "REPL" }).press("ArrowUp");
  assert.deepEqual(await page.locator("#repl .cm-line").allTextContents(), ["(+ 1", "2)"]);
  assert.equal(await page.getByLabel("Theme").inputValue(), "dark");
  await click(page, "Download");
  assert.equal(await page.getByLabel("Your Net ID").inputValue(), "abc123");
  await click(page, "Cancel");
  assert.deepEqual(await page.evaluate(() => ({ ...localStorage })), saved);
  await switchTo(page, "Other");
  assert.deepEqual(await fileNames(page), files.slice(1).map(({ name }) => name));
});
