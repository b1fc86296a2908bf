/** What the editors ask about the text as it is typed. */

import type { Instance } from "./instance";
import { immediate, Lisp } from "./lisp";
import type { Answer, Completion, Message, Operation, Project, Request } from "./protocol";
import { onlyLisp } from "./files";

/** Checking expands the user's macros, which may never return. */
const PATIENCE_MILLISECONDS = 15_000;

export class Assistant {
  #project: () => Project;
  #showing: () => string;
  #lisp = new Lisp();
  #instance: Instance | null = null;
  /** Rejects if the interpreter cannot be fetched or started. */
  readonly ready = this.#start();

  /** `showing` names the file in the editor, whose program the answers are about. */
  constructor(project: () => Project, showing: () => string) {
    [this.#project, this.#showing] = [(): Project => onlyLisp(project()), showing];
  }

  check(): Promise<Message[]> {
    return this.#ask("check", { project: this.#project(), showing: this.#showing() });
  }

  complete(prefix: string): Promise<Completion[]> {
    return this.#ask("complete", { project: this.#project(), showing: this.#showing(), prefix }).catch(() => []);
  }

  /** Undefined until the interpreter has arrived, or if it gives no answer. */
  tryNow<O extends "indent" | "isComplete">(operation: O, text: string): Answer<O> | undefined {
    try {
      return this.#instance?.askNow(operation, { text });
    } catch {
      void this.#start();
      return undefined;
    }
  }

  format(name: string): Promise<string> {
    const { [name]: text = "", ...others } = this.#project().files;
    return this.#ask("format", { text, others });
  }

  async #start(): Promise<void> {
    this.#instance = await immediate();
  }

  async #ask<O extends Operation>(operation: O, request: Request<O>): Promise<Answer<O>> {
    await this.ready;
    const timer = setTimeout(() => this.#lisp.terminate(), PATIENCE_MILLISECONDS);
    return this.#lisp.ask(operation, request).finally(() => clearTimeout(timer));
  }
}
