// The search panel and the real interpreter, with no page around them.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { strToU8, zipSync } from "fflate";
import { build, preview } from "vite";
import { launch, newContext } from "./browser.mjs";

const outDir = mkdtempSync(join(tmpdir(), "search-"));
const site = {
  root: join(import.meta.dirname, ".."),
  logLevel: "error",
  build: { outDir, rollupOptions: { input: join(import.meta.dirname, "search.test.html") } },
  preview: { port: 0 },
};
await build(site);
const server = await preview(site);
const browser = await launch();
after(async () => {
  await browser.close();
  await server.close();
  rmSync(outDir, { recursive: true });
});

const BEND = "5 4\n%%%%%\n%S%G%\n%   %\n%%%%%\n";
const BFS = `(defun bfs (problem)
  (let ((queue (list (list (get problem 'start-state) '() 0))) (seen '()))
    (loop for node = (pop queue) while node
          do (destructuring-bind (state path cost) node
               (when (goal-test problem state) (return (list (reverse path) cost)))
               (unless (member state seen :test #'equalp)
                 (push state seen)
                 (loop for (next action step) in (successors problem state)
                       do (setf queue (append queue (list (list next (cons action path) (+ cost step)))))))))))
`;

let page;
let faults;
afterEach(async () => {
  await page.context().close();
  assert.deepEqual(faults, []);
});

const settled = () => page.locator(".search-output[aria-busy=false]:visible").waitFor();
const click = (name) => page.getByRole("button", { name, exact: true }).click();
// In Firefox, `fill` is no edit by the user, so no change event follows it.
const retype = async (field, text) => {
  await field.selectText();
  await field.pressSequentially(text);
};
const texts = (selector) => page.locator(`${selector} >> visible=true`).allTextContents();
const file = (name) => page.evaluate((name) => window.files[name], name);

async function open(files) {
  let context;
  ({ context, faults } = await newContext(browser));
  // Not every browser lets a test read the real clipboard.
  await context.addInitScript(() => {
    Object.defineProperty(navigator, "clipboard", { value: { writeText: async (text) => void (window.copied = text) } });
  });
  page = await context.newPage();
  await page.addInitScript((files) => (window.files = files), files);
  await page.goto(`${server.resolvedUrls.local[0]}tests/search.test.html`);
}

async function pick(label, value) {
  await page.getByRole("combobox", { name: label }).selectOption(value);
  await settled();
}

async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Each search's name and cost. */
async function costs() {
  await settled();
  const [names, figures] = [await texts("tbody th"), await texts("tbody td:first-of-type")];
  return names.map((name, row) => `${name} ${figures[row]}`);
}

test("four searches stand two by two in the pane, and the bundled ones are marked", async () => {
  await open({ "search.lisp": BFS, "bend.lay": BEND });
  await settled();
  const boxes = await Promise.all((await page.locator(".grid").all()).map((grid) => grid.boundingBox()));
  assert.deepEqual(boxes.map(({ x, y }) => [x > boxes[0].x, y > boxes[0].y]), [[false, false], [true, false], [false, true], [true, true]]);
  assert.ok(boxes.every(({ y, width, height }) => width > 250 && y + height < 630));
  await pick("Problem", "file/bend.lay");
  assert.deepEqual(await costs(), ["bfs 4", "ucs (bundled) 4", "gbfs (bundled) 4", "a* (bundled) 4"]);
  assert.match((await texts(".search-notice")).join(), /not your files: ucs, gbfs, a\*/);
  await click("Back");
  assert.deepEqual(await texts(".position"), ["step 4 of 5"]);
  assert.equal((await texts(".counts"))[0], "1 on the frontier, 0 repeat visits");

  await pick("Whose searches", "both");
  assert.deepEqual((await texts("figcaption b")).slice(0, 2), ["bfs", "bfs (bundled)"]);
  await page.locator(".grid").first().focus();
  await press("ArrowDown");
  assert.deepEqual(await texts(".details"), Array(8).fill("g = 1 h = 3 f = 4 column 1, row 2: entered at step 2"));
});

test("a search that fails leads to its place, and a wrong one is explained", async () => {
  await open({ "search.lisp": `(defun ucs (problem) (declare (ignore problem)) nil)\n(defun gbfs (problem)\n  (error "<b>no ~a</b>" (symbolp problem)))\n${BFS}`, "bend.lay": BEND });
  await pick("Problem", "file/bend.lay");
  assert.deepEqual(await costs(), ["bfs 4", "ucs no path", "a* (bundled) 4"]);
  assert.deepEqual(await texts(".search-finding"), ["ucs found no path, but there is one of 4 moves."]);
  assert.match((await texts(".message.error")).join(), /<b>no T<\/b>/);
  await page.locator(".message.error .go-to button").click();
  assert.deepEqual(await page.evaluate(() => [window.revealed.file, window.revealed.line]), ["search.lisp", 3]);
});

test("a search that never ends hides no other, and is named with its progress and its place", async () => {
  await open({ "search.lisp": `(defun gbfs (problem)\n  (successors problem (get problem 'start-state))\n  (loop))` });
  await page.getByText(/^gbfs has not ended after \d+ s, with 1 entered, at search.lisp:3/).waitFor();
  await page.locator("tbody th").nth(2).waitFor();
  assert.deepEqual(await texts("figcaption b"), ["bfs", "ucs", "a*"].map((name) => `${name} (bundled)`));
  await click("Stop");
  await settled();
  assert.deepEqual(await texts(".search-progress p"), ["gbfs was stopped before it ended, at search.lisp:3"]);
  await page.locator(".search-progress button").click();
  assert.deepEqual(await page.evaluate(() => [window.revealed.file, window.revealed.line]), ["search.lisp", 3]);
  await page.getByLabel("gbfs").uncheck();
  assert.equal((await costs()).length, 3);
});

test("a problem of the user's own is chosen among its samples, and drawn as a tree", async () => {
  await open({ "jugs.lisp": readFileSync(join(import.meta.dirname, "../../examples/water-jugs.lisp"), "utf8"), "search.lisp": BFS });
  // Four litres from jugs of 3 and 5 take six steps, and even jugs cannot measure three.
  assert.equal((await costs())[0], "bfs 6");
  assert.equal((await texts(".tree")).length, 4);
  await pick("Sample", { label: "3 from 4, 6" });
  assert.equal((await costs())[0], "bfs no path");
  assert.deepEqual(await texts(".search-finding, .message"), []);
});

test("a maze is drawn however the user's code keeps it", async () => {
  const maze = `(defun load-maze-problem (file)
  (let ((problem (gensym)))
    (setf (get problem 'rows) (with-open-file (in file) (rest (loop for row = (read-line in nil) while row collect row)))
          (get problem 'start-state) '(1 1) (get problem 'goal-state) '(3 1))
    problem))
(defun successors (problem state)
  (loop for (action dx dy) in '((north 0 -1) (south 0 1) (east 1 0) (west -1 0))
        for (x y) = (list (+ (first state) dx) (+ (second state) dy))
        unless (char= #\\% (char (nth y (get problem 'rows)) x)) collect (list (list x y) action 1)))
(defun goal-test (problem state) (equal state (get problem 'goal-state)))`;
  await open({ "maze.lisp": maze, "search.lisp": BFS, "bend.lay": BEND });
  await pick("Problem", "file/bend.lay");
  assert.equal((await costs())[0], "bfs 4");
  assert.deepEqual([(await texts(".grid")).length, (await texts(".tree")).length], [4, 0]);
});

test("a bfs that is depth-first is found out, even where its path is the shortest", async () => {
  const stack = BFS.replace("(append queue (list (list next (cons action path) (+ cost step))))", "(cons (list next (cons action path) (+ cost step)) queue)");
  // A corridor has one path.
  await open({ "search.lisp": stack, "line.lay": "11 3\n%%%%%%%%%%%\n%G   S    %\n%%%%%%%%%%%\n" });
  await pick("Problem", "file/line.lay");
  assert.equal((await costs())[0], "bfs 4");
  assert.match((await texts(".search-finding")).join(), /^bfs is not breadth-first/);
});

test("the dog enters by the gate that is chosen", async () => {
  await open({ "yard.txt": "[1110 1010 1010 1000]\n[1010 1000 1001 0101]\n[1100 0011 0101 0110]\n[0101 1101 0110 1001]\n[0110 0011 1110 0010]\n" });
  await pick("Problem", "file/yard.txt");
  assert.equal((await costs())[0], "bfs (bundled) 2");
  await pick("Gate", { label: "Enter at (1,0)" });
  assert.equal((await costs())[0], "bfs (bundled) 6");
});

test("a zip of mazes is uploaded whole", async () => {
  await open({});
  await settled();
  const files = { "mazes/README": "Two mazes.", "mazes/bend.lay": BEND, "mazes/line.lay": "5 3\n%%%%%\n%S G%\n%%%%%\n" };
  const buffer = Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)]))));
  await page.getByLabel("Maze file").setInputFiles({ name: "mazes.zip", buffer, mimeType: "application/zip" });
  await page.waitForFunction(() => "mazes/bend.lay" in window.files);
  assert.equal((await costs())[0], "bfs (bundled) 4");
  await pick("Problem", "file/mazes/line.lay");
  assert.equal((await costs())[0], "bfs (bundled) 2");
});

test("an upload reads the same however it was saved, and overwrites nothing", async () => {
  await open({ "taken.lay": "mine" });
  const upload = async (name, buffer, saved = name) => {
    await page.getByLabel("Maze file").setInputFiles({ name, buffer, mimeType: "text/plain" });
    await page.waitForFunction((name) => name in window.files, saved);
    await settled();
  };
  const text = `Café maze\n${BEND}`;
  for (const [name, buffer] of Object.entries({
    "<i>windows.lay": Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`),
    "latin.lay": Buffer.from(text, "latin1"),
    "wide.lay": Buffer.from(`\ufeff${text}`, "utf16le"),
  })) {
    await upload(name, buffer);
    assert.equal(await file(name), text);
    assert.equal((await costs())[0], "bfs (bundled) 4");
    assert.equal(await page.locator(".search-problems option:checked").textContent(), name);
  }
  await upload("taken.lay", Buffer.from(BEND.replace("G", " ")), "taken-2.lay");
  assert.equal(await file("taken.lay"), "mine");
  assert.match((await texts(".message")).join(), /the maze has no goal/);
  await page.getByLabel("Maze file").setInputFiles({ name: "a.png", buffer: Buffer.of(137, 0, 1), mimeType: "image/png" });
  await page.getByText("a.png was not added. It is not text.").waitFor();
});

test("a maze is painted by pointer and by keyboard, saved and searched", async () => {
  await open({ "bend.lay": BEND });
  await pick("Problem", "file/bend.lay");
  await click("Paint…");
  await retype(page.getByLabel("Width"), "7");
  await retype(page.getByLabel("Height"), "6");
  await press("Tab");
  const canvas = page.locator(".search-canvas");
  const box = await canvas.boundingBox();
  const point = (x, y) => page.mouse.move(box.x + ((x + 0.5) * box.width) / 7, box.y + ((y + 0.5) * box.height) / 6);
  await point(2, 2);
  await page.mouse.down();
  await point(4, 2);
  await page.mouse.up();
  await press("ArrowDown", "Shift+ArrowLeft", "ArrowLeft", " ", "Control+z", "ArrowUp", "ArrowUp", "ArrowRight", "ArrowRight", "g");
  await page.getByLabel("File name").fill("painted");
  await click("Save and search");
  assert.equal(await file("painted.lay"), "7 6\n%%%%%%%\n%S% G %\n% %%% %\n%  %% %\n%     %\n%%%%%%%\n");
  assert.equal(await file("bend.lay"), BEND);
  assert.equal((await costs())[0], "bfs (bundled) 11");
});

test("the user's search runs on a dog maze and a board, with the helpers of their maze.lisp", async () => {
  await open({
    "search.lisp": `(load "maze.lisp")\n${BFS.replace("(reverse path)", "(in-order path)")}`,
    "maze.lisp": '(defun successors (problem state) (error "A maze."))\n(defun in-order (path) (reverse path))',
    "yard.txt": "[0101 1100 1010]\n[0110 0011 1111]\n",
  });
  await pick("Problem", "file/yard.txt");
  assert.equal((await costs())[0], "bfs 4");
  assert.match((await texts(".search-notice")).join(), /not your files: .*successors/);
  await pick("Problem", "bundled/four-moves.txt");
  assert.equal((await costs())[0], "bfs 4");
  assert.equal((await texts(".tree")).length, 4);
});

test("a Moving AI map asks for its start and goal, and is crossed between them", async () => {
  await open({});
  await settled();
  const [from, to] = ["From", "To"].map((name) => page.getByRole("textbox", { name }));
  assert.equal(await from.isVisible(), false);
  const buffer = Buffer.from("type octile\r\nheight 2\r\nwidth 4\r\nmap\r\n..T.\r\n....\r\n");
  await page.getByLabel("Maze file").setInputFiles({ name: "yard.map", buffer, mimeType: "text/plain" });
  await page.getByText("Give this map a start and a goal").waitFor();
  const give = async (field, cell) => {
    await retype(field, cell);
    await field.press("Enter");
    await settled();
  };
  await give(from, "0,0");
  await give(to, "(3 0)");
  // One diagonal step, and then three straight ones, since none may cut the tree's corner.
  assert.equal((await costs())[3], "a* (bundled) 4.414");
  await give(to, "2,0");
  assert.match((await texts(".message")).join(), /yard\.map.*the goal 2,0 is blocked/);
  await give(to, "-1,0");
  assert.match((await texts(".search-notice")).join(), /^Give this map/);
  await pick("Problem", "bundled/medium.lay");
  assert.equal(await from.isVisible(), false);
});

test("a scenario file keeps its name, and offers its routes", async () => {
  await open({});
  await settled();
  const upload = async (name, text) => {
    await page.getByLabel("Maze file").setInputFiles({ name, buffer: Buffer.from(text), mimeType: "text/plain" });
    await page.waitForFunction((name) => name in window.files, name);
    await settled();
  };
  await upload("yard.map.scen", "version 1\r\n0\tyard.map\t4\t2\t0\t0\t1\t0\t1\r\n1\tyard.map\t4\t2\t0\t0\t3\t0\t4.41421356\r\n");
  assert.match((await texts(".message")).join(), /its map, yard\.map, is not beside it/);
  await upload("yard.map", "type octile\nheight 2\nwidth 4\nmap\n..T.\n....\n");
  await pick("Problem", "file/yard.map.scen");
  assert.deepEqual(await page.getByRole("combobox", { name: "Scenario" }).locator("option").allTextContents(), [
    "Scenario 1 of 2: 0,0 to 1,0, published cost 1",
    "Scenario 2 of 2: 0,0 to 3,0, published cost 4.41421356",
  ]);
  assert.equal((await costs())[3], "a* (bundled) 1");
  await pick("Scenario", "2");
  assert.equal((await costs())[3], "a* (bundled) 4.414");
  await pick("Problem", "bundled/medium.lay");
  assert.equal(await page.getByRole("combobox", { name: "Scenario" }).count(), 0);
});

test("the averages say which search they lack, and the mazes on which it fails", async () => {
  const ucs = '(defun ucs (problem) (let ((found (bfs problem))) (assert (/= (second found) 2)) found))';
  const line = "5 3\n%%%%%\n%S G%\n%%%%%\n";
  await open({ "search.lisp": BFS + ucs, "a.lay": BEND, "b.lay": line, "c.lay": BEND, "d.lay": line });
  await click("Averages");
  for (const box of (await page.getByRole("checkbox").all()).slice(4)) await box.uncheck();
  await click("Average");
  await settled();
  assert.deepEqual(await texts(".search-notice.error"), ["The averages lack ucs: it ended in an error on b.lay and d.lay."]);
  assert.deepEqual(await texts(".search-comment [role=status]"), ["Not complete: ucs must be added."]);
  for (const name of ["b.lay", "d.lay"]) await page.getByRole("checkbox", { name }).uncheck();
  await click("Average");
  await page.getByText("Ready to paste").waitFor();
});

test("the averages are copied as a comment, even when one search fails", async () => {
  await open({ "search.lisp": `${BFS}(defun ucs (problem) (error "Not yet."))`, "bend.lay": BEND, "line.lay": "5 3\n%%%%%\n%S G%\n%%%%%\n" });
  await click("Averages");
  for (const box of (await page.getByRole("checkbox").all()).slice(2)) await box.uncheck();
  await click("Average");
  await click("Copy");
  await page.getByText("Copied.").waitFor();
  const lines = (await page.evaluate(() => window.copied)).trimEnd().split("\n");
  // Its bfs takes the successors of 4 cells and of 2, gets 7 and 3, and meets 5 states and 3.
  assert.deepEqual(lines.map((line) => line.replace(/ +/g, " ")).slice(0, 3), [
    ";;;; Averages over 2 mazes, 2 with a solution:",
    ";;;; search entered expanded maintained optimum",
    ";;;; bfs 3.0 5.0 4.0 2 of 2",
  ]);
  assert.equal(lines.length, 5);
  assert.equal(new Set(lines.slice(2).map((line) => line.indexOf("2 of 2"))).size, 1);
  assert.match((await texts(".search-notice.error")).join(), /^The averages lack ucs: .* on bend.lay and line.lay/);
});

test("the puzzle is played, undone, hinted at and solved", async () => {
  await open({});
  await click("15-puzzle");
  const board = async () => (await page.locator(".search-board").getAttribute("aria-description")).split(" ");
  const start = await board();
  const blank = start.indexOf("blank");
  const from = blank + 4;
  await press("ArrowUp");
  assert.deepEqual(await board(), start.with(blank, start[from]).with(from, "blank"));
  await press("u");
  assert.deepEqual(await board(), start);
  await click("Hint");
  await page.locator(".hinted").click();
  assert.deepEqual(await texts(".search-moves"), ["1 move"]);

  // The interpreter's solver refuses a board that cannot be solved.
  for (const size of "454545433333") {
    await page.getByLabel("Size").selectOption(size);
    await click("Step");
    await page.locator(".search-said", { hasText: /to go|Solved/ }).waitFor();
  }
  if (!(await page.locator(".won").count())) await click("Solve");
  await page.getByText(/Solved in \d+ move/).waitFor();
  assert.equal((await board()).join(" "), "1 2 3 4 5 6 7 8 blank");
});
