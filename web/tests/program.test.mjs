// That Run, the margin, the marks and Download agree on what the program is, and that places stay true.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  click, downloadWork, editorText, enter, evaluate, fileNames, openSearch, paste, shows, solution, startHomework, startProject, upload, visit, write, zipOf,
} from "./site.mjs";

const BEND = "5 4\n%%%%%\n%S%G%\n%   %\n%%%%%\n";

for (const [maze, search, folder] of [["src/maze.lisp", "src/search.lisp", "src/"], ["Maze.lisp", "SEARCH.LSP", ""]]) {
  test(`${maze} and ${search} are the program everywhere`, async (t) => {
    const page = await visit(t);
    const files = { "notes.md": "Mine.", [maze]: solution("maze.lisp"), [search]: solution("search.lisp"), [`${folder}bend.lay`]: BEND };
    await upload(page, "work.zip", zipOf(files));
    await shows(page, "#projects", "work");
    await page.getByRole("tab", { name: search }).click();
    await shows(page, "#findings", "No findings");
    await click(page, "Run");
    await shows(page, "#console .input", `rlisp ${maze} ${search}`);
    await evaluate(page, '(second (bfs (load-maze-problem "bend.lay")))', /^4\s*$/);
    await openSearch(page);
    await shows(page, "#search-panel tbody th", /^a\*$/);
    await click(page, "Check my work");
    await shows(page, "#marks-panel h2", /^7 of 7$/);
    const { names, mark } = await downloadWork(t, page);
    assert.deepEqual(names, [maze, search].map((name) => `abc123/${name.slice(folder.length)}`));
    assert.match(mark(), /abc123.* 7(\.0+)? ?(\/|of) ?7/);
  });
}

test("a helper that nothing loads is undefined in the margin and at Run, until it is loaded", async (t) => {
  const page = await visit(t);
  await upload(page, "helpers.lisp", "(defun twice (n) (* 2 n))");
  await shows(page, "[aria-selected=true]", "helpers.lisp");
  await upload(page, "search.lisp", "(print (twice 21))");
  await shows(page, "[aria-selected=true]", "search.lisp");
  await shows(page, "#findings", "1 finding");
  const hint = '`twice` is in helpers.lisp, which is not loaded: use `(load "helpers.lisp")`';
  await page.locator("#findings").click();
  await shows(page, ".cm-diagnostic", hint);
  await click(page, "Run");
  await shows(page, "#console .message.error", hint);

  await write(page, "search.lisp", '(load "helpers")\n(print (twice 21))');
  await shows(page, "#findings", "No findings");
  await page.getByRole("tab", { name: "helpers.lisp" }).click();
  await click(page, "Run");
  await shows(page, "#console .standard", "42");
  assert.deepEqual((await downloadWork(t, page)).names, ["abc123/maze.lisp", "abc123/search.lisp", "abc123/helpers.lisp"]);
});

test("the REPL says when it has no code or old code, and :reload brings the new", async (t) => {
  const page = await visit(t);
  await write(page, "maze.lisp", "(defun answer () 41)");
  await evaluate(page, "(answer)", "Your files have not been run yet");
  await click(page, "Run");
  await evaluate(page, "(answer)", "41");
  assert.equal(await page.locator("#console .note", { hasText: "old code" }).count(), 0);
  await write(page, "maze.lisp", "(defun answer () 42)");
  await evaluate(page, "(answer)", "maze.lisp has changed, and this uses the old code. Run loads the new.");
  await evaluate(page, ":reload", "loaded maze.lisp");
  await evaluate(page, "(answer)", "42");
  assert.equal(await page.locator("#console .note", { hasText: "old code" }).count(), 0);
});

test("an error's place moves with the edits above and below it", async (t) => {
  const page = await visit(t);
  await write(page, "maze.lisp", '(defun cost (node)\n  "😀" (thrid node))');
  await click(page, "Run");
  await evaluate(page, "(cost '(1 2 3))", "error: The function THRID is undefined.");
  await page.locator("#editor .cm-content").focus();
  for (const [key, text] of [["Home", "(defun one ())\n(defun two ())\n"], ["End", "\n; The end."]]) {
    await page.keyboard.press(`ControlOrMeta+${key}`);
    await paste(page, text);
  }
  await page.getByRole("tab", { name: "first.lay" }).click();
  await page.locator("#console .go-to button").click();
  await page.keyboard.type("!");
  assert.match(await editorText(page), /"😀" \(!thrid node/u);
});

test("a global variable shows in the margin, and the marks lead to it", async (t) => {
  const page = await visit(t);
  await startHomework(page, { "search.lisp": `(defvar *count* 0)\n(defun tally () (incf *count*))\n${solution("search.lisp")}` });
  await shows(page, "#findings", /^\d+ finding/);
  await page.locator("#findings").click();
  await shows(page, ".cm-diagnostic", /global variable/);
  await click(page, "Check my work");
  await page.getByRole("tab", { name: "maze.lisp" }).click();
  await page.locator("#marks-panel .link", { hasText: "search.lisp:2" }).first().click();
  await page.keyboard.type("!");
  assert.match((await editorText(page)).split("\n")[1], /!/);

  // The rule is the assignment's, and not every program's.
  await upload(page, "game.lisp", "(defvar *count* 0)\n(defun tally () (incf *count*))");
  await shows(page, "[aria-selected=true]", "game.lisp");
  await shows(page, "#findings", "No findings");
});

test("a full heap and a test that runs out of time give advice that a page can follow", async (t) => {
  const page = await visit(t);
  await evaluate(page, "(let (all) (loop (push (make-array 1000000) all)))", "a list that grows without end");
  assert.doesNotMatch(await page.locator("#console").textContent(), /--[a-z]/);
  await upload(page, "slow.lisp", "(defun spin () (loop))\n(rlisp:deftest slow (:timeout 0.2) (rlisp:is (spin)))");
  await shows(page, "[aria-selected=true]", "slow.lisp");
  await click(page, "Run");
  await shows(page, "#console", "0 of 1 tests passed");
  assert.doesNotMatch(await page.locator("#console").textContent(), /--[a-z]/);
});

test("once loaded, the page needs no network", async (t) => {
  const page = await visit(t);
  await shows(page, "#findings", "No findings");
  await page.context().route(/^http/, (route) => route.abort());
  await enter(page, "(progn (print :begun) (loop))");
  await shows(page, "#console .standard", "BEGUN");
  await click(page, "Stop");
  await click(page, "Run");
  await shows(page, "#console", "Finished");
  await openSearch(page);
  await shows(page, "#search-panel table", "a*");
});

test("a zip of mazes keeps its folder, and leaves the Lisp tabs in sight", async (t) => {
  const page = await visit(t);
  await startProject(page, "Blank starter");
  const mazes = Array.from({ length: 40 }, (_, n) => [`mazes/maze-number-${n}.lay`, BEND]);
  await upload(page, "mazes.zip", zipOf(Object.fromEntries(mazes)));
  await shows(page, "[aria-selected=true]", "mazes/maze-number-39.lay");
  const bar = await page.locator("#file-tabs").boundingBox();
  for (const name of ["maze.lisp", "search.lisp"]) {
    const tab = await page.getByRole("tab", { name, exact: true }).boundingBox();
    assert.ok(tab.y >= bar.y && tab.y + tab.height <= bar.y + bar.height, name);
  }
  await page.getByLabel("More files").selectOption("mazes/maze-number-7.lay");
  assert.equal((await fileNames(page)).at(-1), "mazes/maze-number-7.lay");
  await evaluate(page, '(with-open-file (in "mazes/maze-number-0.lay") (read-line in))', '"5 4"');
});

test("in a narrow window, an excerpt's marks stay under the fault", async (t) => {
  const page = await visit(t);
  await page.setViewportSize({ width: 900, height: 700 });
  await write(page, "maze.lisp", `(defun f (node) (list ${":padding ".repeat(8)}(thrid node)))\n(f 1)`);
  await click(page, "Run");
  await shows(page, "#console .message.error .excerpt", "^^^");
  const [fault, marks] = await page.locator("#console .message.error .excerpt").first().evaluate(({ firstChild }) =>
    ["(thrid", "^"].map((text) => {
      const range = new Range();
      range.setStart(firstChild, firstChild.data.indexOf(text));
      range.setEnd(firstChild, firstChild.data.indexOf(text) + 1);
      return range.getBoundingClientRect().toJSON();
    }),
  );
  assert.ok(Math.abs(fault.x - marks.x) < 2 * fault.width && marks.y - fault.y < 2 * fault.height, JSON.stringify([fault, marks]));
});

test("a first visit says why its pictures are alike", async (t) => {
  const page = await visit(t);
  await openSearch(page);
  await shows(page, ".search-notice", "Your h is 0 everywhere");
  await page.getByRole("tab", { name: "Console" }).click();
  await startHomework(page);
  await openSearch(page);
  await shows(page, "#search-panel tbody th", /^a\*$/);
  assert.equal(await page.getByText("Your h is 0").count(), 0);
});
