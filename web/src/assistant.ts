/** What the editors ask about the text as it is typed. */

import type { Instance } from "./instance";
import { immediate, Lisp } from "./lisp";
import type { Answer, Completion, Files, Message, Operation, Request } from "./protocol";

/** Checking expands the user's macros, which may never return. */
const PATIENCE_MILLISECONDS = 8000;

export class Assistant {
  #files: () => Files;
  #lisp = new Lisp();
  #instance: Instance | null = null;
  /** Rejects if the interpreter cannot be fetched or started. */
  readonly ready = this.#start();

  constructor(files: () => Files) {
    this.#files = files;
  }

  check(): Promise<Message[]> {
    return this.#ask("check", { files: this.#files() });
  }

  complete(prefix: string): Promise<Completion[]> {
    return this.#ask("complete", { files: this.#files(), prefix }).catch(() => []);
  }

  /** Undefined until the interpreter has arrived, or if it gives no answer. */
  tryNow<O extends "indent" | "isComplete">(operation: O, text: string): Answer<O> | undefined {
    try {
      return this.#instance?.ask(operation, { text });
    } catch {
      void this.#start();
      return undefined;
    }
  }

  format(name: string): Promise<string> {
    const { [name]: text = "", ...others } = this.#files();
    return this.#ask("format", { text, others });
  }

  async #start(): Promise<void> {
    this.#instance = await immediate();
  }

  async #ask<O extends Operation>(operation: O, request: Request<O>): Promise<Answer<O>> {
    await this.ready;
    const timer = setTimeout(() => this.#lisp.stop(), PATIENCE_MILLISECONDS);
    return this.#lisp.ask(operation, request).finally(() => clearTimeout(timer));
  }
}
