// A student's way through the playground.

import assert from "node:assert/strict";
import { test } from "node:test";
import { click, comesToRest, downloadWork, editorText, enter, evaluate, shows, solution, startProject, takeGzippedBytes, visit, write } from "./site.mjs";

test("it opens on something that runs, having fetched at most 2.5 MB", async (t) => {
  takeGzippedBytes();
  const page = await visit(t);
  await page.keyboard.press("Control+Enter");
  await shows(page, "#console .standard", /^\(\([A-Z ]+\) 20\)/);
  const bytes = takeGzippedBytes();
  t.diagnostic(`${bytes} bytes, gzipped`);
  assert.ok(bytes > 500_000 && bytes <= 2_500_000, `${bytes} bytes`);
});

test("the homework, from the blank starter to a zip that gets full marks", async (t) => {
  const page = await visit(t);
  await startProject(page, "Blank starter");
  await click(page, "Check my work");
  await shows(page, "#marks-panel .test:not(.passed)", "is not written yet");

  await write(page, "maze.lisp", solution("maze.lisp"));
  await write(page, "search.lisp", solution("search.lisp"));
  await page.getByText("Your files have changed").waitFor();
  await click(page, "Run");
  await shows(page, "#console", "Finished");
  await evaluate(page, '(second (a* (load-maze-problem "first.lay")))', /^20\s*$/);
  await page.getByRole("tab", { name: "tests.lisp" }).click();
  await click(page, "Run");
  await shows(page, "#console", "7 of 7 tests passed");
  await click(page, "Check my work");
  await shows(page, "#marks-panel h2", /^7 of 7$/);

  const { names, texts, mark } = await downloadWork(t, page);
  assert.deepEqual(names, ["abc123/maze.lisp", "abc123/search.lisp"]);
  assert.deepEqual(texts, ["maze.lisp", "search.lisp"].map(solution));
  assert.match(mark(), /abc123.* 7(\.0+)? ?(\/|of) ?7/);
});

test("every example runs, and prints something", async (t) => {
  const page = await visit(t);
  await click(page, "Starters and examples");
  const names = await page.locator(".cards").last().locator("strong").allTextContents();
  await page.keyboard.press("Escape");
  assert.ok(names.length >= 9);
  for (const name of names) {
    await startProject(page, name);
    await click(page, "Run");
    await shows(page, "#console", /Finished|error/);
    assert.deepEqual(await page.locator("#console .message").allTextContents(), [], name);
    assert.ok(await page.locator("#console .standard").count(), name);
  }
});

test("an error leads to its place, and lists its calls with their locals", async (t) => {
  const page = await visit(t);
  await write(page, "maze.lisp", '(defun cost (node)\n  "😀" (thrid node))');
  await click(page, "Run");
  await page.getByRole("tab", { name: "first.lay" }).click();
  await evaluate(page, "(cost '(1 2 3))", "error: The function THRID is undefined.");
  assert.match(await page.locator("#console .message.error dl").first().textContent(), /NODE\s*\(1 2 3\)/i);
  await page.locator("#console .message.error pre").click();
  await page.keyboard.type("!");
  assert.match(await editorText(page), /"😀" \(!thrid node/u);
});

test("endless recursion and a full heap are Lisp errors", async (t) => {
  const page = await visit(t);
  await evaluate(page, "(defun deep (n) (1+ (deep n)))", "DEEP");
  await evaluate(page, "(deep 0)", /error: .*(stack|recursion|deep)/i);
  await evaluate(page, "(let (all) (loop (push (make-array 1000000) all)))", /error: .*(heap|memory)/i);
  await evaluate(page, "(and (fboundp 'deep) :alive)", "ALIVE");
});

test("with-timeout ends a loop, and one that has been left never rings", async (t) => {
  const page = await visit(t);
  const timed = (body) => `(handler-case (ext:with-timeout 1 ${body}) (ext:timeout () (+ 40 2)))`;
  await evaluate(page, timed("(loop)"), "42");
  const wait = "(loop with end = (+ (get-internal-real-time) (* 2 internal-time-units-per-second)) until (> (get-internal-real-time) end))";
  await evaluate(page, `(list ${timed(":early")} ${wait})`, "(:EARLY NIL)");
});

test("the editor closes, indents, completes, fixes, and lets the keyboard out", async (t) => {
  const page = await visit(t);
  await shows(page, "#findings", "No findings");
  await write(page, "maze.lisp", ";");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("(defun cost (node)\n(list #\\( 1\n(thrid node");
  assert.equal(await editorText(page), "(defun cost (node)\n  (list #\\( 1\n        (thrid node)))");
  // A pause in the typing would have had half the text checked. A file that is shown again is checked afresh.
  for (const name of ["first.lay", "maze.lisp"]) await page.getByRole("tab", { name }).click();
  await shows(page, "#findings", "1 finding");
  await page.locator(".cm-lint-marker").hover();
  await page.locator(".cm-diagnosticAction").click();
  assert.match(await editorText(page), /\(third node\)/);

  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type("\n(destructuring-b");
  await shows(page, ".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled) .cm-completionMatchedText", /^destructuring-b$/);
  await page.waitForTimeout(200); // CodeMirror ignores keys for 75 ms after the list opens.
  await page.keyboard.press("Tab");
  assert.match(await editorText(page), /\n\(destructuring-bind\)$/);

  await write(page, "maze.lisp", "(when t\n(list 1\n2))");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("Tab");
  assert.equal(await editorText(page), "(when t\n  (list 1\n        2))");
  await write(page, "maze.lisp", "(when nil\n1)\n");
  await click(page, "Format");
  await shows(page, "#editor .cm-line", /^ {2}1\)$/);

  await page.locator("#editor .cm-content").focus();
  await page.keyboard.press("Escape");
  await page.keyboard.press("Tab");
  assert.equal(await page.evaluate(() => document.activeElement.id), "findings");
});

test("a file that is left just after a key has no completions to show", async (t) => {
  const page = await visit(t);
  await page.locator("#editor .cm-content").focus();
  await page.evaluate(async () => {
    document.execCommand("insertText", false, "de");
    await new Promise((resolve) => setTimeout(resolve));
    document.querySelector("#file-tabs [role=tab]:last-of-type").click();
    // Timers run in order, so this one comes after the editor's.
    await new Promise((resolve) => setTimeout(resolve, 300));
  });
  await shows(page, "[aria-selected=true]", "first.lay");
  assert.equal(await page.locator(".cm-tooltip-autocomplete").count(), 0);
});

test("a macro that never returns does not end the checking", async (t) => {
  const page = await visit(t);
  await write(page, "maze.lisp", "(defmacro spin () (loop))\n(defun f () (spin))");
  await shows(page, "#findings", /^\d+ finding|did not finish/);
  await write(page, "maze.lisp", "(defun f () 1)");
  await shows(page, "#findings", "No findings");
});

test("the REPL waits for an open form, and its history survives a reload", async (t) => {
  const page = await visit(t);
  await shows(page, "#findings", "No findings");
  await enter(page, "(* 6");
  await enter(page, "7)");
  await shows(page, "#console .standard", "42");
  await comesToRest(page);
  await enter(page, "#.(loop)");
  await click(page, "Stop");
  await shows(page, "#debugger", "Paused");
  await page.reload();
  await page.getByRole("textbox", { name: "REPL" }).press("ArrowUp");
  await page.getByRole("textbox", { name: "REPL" }).press("ArrowUp");
  assert.deepEqual(await page.locator("#repl .cm-line").allTextContents(), ["(* 6", "   7)"]);
});

test("the arrow keys reach the search panel, and a chosen theme lasts", async (t) => {
  const page = await visit(t);
  await page.getByRole("tab", { name: "Console" }).press("ArrowRight");
  await shows(page, "#search-panel table", "a*");
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.getByLabel("Theme").selectOption("Dark");
  await page.reload();
  assert.notEqual(await background(), light);
});
