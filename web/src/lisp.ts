/** The page's handle on an interpreter in a worker. */

import wasmUrl from "../generated/rlisp.wasm?url";
import { CAN_WAIT, Instance } from "./instance";
import type { Answer, LispEvent, Mail, Operation, Request } from "./protocol";
import type { Job, Report } from "./worker";
// Its script is part of the page's, so that a new worker starts with no network.
import LispWorker from "./worker?worker&inline";

/** What a request rejects with if `terminate` ended it. */
export class Terminated extends Error {}
/** What it rejects with if the worker died. The next request gets a new one. */
export class Crashed extends Error {}

/** A program that is inside one long builtin, such as `sleep`, cannot pause, and is then interrupted. */
const PAUSE_PATIENCE_MILLISECONDS = 3000;
/** One that does not answer that either has its worker ended. */
const INTERRUPT_PATIENCE_MILLISECONDS = 4000;

let compiled: Promise<WebAssembly.Module> | null = null;

/** Not every server labels the file as streaming needs. */
async function download(): Promise<WebAssembly.Module> {
  const response = await fetch(wasmUrl);
  if (!response.ok) throw new Error(`The interpreter could not be fetched (${response.status}).`);
  return WebAssembly.compile(await response.arrayBuffer());
}

function compile(): Promise<WebAssembly.Module> {
  compiled ??= download().catch((error: unknown) => {
    compiled = null;
    throw error;
  });
  return compiled;
}

/** An instance on this thread, for `indent`, `isComplete` and `decode`, which run no user's code. */
export async function immediate(): Promise<Instance> {
  return Instance.of(await compile());
}

interface Waiting {
  job: Omit<Job, "module">;
  hear: (event: LispEvent) => void;
  resolve: (answer: unknown) => void;
  reject: (error: unknown) => void;
}

/** Answers requests in order. Make one for each thing that may run beside another. */
export class Lisp {
  #worker: Worker | null = null;
  #queue: Waiting[] = [];
  #isStopped = false;
  #isReading = false;
  /** The timer that gives up on a pause or an interrupt. */
  #patience = 0;

  get isBusy(): boolean {
    return this.#queue.length > 0;
  }

  /** In the debugger. */
  get isStopped(): boolean {
    return this.#isStopped;
  }

  /** Waiting for its standard input. */
  get isReading(): boolean {
    return this.#isReading;
  }

  ask<O extends Operation>(
    operation: O,
    request: Request<O>,
    hear: (event: LispEvent) => void = () => undefined,
  ): Promise<Answer<O>> {
    return new Promise<unknown>((resolve, reject) => {
      if (this.#queue.push({ job: { operation, request }, hear, resolve, reject }) === 1) {
        void this.#begin();
      }
    }) as Promise<Answer<O>>;
  }

  tell(mail: Mail): void {
    if (mail.kind === "input") this.#isReading = false;
    if (this.isBusy) this.#worker?.postMessage(mail);
  }

  /** Stops the program in the debugger. One that is there already, or is reading, is interrupted. */
  pause(): void {
    if (this.#isStopped || this.#isReading) this.interrupt();
    else this.#insist({ kind: "pause" }, PAUSE_PATIENCE_MILLISECONDS, () => this.interrupt());
  }

  /** Ends the program, and keeps the definitions if it can. */
  interrupt(): void {
    this.#insist({ kind: "interrupt" }, INTERRUPT_PATIENCE_MILLISECONDS, () => this.terminate());
  }

  /** Ends whatever is running or waiting. The definitions go with it. */
  terminate(): void {
    this.#abandon(new Terminated("Stopped."));
  }

  #insist(mail: Mail, milliseconds: number, otherwise: () => void): void {
    if (!this.isBusy) return;
    if (!CAN_WAIT || !this.#worker) return this.terminate();
    this.tell(mail);
    // Pressing Stop again must not put the last resort off.
    this.#patience ||= window.setTimeout(() => {
      this.#patience = 0;
      otherwise();
    }, milliseconds);
  }

  #forgetPatience(): void {
    clearTimeout(this.#patience);
    this.#patience = 0;
  }

  /** The current request is over. */
  #settle(): void {
    if (this.#isStopped) this.#hear({ kind: "resumed" });
    this.#isReading = false;
    this.#forgetPatience();
  }

  #abandon(error: unknown): void {
    this.#worker?.terminate();
    this.#worker = null;
    this.#settle();
    for (const waiting of this.#queue.splice(0)) waiting.reject(error);
  }

  async #begin(): Promise<void> {
    const first = this.#queue[0];
    if (!first) return;
    try {
      const module = await compile();
      if (first !== this.#queue[0]) return;
      (this.#worker ??= this.#start()).postMessage({ module, ...first.job } satisfies Job);
    } catch (error) {
      this.#abandon(error);
    }
  }

  #start(): Worker {
    const worker = new LispWorker();
    worker.onerror = (event): void => {
      if (worker === this.#worker) this.#abandon(new Crashed(event.message || "It did not start."));
    };
    worker.onmessage = ({ data }: MessageEvent<Report>): void => {
      if (worker === this.#worker) this.#receive(data);
    };
    return worker;
  }

  #hear(event: LispEvent): void {
    if (event.kind === "stop" || event.kind === "resumed") this.#isStopped = event.kind === "stop";
    if (event.kind === "waiting" || event.kind === "frame") this.#isReading = event.kind === "waiting";
    if (event.kind === "frame") this.#forgetPatience();
    this.#queue[0]?.hear(event);
  }

  #receive(report: Report): void {
    if (report.kind === "events") {
      for (const event of report.events) this.#hear(event);
    } else if (report.kind === "crash") {
      this.#abandon(new Crashed(report.reason));
    } else {
      this.#settle();
      const done = this.#queue.shift();
      if (report.kind === "answer") done?.resolve(report.answer);
      else done?.reject(new Error(report.reason));
      void this.#begin();
    }
  }
}
