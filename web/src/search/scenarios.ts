/** The choice among the routes of a Moving AI scenario file. */

import { element } from "../dom";
import type { Scenario } from "../protocol";
import { bar, menu } from "./controls";

export class ScenarioBar {
  readonly element: HTMLElement;
  #menu: HTMLSelectElement;
  #file = "";

  constructor(onChange: () => void) {
    this.#menu = menu("Scenario", {}, onChange);
    this.#menu.classList.add("search-problems");
    this.element = bar(this.#menu);
    this.element.hidden = true;
  }

  /** Gives the number of the chosen one, from 1. A choice lasts while the file is the same one. */
  offer(file: string, scenarios: Scenario[]): number {
    const kept = file === this.#file ? Number(this.#menu.value) : 0;
    const chosen = kept >= 1 && kept <= scenarios.length ? kept : 1;
    this.#file = file;
    this.#menu.replaceChildren();
    scenarios.forEach(({ from, to, published }, index) => {
      const label = `Scenario ${index + 1} of ${scenarios.length}: ${from.join()} to ${to.join()}, published cost ${published}`;
      this.#menu.append(element("option", { value: `${index + 1}` }, label));
    });
    this.#menu.value = `${chosen}`;
    this.element.hidden = scenarios.length === 0;
    return chosen;
  }
}
