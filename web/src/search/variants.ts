/** The choice among the ways to pose one problem: its scenarios, its gates or its samples. */

import { element } from "../dom";
import type { Description } from "../protocol";
import { bar, menu } from "./controls";

const LABELS: Partial<Record<Description["kind"], string>> = { scenarios: "Scenario", "dog-maze": "Gate", samples: "Sample" };

export class VariantBar {
  readonly element: HTMLElement;
  #menu: HTMLSelectElement;
  #problem = "";

  constructor(onChange: () => void) {
    this.#menu = menu("", {}, onChange);
    this.#menu.classList.add("search-problems");
    this.element = bar(this.#menu);
    this.element.hidden = true;
  }

  /** Gives the index of the chosen one. A choice lasts while the problem is the same one. */
  offer(problem: string, description: Description | null): number {
    const variants = description?.variants ?? [];
    const kept = problem === this.#problem ? this.#menu.selectedIndex : 0;
    const chosen = kept >= 0 && kept < variants.length ? kept : 0;
    this.#problem = problem;
    this.#menu.ariaLabel = (description && LABELS[description.kind]) ?? null;
    this.#menu.replaceChildren();
    variants.forEach((label, index) => this.#menu.append(element("option", { value: `${index + 1}` }, label)));
    this.#menu.selectedIndex = chosen;
    this.element.hidden = variants.length === 0;
    return chosen;
  }
}
