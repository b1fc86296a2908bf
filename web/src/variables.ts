/** The variables of a frame, as a tree whose values open part by part. */

import { element } from "./dom";
import type { Variable } from "./protocol";

export class Variables {
  readonly element = element("div", { class: "variables", role: "group", "aria-label": "Variables" });
  #askForParts: (handle: number) => void;
  /** The paths of names that the user has opened. They open again at the next stop. */
  #opened = new Set<string>();
  /** What to do with the parts that have been asked for, which come in the same order. */
  #awaited: { handle: number; fill: (parts: Variable[]) => void }[] = [];

  constructor(askForParts: (handle: number) => void) {
    this.#askForParts = askForParts;
  }

  show(locals: Variable[], globals: Variable[]): void {
    this.#awaited = [];
    const none = element("p", { class: "muted" }, "There are no local variables here.");
    this.element.replaceChildren(...(locals.length > 0 ? this.#rows(locals, "") : [none]), ...this.#rows(globals, ""));
  }

  receive(handle: number, parts: Variable[]): void {
    const index = this.#awaited.findIndex((awaited) => awaited.handle === handle);
    if (index >= 0) this.#awaited.splice(index, 1)[0]?.fill(parts);
  }

  #rows(variables: Variable[], parent: string): HTMLElement[] {
    return variables.map((variable) => this.#row(variable, `${parent}\n${variable.name}`));
  }

  #row({ name, value, typeName, parts }: Variable, path: string): HTMLElement {
    const label = [element("span", { class: "name" }, name), " ", element("span", { class: "value", title: typeName }, value)];
    if (parts === null) return element("div", { class: "variable" }, ...label);
    const details = element("details", {}, element("summary", { class: "variable" }, ...label));
    let hasAsked = false;
    details.addEventListener("toggle", () => {
      this.#opened[details.open ? "add" : "delete"](path);
      if (!details.open || hasAsked || !details.isConnected) return;
      hasAsked = true;
      this.#awaited.push({ handle: parts, fill: (all) => details.append(...this.#rows(all, path)) });
      this.#askForParts(parts);
    });
    details.open = this.#opened.has(path);
    return details;
  }
}
