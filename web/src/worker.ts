/** Runs the interpreter off the page's thread, a request at a time. */

import { Instance, Refusal } from "./instance";
import type { LispEvent, Mail, Operation, Request } from "./protocol";

export interface Job {
  module: WebAssembly.Module;
  operation: Operation;
  request: Request<Operation>;
}

export type Report =
  | { kind: "events"; events: LispEvent[] }
  | { kind: "answer"; answer: unknown }
  | { kind: "refusal" | "crash"; reason: string };

/** Output is sent this often at most, so that an endless `print` cannot swamp the page. */
const BATCH_MILLISECONDS = 40;
const MOST_BATCH_CHARACTERS = 20_000;
/** A running program is suspended this often, to let mail in. */
const MAIL_MILLISECONDS = 50;

let instance: Instance | null = null;
let events: LispEvent[] = [];
let characters = 0;
let sentAt = 0;
let inbox: Mail[] = [];
let lookedAt = 0;
/** Ends the program's wait for mail. */
let wake = (): void => undefined;
/** Unlike a timer of no length, a message to oneself is not held back. */
const echo = new MessageChannel();
echo.port1.onmessage = (): void => wake();

function post(report: Report): void {
  postMessage(report);
}

function flush(): void {
  if (events.length > 0) post({ kind: "events", events });
  [events, characters, sentAt] = [[], 0, performance.now()];
}

function flushIfDue(): void {
  if (events.length > 0 && performance.now() - sentAt >= BATCH_MILLISECONDS) flush();
}

function tick(): boolean {
  flushIfDue();
  return inbox.length > 0 || performance.now() - lookedAt >= MAIL_MILLISECONDS;
}

async function receive(milliseconds: number): Promise<Mail | null> {
  flush();
  if (inbox.length === 0) {
    const timer = milliseconds > 0 ? setTimeout(() => wake(), milliseconds) : undefined;
    if (timer === undefined) echo.port2.postMessage(null);
    await new Promise<void>((resolve) => (wake = resolve));
    clearTimeout(timer);
  }
  lookedAt = performance.now();
  return inbox.shift() ?? null;
}

function hear(event: LispEvent): void {
  const last = events.at(-1);
  if (event.kind === "output" && last?.kind === "output" && last.stream === event.stream) {
    last.text += event.text;
  } else {
    events.push(event);
  }
  characters += event.kind === "output" ? event.text.length : 1000;
  // A program that prints faster than that waits, as it would for a terminal.
  do flushIfDue();
  while (characters > MOST_BATCH_CHARACTERS);
}

async function carryOut({ module, operation, request }: Job): Promise<void> {
  let report: Report;
  try {
    instance ??= await Instance.of(module, { hear, tick, receive });
    report = { kind: "answer", answer: await instance.ask(operation, request) };
  } catch (error) {
    const said = error instanceof Error ? error.message : String(error);
    // Browsers differ in how much stack they give, so the interpreter's own limit may come too late.
    const isTooDeep = /call stack|too much recursion/i.test(said);
    const reason = isTooDeep ? "The stack is exhausted: calls are nested too deeply." : said;
    report = { kind: error instanceof Refusal ? "refusal" : "crash", reason };
  }
  flush();
  post(report);
}

// Only an error reaches the page, which would otherwise wait for an answer for ever.
onunhandledrejection = (event): void => {
  event.preventDefault();
  reportError(new Error(`Unhandled rejection: ${String(event.reason)}`, { cause: event.reason }));
};

onmessage = ({ data }: MessageEvent<Job | Mail>): void => {
  if ("operation" in data) {
    // Mail that came too late for the last request is not meant for this one.
    inbox = [];
    void carryOut(data);
  } else {
    inbox.push(data);
    wake();
  }
};
