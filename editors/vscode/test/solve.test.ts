// The replay, from the real rlisp to the webview's page. `cargo build` first.

import assert from "node:assert/strict";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { after, test } from "node:test";
import { webviewPage } from "../src/page";
import { findProgram } from "../src/program";
import { solve } from "../src/solve";

const RLISP = process.env.RLISP ?? resolve("../..", process.env.CARGO_TARGET_DIR ?? "target", "debug/rlisp");
const folder = mkdtempSync(join(tmpdir(), "it's $a folder-"));
after(() => rmSync(folder, { recursive: true }));

async function replay(program: string, signal = new AbortController().signal) {
  const file = join(folder, "-my 'own' search.lisp");
  writeFileSync(file, program);
  copyFileSync("../../lisp/mazes/tiny.lay", join(folder, "-a; maze.lay"));
  return webviewPage(await solve(RLISP, "-a; maze.lay", file, signal));
}

test("the page has each finding once, and only its own script may run", async () => {
  const page = await replay('(defun h (node goal) 100) (princ "<script>$&</script>")');
  assert.equal(page.match(/h overestimates/g)?.length, 1);
  assert.match(page, /<b>gbfs, a\*:<\/b> h overestimates/);
  assert.match(page, /not your files: .*bfs/);
  assert.ok(page.includes("&#60;script&#62;$&#38;&#60;/script&#62;"));
  const nonce = /script-src 'nonce-([\w-]+)'/.exec(page)?.[1];
  assert.deepEqual(page.match(/^<script.*?>/gm), ['<script id="replay" type="application/json">', `<script nonce="${nonce}">`]);
});

test("an error takes the replay's place, however much was printed before it", async () => {
  const page = await replay("(dotimes (i 20000) (print i)) (thrid 1)");
  assert.match(page, /There is no replay.*earlier output left out.*THRID is undefined/s);
  assert.doesNotMatch(page, /<script/);
});

test("a search that never ends can be cancelled", async () => {
  await assert.rejects(replay("(loop)", AbortSignal.timeout(200)), { name: "AbortError" });
});

test("the program is found by its path or on PATH, and never by being in the workspace", () => {
  assert.equal(findProgram(RLISP), RLISP);
  assert.equal(findProgram(`./${basename(RLISP)}`, dirname(RLISP)), RLISP);
  assert.equal(findProgram(dirname(RLISP)), undefined);
  writeFileSync(join(folder, "own-lisp"), "", { mode: 0o755 });
  assert.equal(findProgram("own-lisp", folder), undefined);
  process.env.PATH += delimiter + folder;
  assert.equal(findProgram("own-lisp"), join(folder, "own-lisp"));
});
