// That work is kept, whatever happens to the page, and that files arrive as they were written.

import assert from "node:assert/strict";
import { test } from "node:test";
import { strToU8, zipSync } from "fflate";
import { click, editorText, enter, evaluate, fileNames, fillStorage, openTab, shows, startProject, upload, visit, write } from "./site.mjs";

const storedMazes = (page) =>
  page.evaluate(() =>
    Object.entries(localStorage)
      .filter(([key]) => key.startsWith("rlisp.project."))
      .map(([, stored]) => JSON.parse(stored).files[0].text)
      .sort(),
  );

test("work survives a reload, a dead worker and a visit to an example", async (t) => {
  const page = await visit(t, () => {
    window.workers = [];
    window.Worker = class extends Worker {
      constructor(...options) {
        super(...options);
        window.workers.push(this);
      }
    };
  });
  await write(page, "maze.lisp", "(print :mine)");
  await page.reload();
  await shows(page, "#editor", "(print :mine)");

  await enter(page, "(progn (print :begun) (loop))");
  await shows(page, "#console .standard", "BEGUN");
  await page.evaluate(() => window.workers.forEach((worker) => worker.dispatchEvent(new ErrorEvent("error"))));
  await shows(page, "#console", "The interpreter failed");
  await click(page, "Run");
  await shows(page, "#console .standard", "MINE");

  await startProject(page, "Sokoban");
  await startProject(page, "First maze");
  assert.match(await editorText(page), /Course and project/);
  await page.locator("#projects").click();
  await click(page, "First maze");
  await shows(page, "#editor", "(print :mine)");
});

test("typing beside large maps neither stores nor checks them at each key, and loses nothing", async (t) => {
  const page = await visit(t, () => {
    window.large = [];
    for (const [prototype, name] of [[Storage.prototype, "setItem"], [Worker.prototype, "postMessage"]]) {
      const original = prototype[name];
      prototype[name] = function (...all) {
        if (JSON.stringify(all).length > 500_000) window.large.push(name);
        return original.apply(this, all);
      };
    }
  });
  await upload(page, "large.map", `${".".repeat(999)}\n`.repeat(600));
  await shows(page, "[aria-selected=true]", "large.map");
  await write(page, "maze.lisp", "(thrid nil) ;");
  await shows(page, "#findings", "1 finding");
  await shows(page, "#saved", "Saved in this browser");
  const large = await page.evaluate(() => {
    const before = window.large.length;
    for (const key of "abcdefghij") document.execCommand("insertText", false, key);
    return Promise.resolve().then(() => ({ all: window.large, added: window.large.length - before }));
  });
  assert.deepEqual([large.added, large.all.includes("postMessage")], [0, false]);
  await shows(page, "#editor", ";abcdefghij");
  await page.keyboard.type("!");
  await page.reload();
  await shows(page, "#editor", ";abcdefghij!");
  await page.locator("#editor .cm-content").press(";");
  await startProject(page, "Sokoban");
  assert.ok((await storedMazes(page)).includes(";(thrid nil) ;abcdefghij!"));
});

test("a second tab follows the first, and the first the second", async (t) => {
  const first = await visit(t);
  const second = await openTab(first.context());
  await write(first, "maze.lisp", "; one");
  await shows(second, "#editor", "; one");
  await write(second, "maze.lisp", "; two");
  await shows(first, "#editor", "; two");
  assert.deepEqual(await storedMazes(first), ["; two"]);
});

test("a tab that missed another's change keeps both versions", async (t) => {
  const first = await visit(t, () => addEventListener("storage", (event) => event.stopImmediatePropagation()));
  const second = await openTab(first.context());
  await write(first, "maze.lisp", "; one");
  await second.waitForFunction(() => Object.values(localStorage).join().includes("; one"));
  await write(second, "maze.lisp", "; two");
  await shows(second, ".notice", "First maze (copy)");
  assert.deepEqual(await storedMazes(second), ["; one", "; two"]);
});

test("a tab whose save another overwrote keeps both versions", async (t) => {
  const first = await visit(t);
  const second = await openTab(first.context());
  await write(first, "maze.lisp", "; one");
  await shows(second, "#editor", "; one");
  await second.evaluate(() => {
    const key = Object.keys(localStorage).find((key) => key.startsWith("rlisp.project."));
    const files = [{ name: "maze.lisp", text: "; two" }];
    localStorage[key] = JSON.stringify({ ...JSON.parse(localStorage[key]), files, revision: "at the same moment" });
  });
  await shows(first, ".notice", "Both are kept");
  assert.deepEqual(await storedMazes(first), ["; one", "; two"]);
});

test("version 1 opens, and what cannot be read is left as it is", async (t) => {
  const page = await visit(t);
  const unreadable = {
    "rlisp.project.later": '{"version":2,"name":"Later","revision":"r","files":[{"name":"a.lisp","text":""}]}',
    "rlisp.project.cut": '{"version":1,"name":"Cut","files":[{"na',
    "rlisp.project.odd": '{"version":1,"name":"Odd","revision":"r","files":[{"name":"a.lisp","text":""},null]}',
    "rlisp.settings": '{"version":2}',
  };
  const old = '{"version":1,"name":"Old","files":[{"name":"a.lisp","text":"; kept","breakpoints":[0,"x",9]}],"revision":"r","parent":null}';
  await page.evaluate((all) => (localStorage.clear(), Object.assign(localStorage, all)), { ...unreadable, "rlisp.project.old": old });
  await page.reload();
  await shows(page, "#editor", "; kept");
  assert.equal(await page.locator(".notice", { hasText: "left as it is" }).count(), 3);
  await write(page, "a.lisp", "; changed");
  await evaluate(page, "(+ 1 2)", "3");
  const stored = await page.evaluate(() => ({ ...localStorage }));
  for (const [key, value] of Object.entries(unreadable)) assert.equal(stored[key], value);
});

test("blocked storage is announced, and the page works without it", async (t) => {
  const page = await visit(t, () =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("Blocked", "SecurityError");
      },
    }),
  );
  await shows(page, ".notice", "is not being saved");
  await write(page, "maze.lisp", "(print :mine)");
  await startProject(page, "Sokoban");
  await page.locator("#projects").click();
  await click(page, "First maze");
  await shows(page, "#editor", "(print :mine)");
  await click(page, "Run");
  await shows(page, "#console .standard", "MINE");
});

test("full storage is announced until there is room again", async (t) => {
  const page = await visit(t);
  await fillStorage(page);
  await write(page, "first.lay", "%".repeat(1000));
  await shows(page, ".notice", "is not being saved");
  await page.evaluate(() => Object.keys(localStorage).forEach((key) => key.startsWith("filler") && delete localStorage[key]));
  await page.keyboard.type("S");
  await shows(page, "#saved", "Saved in this browser");
  assert.equal(await page.locator(".notice").count(), 0);
});

test("files are added, renamed and deleted, and none is lost without a question", async (t) => {
  const page = await visit(t);
  await click(page, "New file");
  await page.keyboard.press("Enter");
  await write(page, "search.lisp", "; mine");
  await click(page, "Rename");
  await page.getByLabel("File name").fill("maze.lisp");
  await page.keyboard.press("Enter");
  await shows(page, "dialog", "There is already a maze.lisp.");
  await page.getByLabel("File name").fill("mine.lisp");
  await page.keyboard.press("Enter");
  await shows(page, "[aria-selected=true]", "mine.lisp");
  await click(page, "Delete");
  await click(page, "Cancel");
  assert.equal(await editorText(page), "; mine");

  await upload(page, "mine.lisp", "; from disk");
  await click(page, "Keep both");
  await shows(page, "#editor", "; from disk");
  assert.deepEqual(await fileNames(page), ["maze.lisp", "first.lay", "mine.lisp", "mine-2.lisp"]);
  await click(page, "Delete");
  await click(page, "Delete");
  await page.getByRole("tab", { name: "mine-2.lisp" }).waitFor({ state: "detached" });
});

test("a file reads the same however it was saved, and may be dropped", async (t) => {
  const page = await visit(t);
  const text = "; café “x”\n(a)";
  const utf16 = (text) => Buffer.from(text.replace("\n", "\r\n"), "utf16le");
  const savedAs = {
    bom: `\ufeff${text}`,
    cr: text.replace("\n", "\r"),
    little: utf16(`\ufeff${text}`),
    big: utf16(`\ufeff${text}`).swap16(),
    windows: Buffer.from("; caf\xe9 \x93x\x94\r\n(a)", "latin1"),
  };
  for (const [name, bytes] of Object.entries(savedAs)) {
    const dataTransfer = await page.evaluateHandle(([name, bytes]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    }, [name, [...Buffer.from(bytes)]]);
    await page.dispatchEvent("#editor .cm-content", "drop", { dataTransfer });
    await shows(page, "[aria-selected=true]", name);
    assert.equal(await editorText(page), text, name);
  }
  await upload(page, "russian.lisp", Buffer.from("; \xcf\xee\xe8\xf1\xea \xe2 \xf8\xe8\xf0\xe8\xed\xf3\n", "latin1"));
  await shows(page, "#editor", "; Поиск в ширину");
  await upload(page, "data.lisp", '; data\n(print (map \'list #\'char-code "\0\r"))');
  await shows(page, "[aria-selected=true]", "data.lisp");
  await click(page, "Run");
  await shows(page, "#console .standard", "(0 13)");
});

test("a zip opens as a project, and what is left out is named", async (t) => {
  const page = await visit(t);
  const files = { "p2/abc/maze.lisp": "; zipped", "p2/abc/mazes/a.lay": "%", "p2/abc/a.fasl": "\0\0\0", "__MACOSX/._a": "\0" };
  await upload(page, "abc.zip", zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)]))));
  await shows(page, "#editor", "; zipped");
  assert.deepEqual(await fileNames(page), ["maze.lisp", "mazes/a.lay"]);
  await shows(page, ".notice", "a.fasl: It is not text.");
  await evaluate(page, '(with-open-file (in "mazes/a.lay") (read-line in))', '"%"');
  await upload(page, "cut.zip", "PK");
  await shows(page, ".notice", "cut.zip could not be opened.");
});

test("a zip's names are read in either encoding, and a damaged or locked file is refused", async (t) => {
  const page = await visit(t);
  const files = { "utf8-QQ.lisp": "; 1", "dos-Q.lisp": "; 2", "._dos.lisp": "\0", "damaged.lisp": "; 345", "locked.lisp": "; 6" };
  const whole = Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])), { level: 0 }));
  // As macOS and Windows write an é, with no flag to say which.
  const bytes = whole.toString("latin1").replaceAll("-QQ", "-\xc3\xa9").replaceAll("-Q", "-\x82").replace("; 345", "; 395");
  const zip = Buffer.from(bytes, "latin1");
  // An entry's flags are 38 bytes before its name in the directory, and the lowest means a password.
  zip[zip.lastIndexOf("locked.lisp") - 38] |= 1;
  await upload(page, "odd.zip", zip);
  await shows(page, "#projects", "odd");
  assert.deepEqual(await fileNames(page), ["utf8-é.lisp", "dos-é.lisp"]);
  await shows(page, ".notice", /^Left out of odd.zip: damaged.lisp: .*CRC.* locked.lisp: It has a password/);
});

test("markup in a name or in output stays text", async (t) => {
  const page = await visit(t);
  const markup = "<img id=planted src=planted.png>";
  await upload(page, "__proto__", "1");
  await shows(page, "[aria-selected=true]", "__proto__");
  await upload(page, `${markup}.lisp`, `(princ "${markup}") (error "${markup}")`);
  await shows(page, "[aria-selected=true]", markup);
  await click(page, "Run");
  await shows(page, "#console .standard", markup);
  await shows(page, "#console .message .go-to", `${markup}.lisp:1`);
  await evaluate(page, '(with-open-file (in "__proto__") (1+ (read in)))', "2");
  await click(page, "Download");
  await shows(page, "dialog", markup);
  assert.equal(await page.locator("#planted").count(), 0);
});

test("every kind of Lisp file is checked", async (t) => {
  const page = await visit(t);
  for (const name of ["bad.lsp", "BAD.LISP", "bad.Cl"]) {
    await upload(page, name, "(defun f (x)\n  (list x)");
    await shows(page, "[aria-selected=true]", name);
    await shows(page, "#findings", "1 finding");
  }
});

test("Format keeps away from a reader macro of another file", async (t) => {
  const page = await visit(t);
  await upload(page, "syntax.lisp", "(set-macro-character #\\$ (lambda (s c) (read-line s)))");
  await shows(page, "[aria-selected=true]", "syntax.lisp");
  await write(page, "maze.lisp", "(print $one  \n)");
  await click(page, "Format");
  await shows(page, ".notice", "line 1, column 8: a reader macro");
  assert.equal(await editorText(page), "(print $one  \n)");
});
