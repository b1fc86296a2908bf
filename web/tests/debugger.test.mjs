// Programs that wait: for an answer, at a breakpoint, and after Stop.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  click, editorText, enter, evaluate, openSearch, openTab, paste, prefixWorkers, shows, solution, startHomework, startProject, switchTo, visit, write,
} from "./site.mjs";

const GAME = `(defun play (secret)
  (loop for tries from 1
        do (format t "Your guess: ")
           (let ((guess (read)))
             (cond ((< guess secret) (format t "~&Higher.~%"))
                   ((> guess secret) (format t "~&Lower.~%"))
                   (t (return tries))))))
(format t "Name? ")
(let ((name (read-line)))
  (loop do (format t "~a needed ~d.~%" name (play 42))
        while (y-or-n-p "Again?")))`;

const SUM = `(defun square (n)
  (* n n))
(defun sum-squares (numbers)
  (let ((sum 0))
    (dolist (n numbers)
      (incf sum (square n)))
    sum))`;

const stopsAt = (page, words) => shows(page, "#debugger[aria-busy=false] [role=status]", words);
const variable = (page, name) => page.locator(".variable", { has: page.locator(".name", { hasText: new RegExp(`^${name}$`, "i") }) });
const hasValue = (page, name, value) => variable(page, name).locator(".value", { hasText: value }).first().waitFor();

async function toggleBreakpoint(page, line) {
  await page.locator(".cm-lineNumbers .cm-gutterElement:visible", { hasText: new RegExp(`^${line}$`) }).click();
}

/** Puts the caret on the first line of `text` that has `words`, and presses F9. */
async function breakAt(page, file, text, words) {
  await page.getByRole("tab", { name: file }).click();
  await page.locator("#editor .cm-content").focus();
  await page.keyboard.press("ControlOrMeta+Home");
  const line = text.split("\n").findIndex((each) => each.includes(words));
  assert.ok(line >= 0);
  for (let row = 0; row < line; row++) await page.keyboard.press("ArrowDown");
  await page.keyboard.press("F9");
  return line + 1;
}

test("a game reads its moves", async (t) => {
  const page = await visit(t);
  await write(page, "maze.lisp", GAME);
  await click(page, "Run");
  for (const answer of ["Zoë (", "50", "7", "42", "n"]) {
    await shows(page, "#activity", "Waiting for your answer");
    await page.keyboard.type(`${answer}\n`);
  }
  await shows(page, "#console", "Finished");
  assert.match(
    await page.locator("#console .standard").textContent(),
    /^Name\? Zoë \(\nYour guess: 50\nLower\.\nYour guess: 7\nHigher\.\nYour guess: 42\nZoë \( needed 3\.\nAgain\? \(y or n\) n\n$/,
  );
});

test("input can be typed ahead, ended, timed out and stopped", async (t) => {
  const page = await visit(t);
  await enter(page, "(progn (sleep 1) (loop for line = (read-line t nil) while line collect line))");
  await enter(page, "early");
  await shows(page, "#console .standard", "early");
  await shows(page, "#activity", "Waiting for your answer");
  await enter(page, "");
  await click(page, "End input");
  await shows(page, "#console .standard", '("early" "")');
  await evaluate(page, "(handler-case (ext:with-timeout 0.1 (read)) (ext:timeout () (+ 40 2)))", "42");
  await enter(page, "(read)");
  await shows(page, "#activity", "Waiting for your answer");
  await click(page, "Stop");
  await shows(page, "#console", "The definitions are kept");
  await evaluate(page, "(+ 1 2)", /^3\s*$/);
  await enter(page, "(read)");
  await click(page, "End input");
  await shows(page, "#console .message", "there is none after End input");
});

test("a breakpoint stops, and Step, Next, Out and Continue go on", async (t) => {
  const page = await visit(t);
  await write(page, "maze.lisp", SUM);
  await toggleBreakpoint(page, 6);
  await page.keyboard.press("ControlOrMeta+Home");
  await paste(page, "; A breakpoint moves with its line.\n");
  await click(page, "Run");
  await shows(page, "#console", "Finished");
  await enter(page, "(sum-squares '(3 4 5))");
  await stopsAt(page, "At a breakpoint, maze.lisp:7");
  await shows(page, ".stopped-line", "(incf sum (square n))");
  await hasValue(page, "n", /^3$/);
  await click(page, "Step");
  await stopsAt(page, "After a step, maze.lisp:3");
  assert.deepEqual((await page.locator(".frames code").allTextContents()).slice(0, 2), ["(SQUARE 3)", "(SUM-SQUARES (3 4 5))"]);
  await page.locator(".frames button").nth(1).click();
  await hasValue(page, "sum", /^0$/);
  await shows(page, ".stopped-form", "(square n)");
  await page.locator(".frames button").first().click();
  await click(page, "Out");
  await stopsAt(page, "After a step, maze.lisp:7");
  await click(page, "Continue");
  await hasValue(page, "n", /^4$/);
  await click(page, "Next");
  await shows(page, "#console", "(square n) => 16");
  assert.equal(await page.locator(".frames code").first().textContent(), "(SUM-SQUARES (3 4 5))");
  await evaluate(page, "(setq sum (+ sum 1000))", "1009");
  await hasValue(page, "sum", /^1009$/);
  await toggleBreakpoint(page, 7);
  await page.keyboard.press("F5");
  await shows(page, "#console", "1050");
  await page.locator("#debugger").waitFor({ state: "hidden" });
  assert.equal(await page.locator(".stopped-line").count(), 0);
});

test("a breakpoint outlasts a reload, a rename and another project, and a second tab has it", async (t) => {
  const page = await visit(t);
  await write(page, "maze.lisp", `${SUM}\n(sum-squares '(3))`);
  await toggleBreakpoint(page, 2);
  await page.keyboard.press("ControlOrMeta+Home");
  await paste(page, "; One line down.\n");
  await click(page, "Rename");
  await page.getByLabel("File name").fill("sum.lisp");
  await page.keyboard.press("Enter");
  await shows(page, "[aria-selected=true]", "sum.lisp");
  await startProject(page, "Sokoban");
  assert.equal(await page.locator(".breakpoint").count(), 0);
  await switchTo(page, "First maze");
  await page.reload();
  await click(page, "Run");
  await stopsAt(page, "At a breakpoint, sum.lisp:3");

  const second = await openTab(page.context());
  await second.locator(".breakpoint").waitFor();
  await toggleBreakpoint(second, 3);
  await page.locator(".breakpoint").waitFor({ state: "detached" });
  assert.equal(await page.locator(".notice").count(), 0);
});

test("a breakpoint stays through Format, and goes with its line", async (t) => {
  const page = await visit(t);
  await write(page, "maze.lisp", "(when t\n(print 1)  \n(print 2))\n");
  await toggleBreakpoint(page, 2);
  await click(page, "Format");
  await shows(page, "#editor .cm-line", /^ {2}\(print 1\)$/);
  await click(page, "Run");
  await stopsAt(page, "At a breakpoint, maze.lisp:2");
  await write(page, "maze.lisp", SUM);
  await page.locator(".breakpoint").waitFor({ state: "detached" });
});

test("at a break, a long value opens part by part, and stays text", async (t) => {
  const page = await visit(t);
  await write(page, "maze.lisp", '(defun look (rows) (break "Here ~a" "<b>") (length rows))');
  await click(page, "Run");
  await enter(page, '(look (loop for n below 250 collect (list n "<i>x")))');
  await stopsAt(page, "Here <b>");
  await variable(page, "rows").click();
  await page.locator(".variables details details > summary").last().click();
  await page.locator(".variables summary", { hasText: '(249 "<i>x")' }).click();
  await shows(page, ".variables div.variable .value", /^249$/);
  assert.equal(await page.locator("#debugger :is(b, i)").count(), 0);
  await evaluate(page, "(car 1)", "error:");
  await enter(page, "(progn (print :spinning) (loop))");
  await shows(page, "#console .standard", "SPINNING");
  await click(page, "Stop");
  await shows(page, "#console .message", "Interrupted");
  await evaluate(page, ":continue", "250");
});

test("trace :break, step and the REPL's commands work as on the command line", async (t) => {
  const page = await visit(t);
  await write(page, "maze.lisp", SUM);
  await click(page, "Run");
  await evaluate(page, ":help", ":reload");
  await evaluate(page, "(trace square :break (= n 4))", "(SQUARE)");
  await enter(page, "(sum-squares '(3 4))");
  await hasValue(page, "n", /^4$/);
  await evaluate(page, ":backtrace", "(SUM-SQUARES (3 4))");
  await evaluate(page, ":abort", "Stopped.");
  await evaluate(page, "(untrace)", "T");
  await enter(page, "(step (square 9))");
  await stopsAt(page, "After a step");
  await click(page, "End");
  await shows(page, "#console", "Stopped.");
  await evaluate(page, ":profile (sum-squares (make-list 300000 :initial-element 2))", /% +SUM-SQUARES/i);

  await evaluate(page, "(sum-squares '(1 two))", "error:");
  await click(page, "Open these frames in the debugger");
  await stopsAt(page, "After an error");
  await hasValue(page, "n", /^TWO$/);
  await click(page, "End");
  await page.locator("#debugger").waitFor({ state: "hidden" });
});

test("Stop pauses a loop where it is, keeps the definitions, and loses no text", async (t) => {
  const page = await visit(t);
  const program = "(defun spin (n)\n  (print :begun)\n  (loop (incf n)))\n(spin 0)";
  await write(page, "maze.lisp", program);
  await click(page, "Run");
  await shows(page, "#console", "BEGUN");
  await click(page, "Stop");
  await stopsAt(page, "Paused, maze.lisp:3");
  await evaluate(page, "(plusp n)", /^T\s*$/);
  await click(page, "Continue");
  await shows(page, "#activity", "Running");
  await toggleBreakpoint(page, 3);
  await stopsAt(page, "At a breakpoint, maze.lisp:3");
  await click(page, "Stop");
  await shows(page, "#console", "The definitions are kept");
  await evaluate(page, "(and (fboundp 'spin) :kept)", "KEPT");
  assert.equal(await editorText(page), program);

  await enter(page, "(loop for n from 0 do (print n))");
  await page.locator("#console.trimmed").waitFor();
  await page.keyboard.press("Control+.");
  await stopsAt(page, "Paused");
  assert.ok((await page.locator("#console").textContent()).length < 101_000);
});

test("a program that cannot pause is interrupted", async (t) => {
  const page = await visit(t);
  await enter(page, "(progn (defun kept () :kept) (print :asleep) (sleep 1000))");
  await shows(page, "#console .standard", "ASLEEP");
  await click(page, "Stop");
  await shows(page, "#console", "The definitions are kept");
  await evaluate(page, "(kept)", ":KEPT");
});

test("a planted wrong answer is found with a breakpoint in the Search tab", async (t) => {
  const page = await visit(t);
  const right = solution("maze.lisp");
  const wrong = `${right}\n(defun h (node goal)\n  (let ((across (abs (- (first (first node)) (first goal)))))\n    (* 9 across)))\n`;
  await startHomework(page, { "maze.lisp": wrong });
  await openSearch(page);
  await page.getByRole("combobox", { name: "Problem" }).selectOption("file/first.lay");
  await shows(page, ".search-finding", /overestimat/);
  for (const name of ["bfs", "ucs", "gbfs"]) await page.getByLabel(name, { exact: true }).uncheck();
  await page.locator(".search-output[aria-busy=false]").waitFor();

  const line = await breakAt(page, "maze.lisp", wrong, "(* 9 across)");
  await page.locator(".search-run:visible").click();
  await stopsAt(page, `At a breakpoint, maze.lisp:${line}`);
  const entered = async () => Number(/(\d+) entered/.exec(await page.locator("#debugger figcaption").textContent())[1]);
  while ((await entered()) < 3) {
    const picture = await page.locator("#debugger .grid").elementHandle();
    await click(page, "Continue");
    // The panel may close in between, and still holds the old picture then.
    await page.waitForFunction((old) => !old.isConnected, picture);
  }
  // The cell in the picture is that of the frame's node.
  const [, x, y] = /column (\d+), row (\d+)/.exec(await page.locator("#debugger .details").textContent());
  await evaluate(page, "(first node)", `(${x} ${y})`);
  await evaluate(page, "(> (* 9 across) 20)", /^T\s*$/);
  await page.locator("#editor .cm-content").focus();
  await page.keyboard.press("F9");
  await click(page, "Continue");
  await shows(page, "#search-panel:visible .search-finding", /overestimat/);
});

test("a stop in a search that Run or the REPL began shows the maze so far", async (t) => {
  const page = await visit(t);
  const stopAtGoalTest = "(defvar *stop* '(1 3))\n(defun goal-test (problem state)\n  (when (equal state *stop*) (setq *stop* nil) (break))\n  (equal state (get problem 'goal-state)))";
  const search = '(print (second (bfs (load-maze-problem "first.lay"))))';
  await write(page, "maze.lisp", `${solution("maze.lisp")}\n${solution("search.lisp")}\n${stopAtGoalTest}\n${search}`);
  await click(page, "Run");
  // Before (1 3) come the start, its two neighbours and (3 1).
  await shows(page, "#debugger figcaption", "4 entered");
  await evaluate(page, ":continue", "20");
  await shows(page, "#console", "Finished");
  await evaluate(page, "(trace)", /^NIL\s*$/);
  await evaluate(page, "(setq *stop* '(3 1))", "(3 1)");
  await enter(page, search);
  await shows(page, "#debugger[aria-busy=false] figcaption", "3 entered");
  await shows(page, "#debugger .details", "column 3, row 1");
});

test("a browser with no stack switching says so, and still runs and stops", async (t) => {
  const without = "delete WebAssembly.Suspending;";
  const page = await visit(t, `${without} (${prefixWorkers})("${without}")`);
  await shows(page, ".notice", "This browser cannot make a program wait");
  await evaluate(page, "(read-line t nil :ended)", ":ENDED");
  await evaluate(page, "(let ((twice 42)) (break) twice)", /TWICE\s*42/i);
  await enter(page, "(progn (print :begun) (loop))");
  await shows(page, "#console .standard", "BEGUN");
  await click(page, "Stop");
  await shows(page, "#console", "Run loads their definitions again");
});
