/** The page's handle on an interpreter in a worker. */

import wasmUrl from "../generated/rlisp.wasm?url";
import { Instance } from "./instance";
import type { Answer, LispEvent, Operation, Request } from "./protocol";
import type { Job, Report } from "./worker";

/** What a request rejects with if `stop` ended it. */
export class Stopped extends Error {}
/** What it rejects with if the worker died. The next request gets a new one. */
export class Crashed extends Error {}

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

  get isBusy(): boolean {
    return this.#queue.length > 0;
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

  /** Ends whatever is running or waiting. The REPL's definitions go with it. */
  stop(): void {
    this.#abandon(new Stopped("Stopped."));
  }

  #abandon(error: unknown): void {
    this.#worker?.terminate();
    this.#worker = null;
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
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.onerror = (event): void => {
      if (worker === this.#worker) this.#abandon(new Crashed(event.message || "It did not start."));
    };
    worker.onmessage = ({ data }: MessageEvent<Report>): void => {
      if (worker === this.#worker) this.#receive(data);
    };
    return worker;
  }

  #receive(report: Report): void {
    if (report.kind === "events") {
      const hear = this.#queue[0]?.hear;
      for (const event of report.events) hear?.(event);
    } else if (report.kind === "crash") {
      this.#abandon(new Crashed(report.reason));
    } else {
      const done = this.#queue.shift();
      if (report.kind === "answer") done?.resolve(report.answer);
      else done?.reject(new Error(report.reason));
      void this.#begin();
    }
  }
}
