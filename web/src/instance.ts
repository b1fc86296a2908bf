/** One instance of the interpreter's WebAssembly module, on whichever thread makes it. */

import type { Answer, LispEvent, Operation, Request } from "./protocol";

interface Exports {
  memory: WebAssembly.Memory;
  rlisp_reserve(length: number): number;
  rlisp_answer(): void;
}

export interface Listener {
  hear(event: LispEvent): void;
  /** Called now and then while Lisp runs. */
  tick(): void;
}

type Reply = { kind: "answer"; answer: unknown } | { kind: "refusal"; reason: string };

/** The request made no sense. The instance is still sound, unlike after any other exception. */
export class Refusal extends Error {}

export class Instance {
  #exports!: Exports;
  #reply: Reply | null = null;

  static async of(module: WebAssembly.Module, listener?: Listener): Promise<Instance> {
    const made = new Instance();
    const page = {
      send(start: number, length: number): void {
        const bytes = new Uint8Array(made.#exports.memory.buffer, start >>> 0, length >>> 0);
        const sent = JSON.parse(new TextDecoder().decode(bytes)) as LispEvent | Reply;
        if (sent.kind === "answer" || sent.kind === "refusal") made.#reply = sent;
        else listener?.hear(sent);
      },
      tick: (): void => listener?.tick(),
      steady_milliseconds: (): number => performance.now(),
      calendar_milliseconds: (): number => Date.now(),
      minutes_west: (milliseconds: number): number => new Date(milliseconds).getTimezoneOffset(),
      random: (): number => Math.random(),
    };
    made.#exports = (await WebAssembly.instantiate(module, { page })).exports as unknown as Exports;
    return made;
  }

  ask<O extends Operation>(operation: O, request: Request<O>): Answer<O> {
    // JSON would escape half of a surrogate pair, which Rust refuses.
    const whole = (_: string, value: unknown): unknown =>
      typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value;
    const bytes = new TextEncoder().encode(JSON.stringify({ operation, ...request }, whole));
    const start = this.#exports.rlisp_reserve(bytes.length) >>> 0;
    new Uint8Array(this.#exports.memory.buffer).set(bytes, start);
    this.#exports.rlisp_answer();
    const reply = this.#reply;
    this.#reply = null;
    if (reply?.kind === "answer") return reply.answer as Answer<O>;
    throw new Refusal(reply?.reason ?? "The interpreter gave no answer.");
  }
}
