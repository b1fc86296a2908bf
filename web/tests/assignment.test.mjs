// An instructor's own assignment, from the link to its hand-out to the zip that is marked.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import {
  click, downloadWork, editorText, fileNames, follow, publish, RLISP, ROOT, shows, startProject, temporaryFolder, upload, visit, write, zipOf,
} from "./site.mjs";

const DOUBLING = {
  "tests.lisp": `(rlisp:defassignment "doubling" :files ("twice.lisp") :support ("engine.lisp") :forbid (loop) :forbid-points 1)
(rlisp:deftest small (:points 2) (rlisp:is (= 4 (twice 2))))
(rlisp:deftest large (:points 2) (rlisp:is (= 2000 (twice 1000))))
(rlisp:deftest secret (:points 1 :hidden t) (rlisp:is (= 14 (twice 7))))`,
  "engine.lisp": "(defun factor () 2)",
  "starter/twice.lisp": '(load "engine.lisp")\n(defun twice (n) n)',
  "solution/twice.lisp": '(load "engine.lisp")\n(defun twice (n) (* n (factor)))',
};

function handOut(t, assignment) {
  const zip = join(temporaryFolder(t), "out.zip");
  execFileSync(RLISP, ["handout", assignment, zip], { stdio: "pipe" });
  return readFileSync(zip);
}

function folderOf(t, files) {
  const folder = temporaryFolder(t);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

const projectCount = (page) => page.evaluate(() => Object.keys(localStorage).filter((key) => key.startsWith("rlisp.project.")).length);

test("the example assignment, from its link to a zip with full marks", async (t) => {
  const assignment = join(ROOT, "examples/rush-hour");
  const answer = readFileSync(join(assignment, "solution/heuristic.lisp"), "utf8");
  publish("rush-hour.zip", handOut(t, assignment));
  const page = await visit(t);
  await follow(page, "rush-hour.zip");
  await shows(page, "[aria-selected=true]", "heuristic.lisp");
  await shows(page, "#findings", "No findings");
  await click(page, "Check my work");
  await shows(page, "#marks-panel h2", /^0 of /);
  await write(page, "heuristic.lisp", answer);
  await shows(page, "#findings", "No findings");
  await click(page, "Check my work");
  await shows(page, "#marks-panel h2", /^([1-9][\d.]*) of \1$/);
  const { names, mark } = await downloadWork(t, page);
  assert.deepEqual(names, ["abc123/heuristic.lisp"]);
  assert.match(mark("--tests", assignment), /abc123.* ([1-9][\d.]*) ?(\/|of) ?\1/);
});

test("the margin and the marks follow the assignment's rule, and the instructor's files cannot change", async (t) => {
  publish("rule.zip", handOut(t, folderOf(t, DOUBLING)));
  const page = await visit(t);
  await follow(page, "rule.zip");
  await shows(page, "#projects", "doubling");
  await write(page, "twice.lisp", "(defvar *two* 2)\n(defun twice (n)\n  (loop repeat *two* sum n))");
  await shows(page, "#findings", "1 finding");
  await page.locator("#findings").click();
  await shows(page, ".cm-diagnostic", /loop/i);
  await click(page, "Check my work");
  await shows(page, "#marks-panel h2", /^3 of 4$/);
  await shows(page, "#marks-panel .link", "twice.lisp:3");

  await write(page, "engine.lisp", "(defun factor () 3)");
  await page.keyboard.press("Enter");
  assert.equal(await editorText(page), DOUBLING["engine.lisp"]);
  assert.ok(await page.locator("#delete-file").isDisabled());
  await upload(page, "engine.lisp", "; mine");
  await shows(page, "dialog", "Keep both");
  assert.equal(await page.getByRole("button", { name: "Replace" }).count(), 0);
});

test("a program can neither read the tests nor change what they check with", async (t) => {
  publish("walls.zip", handOut(t, folderOf(t, DOUBLING)));
  const page = await visit(t);
  await follow(page, "walls.zip");
  await shows(page, "#projects", "doubling");
  for (const program of ['(defun twice (n) (if (probe-file "tests.lisp") (* 2 n) 0))', "(defun = (&rest all) all)\n(defun twice (n) n)"]) {
    await write(page, "twice.lisp", program);
    await click(page, "Check my work");
    await shows(page, "#marks-panel h2", / of 4$/);
    assert.equal(await page.locator("#marks-panel h2").textContent(), "0 of 4", program);
  }
});

test("opening the link again keeps the work, and takes the instructor's corrections", async (t) => {
  publish("again.zip", handOut(t, folderOf(t, DOUBLING)));
  const page = await visit(t);
  await follow(page, "again.zip");
  await shows(page, "#projects", "doubling");
  await write(page, "twice.lisp", "; mine");
  await upload(page, "extra.lisp", "; mine too");
  await shows(page, "[aria-selected=true]", "extra.lisp");
  // A breakpoint is no change to the instructor's file.
  await page.getByRole("tab", { name: "engine.lisp" }).click();
  await page.locator("#editor .cm-content").press("F9");
  await page.locator(".breakpoint").waitFor();
  await startProject(page, "Sokoban");
  await page.reload();
  await shows(page, "#projects", "Sokoban");
  await follow(page, "again.zip");
  await shows(page, "#editor", "; mine");
  assert.equal(await page.locator(".notice").count(), 0);

  const corrected = {
    ...DOUBLING,
    "tests.lisp": DOUBLING["tests.lisp"].replace('("engine.lisp")', '("engine.lisp" "extra.lisp")'),
    "engine.lisp": "(defun factor () (+ 1 1))",
    "extra.lisp": "; theirs",
    "starter/twice.lisp": "; A new starter.\n(defun twice (n) n)",
  };
  publish("again.zip", handOut(t, folderOf(t, corrected)));
  await follow(page, "again.zip");
  await shows(page, ".notice", "brought up to date");
  const expected = { "twice.lisp": "; mine", "engine.lisp": corrected["engine.lisp"], "extra.lisp": "; theirs", "extra-2.lisp": "; mine too" };
  for (const [name, text] of Object.entries(expected)) {
    await page.getByRole("tab", { name, exact: true }).click();
    assert.equal(await editorText(page), text);
  }

  publish("again.zip", null);
  await follow(page, "again.zip");
  await shows(page, ".notice", "could not be checked for changes. The server answered 404.");
  assert.equal(await editorText(page), "; mine");
  assert.equal(await projectCount(page), 3);
});

test("a link to another origin, or to something that is no hand-out, opens nothing", async (t) => {
  publish("plain.zip", zipOf({ "a.lisp": "(print 1)" }));
  publish("cut.zip", "PK");
  const page = await visit(t);
  // The test's own server by its other name is another origin. `visit` fails if that is asked for anything.
  const elsewhere = new URL("plain.zip", page.url().replace("127.0.0.1", "localhost")).href;
  for (const [link, reason] of [
    [elsewhere, "a link can only name a file of this site"],
    [elsewhere.replace("http:", ""), "a link can only name a file of this site"],
    ["data:application/zip,PK", "a link can only name a file of this site"],
    ["missing.zip", "The server answered 404."],
    ["plain.zip", "It is not a zip that `rlisp handout` wrote."],
    ["cut.zip", "cut.zip could not be opened."],
  ]) {
    await follow(page, link);
    await shows(page, ".notice", reason);
  }
  assert.deepEqual(await fileNames(page), ["maze.lisp", "first.lay"]);
  assert.equal(await projectCount(page), 1);
});

test("a hand-out from the disk is the same assignment", async (t) => {
  const page = await visit(t);
  await upload(page, "out.zip", handOut(t, folderOf(t, DOUBLING)));
  await shows(page, "#projects", "doubling");
  await write(page, "twice.lisp", DOUBLING["solution/twice.lisp"]);
  await page.reload();
  await click(page, "Check my work");
  await shows(page, "#marks-panel h2", /^4 of 4$/);
});
