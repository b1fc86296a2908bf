/** One instance of the interpreter's WebAssembly module, on whichever thread makes it. */

import type { Answer, LispEvent, Mail, Operation, Request } from "./protocol";

interface Exports {
  memory: WebAssembly.Memory;
  rlisp_reserve(length: number): number;
  rlisp_answer: () => void;
}

/** JavaScript Promise Integration, which TypeScript's library lacks. */
interface StackSwitching {
  Suspending: new (awaited: (milliseconds: number) => Promise<boolean>) => WebAssembly.ImportValue;
  promising(exported: () => void): () => Promise<void>;
}

const switching = "Suspending" in WebAssembly ? (WebAssembly as unknown as StackSwitching) : null;

/** Whether a program can wait for input or in the debugger. */
export const CAN_WAIT = switching !== null;

export interface Listener {
  hear(event: LispEvent): void;
  /** Called now and then while Lisp runs. True if it is time to look for mail. */
  tick(): boolean;
  /** The next piece of mail, or null if none comes in time. */
  receive(milliseconds: number): Promise<Mail | null>;
}

type Reply = { kind: "answer"; answer: unknown } | { kind: "refusal"; reason: string };

/** The request made no sense. The instance is still sound, unlike after any other exception. */
export class Refusal extends Error {}

export class Instance {
  #exports!: Exports;
  #reply: Reply | null = null;
  #switching: StackSwitching | null = null;

  /** One with no listener is never suspended. */
  static async of(module: WebAssembly.Module, listener?: Listener): Promise<Instance> {
    const made = new Instance();
    made.#switching = listener ? switching : null;
    const wait = async (milliseconds: number): Promise<boolean> => {
      const mail = await listener?.receive(milliseconds);
      if (mail) made.#write(mail);
      return Boolean(mail);
    };
    const page = {
      send(start: number, length: number): void {
        const bytes = new Uint8Array(made.#exports.memory.buffer, start >>> 0, length >>> 0);
        const sent = JSON.parse(new TextDecoder().decode(bytes)) as LispEvent | Reply;
        if (sent.kind === "answer" || sent.kind === "refusal") made.#reply = sent;
        else listener?.hear(sent);
      },
      tick: (): boolean => listener?.tick() ?? false,
      can_wait: (): boolean => made.#switching !== null,
      wait: made.#switching ? new made.#switching.Suspending(wait) : (): boolean => false,
      steady_milliseconds: (): number => performance.now(),
      calendar_milliseconds: (): number => Date.now(),
      minutes_west: (milliseconds: number): number => new Date(milliseconds).getTimezoneOffset(),
      random: (): number => Math.random(),
    };
    made.#exports = (await WebAssembly.instantiate(module, { page })).exports as unknown as Exports;
    return made;
  }

  /** For an instance with no listener. */
  askNow<O extends Operation>(operation: O, request: Request<O>): Answer<O> {
    this.#write({ operation, ...request });
    this.#exports.rlisp_answer();
    return this.#takeAnswer() as Answer<O>;
  }

  async ask<O extends Operation>(operation: O, request: Request<O>): Promise<Answer<O>> {
    if (!this.#switching) return this.askNow(operation, request);
    this.#write({ operation, ...request });
    await this.#switching.promising(this.#exports.rlisp_answer)();
    return this.#takeAnswer() as Answer<O>;
  }

  #write(message: object): void {
    // JSON would escape half of a surrogate pair, which Rust refuses.
    const whole = (_: string, value: unknown): unknown =>
      typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value;
    const bytes = new TextEncoder().encode(JSON.stringify(message, whole));
    const start = this.#exports.rlisp_reserve(bytes.length) >>> 0;
    new Uint8Array(this.#exports.memory.buffer).set(bytes, start);
  }

  #takeAnswer(): unknown {
    const reply = this.#reply;
    this.#reply = null;
    if (reply?.kind === "answer") return reply.answer;
    throw new Refusal(reply?.reason ?? "The interpreter gave no answer.");
  }
}
