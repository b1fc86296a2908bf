// `rlisp dap`, driven by the protocol's own test client. `cargo build` first.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { DebugClient } from "@vscode/debugadapter-testsupport";
import type { DebugProtocol } from "@vscode/debugprotocol";

const RLISP = process.env.RLISP ?? resolve("../..", process.env.CARGO_TARGET_DIR ?? "target", "debug/rlisp");
const PATIENCE_MS = 60_000;
const MAIN = { threadId: 1 };

const COSTS = `(defstruct node state cost)
(defvar *toll* 10)

(defun price (move)
  (if (eq move 'jump)
      *toll*
      1))

(defun total (moves)
  (let ((node (make-node :state moves :cost 0)))
    (dolist (move moves)
      (incf (node-cost node) (price move)))
    (node-cost node)))

(print (total '(walk jump swim)))
`;

/** An adapter, and a folder whose main.lisp is `text`. */
class Session extends DebugClient {
  readonly folder = mkdtempSync(join(tmpdir(), "it's a földer-"));
  readonly program = join(this.folder, "main.lisp");
  printed = "";

  constructor(context: { after(cleanup: () => Promise<void>): void }, text: string) {
    super(RLISP, "dap", "rlisp");
    this.defaultTimeout = PATIENCE_MS;
    writeFileSync(this.program, text);
    this.on("output", ({ body }: DebugProtocol.OutputEvent) => (this.printed += body.output));
    context.after(async () => {
      await this.stop();
      rmSync(this.folder, { recursive: true });
    });
  }

  /** Everything up to `configurationDone`, which starts the program. */
  async prepare(breakpoints: DebugProtocol.SourceBreakpoint[] = [], more: object = {}) {
    await this.start();
    await Promise.all([this.waitForEvent("initialized"), this.launch({ program: this.program, ...more })]);
    return this.breakAt(breakpoints);
  }

  async breakAt(breakpoints: DebugProtocol.SourceBreakpoint[], path = this.program) {
    return (await this.setBreakpointsRequest({ source: { path }, breakpoints })).body.breakpoints;
  }

  /** Makes a request, and gives the frames of the stop that follows. */
  async stopsAfter(command: string, reason: string, line: number, args: object = MAIN) {
    const [trace] = await Promise.all([this.assertStoppedLocation(reason, { line }), this.customRequest(command, args)]);
    return trace.body.stackFrames;
  }

  /** Makes a request, and gives the program's exit status. */
  async endsAfter(command: string, args: object = MAIN): Promise<number> {
    const events = ["exited", "terminated"].map((name) => this.waitForEvent(name));
    const [exited] = await Promise.all([...events, this.customRequest(command, args)]);
    return (exited as DebugProtocol.ExitedEvent).body.exitCode;
  }

  async printsAfter(command: string, text: string): Promise<void> {
    await this.customRequest(command, MAIN);
    while (!this.printed.includes(text)) await this.waitForEvent("output");
  }

  async value(expression: string, frameId = 1, context = "watch"): Promise<string> {
    return (await this.evaluateRequest({ expression, frameId, context })).body.result;
  }

  async parts(variablesReference = 0) {
    return (await this.variablesRequest({ variablesReference })).body.variables;
  }
}

function shown(variables: DebugProtocol.Variable[]): string[] {
  return variables.map(({ name, value }) => `${name} = ${value}`);
}

test("a breakpoint shows frames, and variables that open and can be set", async (context) => {
  const session = new Session(context, COSTS);
  await session.prepare([{ line: 6 }]);
  const frames = await session.stopsAfter("configurationDone", "breakpoint", 6);
  assert.deepEqual(
    frames.map(({ name, line, column, source }) => [name, line, column, source?.path]),
    [
      ["(PRICE JUMP)", 6, 7, session.program],
      ["(TOTAL (WALK JUMP SWIM))", 12, 30, session.program],
      ["top level", 15, 8, session.program],
    ],
  );
  const scopesOf = async (frameId: number) => (await session.scopesRequest({ frameId })).body.scopes;
  const [, globals] = await scopesOf(1);
  assert.deepEqual(shown(await session.parts(globals?.variablesReference)), ["*TOLL* = 10"]);
  const [locals] = await scopesOf(2);
  const node = (await session.parts(locals?.variablesReference)).find(({ name }) => name === "NODE");
  const slots = await session.parts(node?.variablesReference);
  assert.deepEqual(shown(slots), ["STATE = (WALK JUMP SWIM)", "COST = 1"]);
  assert.deepEqual(shown(await session.parts(slots[0]?.variablesReference)), ["[0] = WALK", "[1] = JUMP", "[2] = SWIM"]);

  assert.equal(await session.value("(length moves)", 2), "3");
  await assert.rejects(session.value("moves"), /MOVES has no value/);
  await assert.rejects(session.value("(setq *toll* 0)", 1, "hover"), /Only a variable/);
  const variablesReference = globals?.variablesReference ?? 0;
  assert.equal((await session.setVariableRequest({ variablesReference, name: "*TOLL*", value: "(* 2 20)" })).body.value, "40");
  assert.equal(await session.endsAfter("continue"), 0);
  assert.match(session.printed, /^\n42 /);
});

test("a condition picks the turn, and steps go in, out and over", async (context) => {
  const session = new Session(context, COSTS);
  await session.prepare([{ line: 12, condition: "(eq move 'swim)" }]);
  await session.stopsAfter("configurationDone", "breakpoint", 12);
  assert.equal(await session.value("move"), "SWIM");
  await session.breakAt([{ line: 5 }]);
  await session.stopsAfter("continue", "breakpoint", 5);
  await session.stopsAfter("stepOut", "step", 12);
  assert.match(session.printed, /\(price move\) => 1/);

  const other = new Session(context, "(defun f (x)\n  (* x 2))\n(list (f 1)\n      (f 2))\n");
  await other.prepare([{ line: 3 }]);
  await other.stopsAfter("configurationDone", "breakpoint", 3);
  await other.stopsAfter("next", "step", 4);
  await other.stopsAfter("stepIn", "step", 2);
  assert.equal(await other.value("x"), "2");
});

test("a breakpoint moves to the next code, or says why it cannot be set", async (context) => {
  const session = new Session(context, COSTS);
  const [moved, beyond] = await session.prepare([{ line: 3 }, { line: 99 }]);
  assert.deepEqual(moved, { verified: true, line: 4 });
  assert.equal(beyond?.verified, false);
  const [missing] = await session.breakAt([{ line: 1 }], join(session.folder, "absent.lisp"));
  assert.match(missing?.message ?? "", /Cannot read .*absent.lisp/);
  await session.stopsAfter("configurationDone", "breakpoint", 4);
});

test("a breakpoint holds in a file that is loaded later, however it is saved and named", async (context) => {
  const session = new Session(context, '(load "part")\n(f 1)');
  const part = join(session.folder, "part.lisp");
  writeFileSync(part, '\ufeff;; é\r\n\r\n(defun f (x)\r\n  (list "😀" (- x)))\r\n');
  symlinkSync(part, join(session.folder, "link.lisp"));
  await session.prepare();
  await session.breakAt([{ line: 4 }], join(session.folder, "link.lisp"));
  await session.stopsAfter("configurationDone", "breakpoint", 4);
  const [frame] = await session.stopsAfter("next", "step", 4);
  assert.deepEqual([frame?.source?.path, frame?.column, frame?.endColumn], [part, 3, 20]);
});

test("an error stops with its message, and a restart can be taken from the console", async (context) => {
  const session = new Session(context, "(defun f (x)\n  (+ x why))\n(princ (f 1))\n(car 5)");
  await session.prepare();
  await session.stopsAfter("configurationDone", "exception", 2);
  const { exceptionId, description } = (await session.exceptionInfoRequest(MAIN)).body;
  assert.equal(exceptionId, "UNBOUND-VARIABLE");
  assert.match(description ?? "", /WHY has no value/);
  await assert.rejects(session.nextRequest(MAIN), /cannot be stepped past/);
  await session.stopsAfter("evaluate", "exception", 4, { expression: ":use-value 41", frameId: 1, context: "repl" });
  assert.match(session.printed, /^42$/m);
  assert.equal(await session.endsAfter("continue"), 1);
});

test("an error only ends the program if stopping is turned off, or it is run without debugging", async (context) => {
  for (const noDebug of [false, true]) {
    const session = new Session(context, "(defun f ()\n  (car 5))\n(f)");
    await session.prepare(noDebug ? [{ line: 2 }] : [], { noDebug });
    await session.setExceptionBreakpointsRequest({ filters: noDebug ? ["uncaught"] : [] });
    assert.equal(await session.endsAfter("configurationDone"), 1);
    assert.equal(session.printed.match(/main.lisp:2:3/g)?.length, 2, session.printed);
  }
});

test("an endless loop can be paused, given a breakpoint as it runs, and ended tidily", async (context) => {
  const text = `(defun spin (n)
  (loop initially (princ "going") do (setq n (mod (1+ n) 1000))))
(unwind-protect (spin 0)
  (with-open-file (out "note" :direction :output) (princ "tidied" out)))`;
  const session = new Session(context, text);
  await session.prepare();
  await session.printsAfter("configurationDone", "going");
  await assert.rejects(session.stackTraceRequest(MAIN), /notStopped/);
  await session.stopsAfter("pause", "pause", 2);
  await session.continueRequest(MAIN);
  const breakpoints = [{ line: 2, condition: "(= n 500)" }];
  await session.stopsAfter("setBreakpoints", "breakpoint", 2, { source: { path: session.program }, breakpoints });
  assert.equal(await session.value("n"), "500");
  await session.breakAt([{ line: 4 }]);
  await session.continueRequest(MAIN);
  assert.equal(await session.endsAfter("terminate"), 130);
  assert.equal(readFileSync(join(session.folder, "note"), "utf8"), "tidied");
});

test("a program reads what is typed in the console, and has its arguments and forms", async (context) => {
  const session = new Session(context, '(defun ask () (princ "Name? ") (list (read-line) *args*))');
  await session.prepare([], { args: ["-x"], eval: ["(ask)"] });
  await session.printsAfter("configurationDone", "waiting for input");
  assert.equal(await session.endsAfter("evaluate", { expression: "Zoë", context: "repl" }), 0);
  assert.match(session.printed, /^Name\? .*\("Zoë" \("-x"\)\)/s);
});

test("a program that is run without debugging takes no notice of a pause or a breakpoint", async (context) => {
  const session = new Session(context, "(defun f (x) x)\n(princ (f (read-line)))");
  await session.prepare([], { noDebug: true });
  await session.printsAfter("configurationDone", "waiting for input");
  await session.breakAt([{ line: 1 }]);
  await session.pauseRequest(MAIN);
  assert.equal(await session.endsAfter("evaluate", { expression: "go", context: "repl" }), 0);
});

test("it stops on entry and at a break, counting as the editor does", async (context) => {
  const session = new Session(context, '(abs 1)\n(break "Here ~A." 2)\n(ext:quit 3)');
  await session.start();
  await session.initializeRequest({ adapterID: "rlisp", linesStartAt1: false, columnsStartAt1: false });
  await session.customRequest("launch", { program: "main.lisp", cwd: session.folder, stopOnEntry: true });
  assert.deepEqual(await session.breakAt([{ line: 2 }]), [{ verified: true, line: 2 }]);
  assert.equal((await session.stopsAfter("configurationDone", "entry", 0))[0]?.column, 0);
  await session.stopsAfter("continue", "breakpoint", 1);
  assert.match(session.printed, /Here 2\./);
  await session.stopsAfter("continue", "breakpoint", 2);
  assert.equal(await session.endsAfter("continue"), 3);
});

test("a bad request is refused, and the next is answered", async (context) => {
  const session = new Session(context, "(break)");
  await session.start();
  await assert.rejects(session.launch({ program: "absent.lisp" }), /Cannot read .*absent.lisp/);
  await assert.rejects(session.customRequest("launch", { program: session.folder }), /not a plain file/);
  await assert.rejects(session.customRequest("launch", {}), /missing field `program`/);
  await assert.rejects(session.customRequest("attach"), /does not support `attach`/);
  await session.customRequest("launch", { program: session.program });
  await session.stopsAfter("configurationDone", "breakpoint", 1);
  await assert.rejects(session.scopesRequest({ frameId: 99 }), /no such frame/);
  await assert.rejects(session.scopesRequest({ frameId: -1 }), /malformed/);
  await assert.rejects(session.value("(list"), /lacks its closing parenthesis/);
  assert.deepEqual(await session.parts(9999), []);
  assert.equal(await session.value("(floor 7 2)"), "3, 1");
});
