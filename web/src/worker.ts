/** Runs the interpreter off the page's thread, a request at a time. */

import { Instance, Refusal } from "./instance";
import type { LispEvent, Operation, Request } from "./protocol";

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

let instance: Instance | null = null;
let events: LispEvent[] = [];
let characters = 0;
let sentAt = 0;

function post(report: Report): void {
  postMessage(report);
}

function flush(): void {
  if (events.length > 0) post({ kind: "events", events });
  [events, characters, sentAt] = [[], 0, performance.now()];
}

function tick(): void {
  if (events.length > 0 && performance.now() - sentAt >= BATCH_MILLISECONDS) flush();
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
  do tick();
  while (characters > MOST_BATCH_CHARACTERS);
}

onmessage = async ({ data: { module, operation, request } }: MessageEvent<Job>): Promise<void> => {
  let report: Report;
  try {
    instance ??= await Instance.of(module, { hear, tick });
    report = { kind: "answer", answer: instance.ask(operation, request) };
  } catch (error) {
    const said = error instanceof Error ? error.message : String(error);
    // Browsers differ in how much stack they give, so the interpreter's own limit may come too late.
    const isTooDeep = /call stack|too much recursion/i.test(said);
    const reason = isTooDeep ? "The stack is exhausted: calls are nested too deeply." : said;
    report = { kind: error instanceof Refusal ? "refusal" : "crash", reason };
  }
  flush();
  post(report);
};
